/*
 * Sorts records by time. At equal times the outer span comes first: the longest, the least deep, or
 * the first in the file. What does not fit in memory goes to a temporary file in sorted runs.
 */
#ifndef CT_INPUT_JSON_SORTER_H
#define CT_INPUT_JSON_SORTER_H

#include "base/error.h"
#include "input/json/record.h"

/* The limit in bytes for the sorter that is being filled, and again for all finished ones. */
extern size_t ct_json_sorter_memory;

struct ct_json_sorter;

/* NULL if memory is short. */
struct ct_json_sorter *ct_json_sorter_new(void);
void ct_json_sorter_free(struct ct_json_sorter *sorter);

int ct_json_sorter_add(struct ct_json_sorter *sorter, const struct ct_json_record *record,
                       struct ct_error *error);

/* Call it once, between the last add and the first next. */
int ct_json_sorter_finish(struct ct_json_sorter *sorter, struct ct_error *error);

/* Gives a record that is valid until the next call, or NULL after the last. */
int ct_json_sorter_next(struct ct_json_sorter *sorter, const struct ct_json_record **record,
                        struct ct_error *error);

void ct_json_sorter_rewind(struct ct_json_sorter *sorter);

#endif
