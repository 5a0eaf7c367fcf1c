/*
 * Opens and closes gates. A unit is a source file that includes the public header, a marker in a
 * C++ header, a label, or a whole module. It has a category, and gates: words that its markers read
 * to learn whether and how to record.
 */
#pragma once

#include <cactus_trace/abi.h>

#include "base/error.h"
#include "base/strview.h"

#define CT_PRINT_NOTHING INT32_MAX

/* A unit of an unknown ABI is not touched, so its gates stay closed. The first gets a message. */
void ct_unit_attach(struct cactus_trace_unit_ *unit, uint32_t abi);

/* For the unit of one marker: makes its category "default", unless it is `category` already. */
void ct_unit_merge_category(struct cactus_trace_unit_ *unit, struct cactus_trace_site_ *site,
                            const char *category);

/* Whether any attached unit lies in that memory. */
bool ct_unit_exists_in(uintptr_t start, size_t size);

/* Closes its gates for good. Returns whether they were ever open. */
bool ct_unit_detach(struct cactus_trace_unit_ *unit);

/*
 * The end of a sentence on why the header's routines cannot record with the CPU's counter, or NULL
 * if they can. Call it on a library thread: it compares that thread's TLS offset with that of the
 * thread which loaded the library.
 */
const char *ct_gates_why_no_counter(void);

/* Opens or closes every gate. Log messages from `print_level` up are recorded in any case. */
void ct_gates_switch(bool on, int32_t print_level);

/* "control,io" or "-noisy". Takes effect at once. */
int ct_gates_set_categories(struct ct_strview list, struct ct_error *error);

/* Copies the present list. */
void ct_gates_get_categories(char *list, size_t size);

/* A category as the header passes it, without its quotes. */
struct ct_strview ct_category_name(const char *category);

/*
 * True, with the words for a warning, if the list names a category that no unit has. That is no
 * error, since a plugin may bring it later.
 */
bool ct_gates_find_unknown_category(struct ct_error *warning);
