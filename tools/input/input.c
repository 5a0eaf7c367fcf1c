#include "input/input.h"

#include "cli/progress.h"
#include "input/readers.h"

/* Files that people are likely to give by mistake, by their first bytes. */
static const struct {
    const char *signature;
    const char *description;
} unsupported_formats[] = {
    {"\xff\xfe", "UTF-16 text: convert it with 'iconv -f utf-16 -t utf-8'"},
    {"\xfe\xff", "UTF-16 text: convert it with 'iconv -f utf-16 -t utf-8'"},
    {"SQLite format 3", "an SQLite database, and only .ctrace and Chrome JSON are read"},
    {"PK\3\4", "a zip archive: unpack it first"},
    {"\x28\xb5\x2f\xfd", "packed with zstd: unpack it first"},
    {"\xfd\x37zXZ", "packed with xz: unpack it first"},
    {"BZh", "packed with bzip2: unpack it first"},
    {"\x1f\x8b", "gzipped twice: unpack it first"},
};

static bool is_text(const struct ct_input_file *file)
{
    for (size_t i = 0; i < file->head_length; i++)
        if ((unsigned char)file->head[i] < ' ' &&
            (!file->head[i] || !strchr("\t\n\r", file->head[i])))
            return false;
    return true;
}

static int reject_unsupported(const struct ct_input_file *file, struct ct_error *error)
{
    if (file->head_length == 0)
        return CT_FAIL(error, EBADMSG, "%s is empty", file->name);
    for (size_t i = 0; i < CT_COUNT(unsupported_formats); i++)
        if (ct_input_file_starts_with(file, unsupported_formats[i].signature))
            return CT_FAIL(error, EBADMSG, "%s is %s", file->name,
                           unsupported_formats[i].description);
    if (file->head[0] == '\n' && !is_text(file))
        return CT_FAIL(error, EBADMSG,
                       "%s looks like a Perfetto trace, and only .ctrace and Chrome JSON are read",
                       file->name);
    return 0;
}

int ct_input_open(struct ct_input **input, const char *path, bool rewindable,
                  const struct ct_interval *interval, struct ct_error *error)
{
    struct ct_input_file file;
    int code = ct_input_file_open(&file, path, rewindable, error);

    *input = NULL;
    /*
     * Any text goes to the JSON reader, which says where it stops being JSON. The rest needs no
     * signature, since a .ctrace file with a damaged start may have whole blocks later.
     */
    if (code == 0 && (code = reject_unsupported(&file, error)) == 0)
        code = is_text(&file) || file.head[0] == '[' || file.head[0] == '{'
                   ? ct_json_input_open(input, &file, error)
                   : ct_ctrace_input_open(input, &file, error);
    gzclose_r(file.stream);
    if (code == 0 && rewindable)
        code = ct_input_rewind(*input, error);
    if (code == 0)
        code = ct_input_clip(input, interval, error);
    if (code) {
        ct_input_close(*input);
        *input = NULL;
    }
    return code;
}

int ct_input_pump(struct ct_input *input, struct ct_sink *sink, struct ct_error *error)
{
    const struct ct_event *events;
    int code = ct_sink_start(sink, &input->window, error);

    if (code)
        return code;
    while (code == 0 && (code = ct_input_read(input, &events, error)) > 0)
        code = ct_sink_write(sink, events, (size_t)code, error);
    ct_progress_hide();

    int stopped =
        ct_sink_stop(sink, CT_MAX(input->end, input->window.time), code ? CT_IGNORE_ERROR : error);

    return code ? code : stopped;
}

int ct_input_pump_file(const char *path, const struct ct_interval *interval, struct ct_sink *sink,
                       struct ct_error *error)
{
    struct ct_input *input = NULL;
    int code = ct_input_open(&input, path, false, interval, error);

    if (code == 0)
        code = ct_input_pump(input, sink, error);
    ct_input_close(input);
    return code;
}
