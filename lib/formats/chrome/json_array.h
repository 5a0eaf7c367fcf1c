/* Writes a JSON array to a file in chunks, one element a line. */
#pragma once

#include "formats/early_end.h"

/* Every element but the first starts with this, so that a "]" completes the file at any line. */
#define CT_JSON_NEXT ",\n"

#define CT_JSON_CHUNK (64 * CT_KIB)
#define CT_JSON_ELEMENT_MAX (192 * CT_KIB)

struct ct_json_array {
    struct ct_file *file;
    char *end; /* of the text so far; there is room for one more element */
    struct ct_early_end early_end;
    char text[CT_JSON_CHUNK + CT_JSON_ELEMENT_MAX];
};

int ct_json_array_open(struct ct_json_array *array, const struct ct_window *window,
                       struct ct_error *error);

/* If the write fails, it cuts the file back to a whole element; see early_end.h. */
int ct_json_array_flush(struct ct_json_array *array, struct ct_error *error);

/* Flushes, with the closing bracket. If that fails, the file is left without one. */
int ct_json_array_finish(struct ct_json_array *array, struct ct_error *error);

/* Call it after each element, with the new end of the text. Flushes once a chunk is full. */
static inline int ct_json_array_advance(struct ct_json_array *array, char *end,
                                        struct ct_error *error)
{
    array->end = end;
    return CT_UNLIKELY(end >= array->text + CT_JSON_CHUNK) ? ct_json_array_flush(array, error) : 0;
}
