/* A JSON array on its way into a file, one element a line. */
#ifndef CT_FORMATS_CHROME_JSON_ARRAY_H
#define CT_FORMATS_CHROME_JSON_ARRAY_H

#include "base/file.h"

/* Every element but the first starts with this, so that a "]" completes the file at any line. */
#define CT_JSON_NEXT ",\n"

#define CT_JSON_CHUNK (64 * CT_KIB)
#define CT_JSON_ELEMENT_MAX (192 * CT_KIB)

struct ct_json_array {
    struct ct_file *file;
    char *end;             /* of the text so far; there is room for one more element */
    uint64_t last_element; /* where in the file the last one that was written starts, or 0 */
    char text[CT_JSON_CHUNK + CT_JSON_ELEMENT_MAX];
};

int ct_json_array_open(struct ct_json_array *array, struct ct_error *error);

/* On failure the file is cut back to a whole element. */
int ct_json_array_flush(struct ct_json_array *array, struct ct_error *error);
int ct_json_array_close(struct ct_json_array *array, struct ct_error *error);

/* Call it after each element. */
static inline int ct_json_array_advance(struct ct_json_array *array, char *end,
                                        struct ct_error *error)
{
    array->end = end;
    return CT_UNLIKELY(end >= array->text + CT_JSON_CHUNK) ? ct_json_array_flush(array, error) : 0;
}

#endif
