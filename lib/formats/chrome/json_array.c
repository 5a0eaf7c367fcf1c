#include "formats/chrome/json_array.h"

#include "base/text.h"

#define TRAILER "\n]\n"

int ct_json_array_open(struct ct_json_array *array, struct ct_error *error)
{
    array->last_element = 0;
    array->end = CT_PUT_LITERAL(array->text, "[\n");
    return ct_file_open(array->file, error);
}

/* Notes the start of the last element that begins in the first `length` bytes of the text. */
static void find_last_element(struct ct_json_array *array, uint64_t offset, size_t length)
{
    const char *newline = memrchr(array->text, '\n', length);

    if (newline && newline > array->text && newline[-1] == ',')
        array->last_element = offset + (uint64_t)(newline - 1 - array->text);
}

int ct_json_array_flush(struct ct_json_array *array, struct ct_error *error)
{
    struct ct_file *file = array->file;
    uint64_t offset = file->size;
    int code = ct_file_write(file, array->text, (size_t)(array->end - array->text), error);
    size_t written = file->size - offset;

    /* After a failure the disk may be full, so cut back far enough for the trailer to fit. */
    find_last_element(array, offset, code ? written - CT_MIN(written, sizeof TRAILER) : written);
    if (code && array->last_element)
        ct_file_truncate(file, array->last_element);
    array->end = array->text;
    return code;
}

int ct_json_array_close(struct ct_json_array *array, struct ct_error *error)
{
    struct ct_file *file = array->file;

    if (file->fd < 0)
        return 0;

    int code = ct_json_array_flush(array, error);

    if (code == 0)
        code = ct_file_write(file, TRAILER, strlen(TRAILER), error);
    if (code && array->last_element && ct_file_truncate(file, array->last_element))
        ct_file_write(file, TRAILER, strlen(TRAILER), CT_IGNORE_ERROR);
    return ct_file_close(file, code, error);
}
