#include "runtime/outputs.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "flight_recorder/flight_recorder.h"
#include "formats/chrome/chrome.h"
#include "formats/ctrace/ctrace.h"
#include "formats/lttng/lttng.h"
#include "formats/perfetto/perfetto.h"
#include "stream/rotation.h"

#define ACCEPTS                                                                                    \
    "chrome:FILE, perfetto:FILE, ctrace:FILE, tracy[:[ADDRESS:]PORT], lttng, or a file name that " \
    "ends in .json, .pftrace or .ctrace"

#define FLIGHT_AFTER (500 * CT_MS)
#define FLIGHT_HOLD_OFF (10 * CT_SECOND)
#define FLIGHT_KEEP 10

static const struct file_format {
    const char *name;
    const char *extension;
    struct ct_sink *(*make)(struct ct_file *file);
} file_formats[] = {
    {"chrome", ".json", ct_chrome_sink},
    {"perfetto", ".pftrace", ct_perfetto_sink},
    {"ctrace", ".ctrace", ct_ctrace_sink},
};

/* One item of the list, on its way to becoming an output. */
struct making {
    struct ct_outputs *outputs;
    const struct ct_settings *settings;
    struct ct_file *file;
    struct ct_retention *retention;
    struct ct_sink *sink;
};

static uint64_t or_default(uint64_t setting, uint64_t otherwise)
{
    return setting == CT_UNSET ? otherwise : setting;
}

static int add_flight(struct making *making, uint64_t (*viewer)(const struct ct_sink *),
                      struct ct_error *error)
{
    const struct ct_settings *settings = making->settings;
    struct ct_flight_recorder_options options = {
        .span = settings->flight_ns,
        .size = settings->flight_bytes,
        .after = or_default(settings->flight_after, FLIGHT_AFTER),
        .hold_off = or_default(settings->flight_hold_off, FLIGHT_HOLD_OFF),
        .viewer = viewer,
    };

    if ((making->sink = ct_flight_recorder(making->sink, &options)))
        return 0;
    return CT_FAIL(error, ENOMEM,
                   "cannot allocate the %" PRIu64 " KiB that CACTUS_TRACE_FLIGHT needs",
                   ct_flight_recorder_size(&options) / CT_KIB);
}

/* A flight recorder's file is not rotated: it is bounded, and KEEP would delete its first part. */
static int add_file_stages(struct making *making, struct ct_error *error)
{
    const struct ct_settings *settings = making->settings;
    bool flying = ct_settings_have_flight_recorder(settings);
    uint64_t keep = flying && !settings->keep ? FLIGHT_KEEP : settings->keep;

    if (keep && !(making->retention = ct_retention_new(making->file, keep))) {
        ct_sink_close(making->sink);
        return CT_FAIL_MEMORY(error);
    }
    if (flying)
        return add_flight(making, NULL, error);
    if (settings->rotate)
        making->sink = ct_rotation(making->sink, making->file, settings->rotate);
    return making->sink ? 0 : CT_FAIL_MEMORY(error);
}

static int make_file(struct making *making, const struct file_format *format,
                     struct ct_strview name, struct ct_error *error)
{
    char pattern[PATH_MAX];

    if (!name.length)
        return CT_FAIL(error, EINVAL, "%s needs a file name, as in %s:trace%s", format->name,
                       format->name, format->extension);
    snprintf(pattern, sizeof pattern, "%.*s", CT_STRVIEW_FORMAT(name));

    int code = ct_file_new(&making->file, pattern, error);

    /* A program that names no output may never be traced, and need not be able to write. */
    if (code == 0 && (making->settings->output.length || making->settings->start))
        code = ct_file_check(making->file, error);
    if (code == 0 && !(making->sink = format->make(making->file)))
        code = CT_FAIL_MEMORY(error);
    return code ? code : add_file_stages(making, error);
}

static uint64_t tracy_viewer(const struct ct_sink *sink)
{
    return ct_tracy_has_viewer(sink) ? ct_tracy_connections(sink) : 0;
}

static int make_tracy(struct making *making, struct ct_strview where, struct ct_error *error)
{
    struct ct_tracy_options options = making->settings->tracy;
    uint64_t wait = making->settings->tracy_wait;
    int code = ct_tracy_parse(where, &options, error);

    if (code == 0)
        code = ct_tracy_sink(&making->sink, &options, error);
    if (code == 0 && wait && ct_tracy_await_viewer(making->sink, ct_now() + wait, error) != 0)
        ct_message("no Tracy viewer came within CACTUS_TRACE_TRACY_WAIT; going on without one");
    if (code == 0 && ct_settings_have_flight_recorder(making->settings))
        code = add_flight(making, tracy_viewer, error);
    return code;
}

