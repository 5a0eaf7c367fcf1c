#include "formats/chrome/json_array.h"

#include "base/text.h"

int ct_json_array_open(struct ct_json_array *array, const struct ct_window *window,
                       struct ct_error *error)
{
    ct_early_end_start(&array->early_end, window);
    array->end = CT_PUT_LITERAL(array->text, "[\n");
    return ct_file_open(array->file, error);
}

static size_t whole_elements(const char *text, size_t length)
{
    const char *newline = memrchr(text, '\n', length);

    return newline && newline > text && newline[-1] == ',' ? (size_t)(newline - 1 - text) : 0;
}

int ct_json_array_flush(struct ct_json_array *array, struct ct_error *error)
{
    const size_t length = (size_t)(array->end - array->text);

    array->end = array->text;
    return ct_early_end_write(&array->early_end, array->file, array->text, length, whole_elements,
                              error);
}

int ct_json_array_finish(struct ct_json_array *array, struct ct_error *error)
{
    array->end = CT_PUT_LITERAL(array->end, "\n]\n");
    return ct_json_array_flush(array, error);
}
