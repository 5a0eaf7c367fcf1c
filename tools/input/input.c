#include "input/input.h"

#include <string.h>

#include "cli/progress.h"
#include "cli/status.h"
#include "input/formats.h"

#define SIGNATURE(bytes, what)                                                                     \
    {                                                                                              \
        bytes, sizeof(bytes) - 1, what                                                             \
    }

/* What people are likely to give by mistake. */
static const struct {
    const char *bytes;
    size_t length;
    const char *what;
} unsupported_formats[] = {
    SIGNATURE("\xff\xfe", "UTF-16 text: convert it with 'iconv -f utf-16 -t utf-8'"),
    SIGNATURE("\xfe\xff", "UTF-16 text: convert it with 'iconv -f utf-16 -t utf-8'"),
    SIGNATURE("SQLite format 3", "an SQLite database, and only .ctrace and Chrome JSON are read"),
    SIGNATURE("PK\3\4", "a zip archive: unpack it first"),
    SIGNATURE("\x28\xb5\x2f\xfd", "packed with zstd: unpack it first"),
    SIGNATURE("\xfd\x37zXZ", "packed with xz: unpack it first"),
    SIGNATURE("BZh", "packed with bzip2: unpack it first"),
    SIGNATURE("\x1f\x8b", "gzipped twice: unpack it first"),
};

static bool starts_with(const struct ct_input_file *file, const char *text, size_t length)
{
    return file->head_length >= length && memcmp(file->head, text, length) == 0;
}

static bool is_text(const struct ct_input_file *file)
{
    for (size_t i = 0; i < file->head_length; i++)
        if ((unsigned char)file->head[i] < ' ' &&
            (!file->head[i] || !strchr("\t\n\r", file->head[i])))
            return false;
    return true;
}

/* Other text goes to the JSON reader too, which says where it stops being JSON. */
static bool is_for_json_reader(const struct ct_input_file *file)
{
    return is_text(file) || file->head[0] == '[' || file->head[0] == '{';
}

static int reject_unsupported(const struct ct_input_file *file, struct ct_error *error)
{
    if (file->head_length == 0)
        return CT_FAIL(error, EBADMSG, "%s is empty", file->name);
    for (size_t i = 0; i < CT_COUNT(unsupported_formats); i++)
        if (starts_with(file, unsupported_formats[i].bytes, unsupported_formats[i].length))
            return CT_FAIL(error, EBADMSG, "%s is %s", file->name, unsupported_formats[i].what);
    if (file->head[0] == '\n' && !is_text(file))
        return CT_FAIL(error, EBADMSG,
                       "%s looks like a Perfetto trace, and only .ctrace and Chrome JSON are read",
                       file->name);
    return 0;
}

static int open_any(struct ct_input **input, const char *path, bool rewindable,
                    struct ct_error *error)
{
    struct ct_input_file file;
    int code = ct_input_file_open(&file, path, rewindable, error);

    if (code == 0)
        code = reject_unsupported(&file, error);
    if (code) {
        ct_input_file_close(&file);
        return code;
    }
    /* Whatever its start looks like, a .ctrace file may have whole blocks further on. */
    return (is_for_json_reader(&file) ? ct_json_input_open : ct_ctrace_input_open)(input, &file,
                                                                                   error);
}

int ct_input_open(struct ct_input **input, const char *path, const struct ct_interval *interval,
                  struct ct_error *error)
{
    struct ct_input *opened = NULL;
    int code = open_any(&opened, path, false, error);

    if (code == 0 && interval && (code = ct_input_clip(&opened, interval, error)))
        ct_input_close(opened);
    if (code == 0)
        *input = opened;
    return code;
}

int ct_input_open_rewindable(struct ct_input **input, const char *path, struct ct_error *error)
{
    int code = open_any(input, path, true, error);

    if (code == 0 && (code = ct_input_rewind(*input, error))) {
        ct_input_close(*input);
        *input = NULL;
    }
    return code;
}

int ct_input_pump(struct ct_input *input, struct ct_sink *sink, struct ct_error *error)
{
    const struct ct_event *events;
    struct ct_error later;
    int code = ct_sink_start(sink, &input->window, error);

    if (code)
        return code;
    while (code == 0 && (code = ct_input_read(input, &events, error)) > 0)
        code = ct_sink_write(sink, events, (size_t)code, error);
    ct_progress_hide();

    int stopped = ct_sink_stop(sink, CT_MAX(input->end, input->window.time), code ? &later : error);

    return code ? code : stopped;
}

int ct_input_pump_file(const char *path, const struct ct_interval *interval, struct ct_sink *sink,
                       struct ct_error *error)
{
    struct ct_input *input = NULL;
    int code = ct_input_open(&input, path, interval, error);

    if (code == 0)
        code = ct_input_pump(input, sink, error);
    ct_input_close(input);
    return code;
}