static int make_lttng(struct making *making, struct ct_error *error)
{
    if (making->outputs->needs_early_exit)
        return CT_FAIL(error, EINVAL, "lttng is named twice");
    making->outputs->needs_early_exit = true;
    return ct_lttng_sink(&making->sink, error);
}

static bool has_extension(struct ct_strview name, const char *extension)
{
    size_t length = strlen(extension);

    return name.length > length &&
           ct_strview_is((struct ct_strview){name.text + name.length - length, length}, extension);
}

/* Whether it reads as "FORMAT:", so that a misspelt format does not become part of a file name. */
static bool looks_like_format(struct ct_strview prefix, struct ct_strview item)
{
    return prefix.length < item.length &&
           strspn(prefix.text, "abcdefghijklmnopqrstuvwxyz"
                               "ABCDEFGHIJKLMNOPQRSTUVWXYZ") >= prefix.length;
}

static int make(struct making *making, struct ct_strview item, struct ct_error *error)
{
    struct ct_strview rest = item;
    struct ct_strview prefix = ct_strview_split(&rest, ':');

    if (ct_strview_is(prefix, "tracy"))
        return make_tracy(making, rest, error);
    if (ct_strview_is(item, "lttng"))
        return make_lttng(making, error);
    for (size_t i = 0; i < CT_COUNT(file_formats); i++)
        if (ct_strview_is(prefix, file_formats[i].name))
            return make_file(making, &file_formats[i], rest, error);
    for (size_t i = 0; i < CT_COUNT(file_formats) && !looks_like_format(prefix, item); i++)
        if (has_extension(item, file_formats[i].extension))
            return make_file(making, &file_formats[i], item, error);
    item.length = CT_MIN(item.length, 200);
    return CT_FAIL(error, EINVAL, "\"%.*s\" is no output; each is " ACCEPTS,
                   CT_STRVIEW_FORMAT(item));
}

static int add(struct ct_outputs *outputs, const struct ct_settings *settings,
               struct ct_strview item, struct ct_async_sink_options async_sink,
               struct ct_error *error)
{
    struct making making = {.outputs = outputs, .settings = settings};
    struct ct_output *output = &outputs->items[outputs->count];
    char name[256];

    if (outputs->count == CT_OUTPUTS_MAX)
        return CT_FAIL(error, EINVAL, "there can be at most %d outputs", CT_OUTPUTS_MAX);
    snprintf(name, sizeof name, "the output %.*s", CT_STRVIEW_FORMAT(item));
    async_sink.name = name;

    int code = make(&making, item, error);

    if (code == 0)
        code = ct_async_sink_new(&output->async_sink, making.sink, &async_sink, error);
    if (code) {
        ct_file_free(making.file);
        ct_retention_free(making.retention);
        return code;
    }
    output->file = making.file;
    output->retention = making.retention;
    outputs->count++;
    return 0;
}

static int add_default(struct ct_outputs *outputs, const struct ct_settings *settings,
                       struct ct_async_sink_options async_sink, struct ct_error *error)
{
    const char *program = program_invocation_short_name;
    char item[256];

    snprintf(item, sizeof item, "chrome:%.128s-%%p.json", program && *program ? program : "trace");
    return add(outputs, settings, ct_strview(item), async_sink, error);
}

int ct_outputs_open(struct ct_outputs *outputs, const struct ct_settings *settings,
                    struct ct_async_sink_options async_sink, struct ct_error *error)
{
    int code = 0;

    if (!settings->output.length)
        return add_default(outputs, settings, async_sink, error);
    for (struct ct_strview rest = settings->output; rest.length && code == 0;) {
        struct ct_strview item = ct_strview_split(&rest, ',');

        if (item.length)
            code = add(outputs, settings, item, async_sink, error);
    }
    if (code == 0 && outputs->count == 0)
        code = CT_FAIL(error, EINVAL, "the list is empty; each output is " ACCEPTS);
    if (code)
        ct_error_set(error, 0, "CACTUS_TRACE_OUTPUT: %s", error->text);
    return code;
}

int ct_outputs_wait(struct ct_outputs *outputs, uint64_t patience, struct ct_error *error)
{
    struct ct_error later;
    int first = 0;

    for (size_t i = 0; i < outputs->count; i++) {
        int code =
            ct_async_sink_wait(outputs->items[i].async_sink, patience, first ? &later : error);

        first = first ? first : code;
    }
    return first;
}

void ct_outputs_close(struct ct_outputs *outputs)
{
    for (size_t i = 0; i < outputs->count; i++)
        ct_async_sink_begin_closing(outputs->items[i].async_sink);
    for (size_t i = 0; i < outputs->count; i++) {
        if (ct_async_sink_close(outputs->items[i].async_sink)) {
            ct_file_free(outputs->items[i].file);
            ct_retention_free(outputs->items[i].retention);
        }
    }
    outputs->count = 0;
}
