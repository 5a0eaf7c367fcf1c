#include "runtime/outputs.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "formats/formats.h"
#include "formats/lttng/lttng.h"
#include "stream/rotation.h"

#define ACCEPTS                                                                                    \
    "chrome:FILE, perfetto:FILE, ctrace:FILE, ctf:DIR, tracy[:[ADDRESS:]PORT], lttng, or a file "  \
    "name that ends in .json, .pftrace or .ctrace"

#define DEFAULT_FLIGHT_KEEP 10

/* One output while it is being built. */
struct builder {
    const struct ct_settings *settings;
    struct ct_outputs *outputs;
    struct ct_sink *sink;
    struct ct_async_sink_options options;
};

/* A flight recorder's file is not rotated: it is bounded, and KEEP would delete its first part. */
static int set_up_file(struct builder *builder, struct ct_error *error)
{
    const struct ct_settings *settings = builder->settings;
    struct ct_file *file = builder->options.file;

    file->retention.limit = settings->keep;
    file->keeps_across_runs = settings->keep_across_runs;
    if (ct_settings_have_flight_recorder(settings)) {
        file->retention.limit = settings->keep ? settings->keep : DEFAULT_FLIGHT_KEEP;
        builder->options.on_failure = CT_FAILURE_CONTINUES;
    } else if (settings->rotate && !file->special) {
        builder->options.on_failure = CT_FAILURE_RETRIES;
        if (!builder->sink->calls->write_chunk)
            builder->sink = ct_rotation(builder->sink, file, settings->rotate);
    }
    return builder->sink ? 0 : CT_FAIL_MEMORY(error);
}

static int build_file(struct builder *builder, const struct ct_format *format,
                      struct ct_strview name, struct ct_error *error)
{
    char pattern[PATH_MAX];

    if (!name.length && format->is_directory)
        return CT_FAIL(error, EINVAL, "%s needs a directory's name, as in %s:trace", format->name,
                       format->name);
    if (!name.length)
        return CT_FAIL(error, EINVAL, "%s needs a file name, as in %s:trace%s", format->name,
                       format->name, format->extensions[0]);
    snprintf(pattern, sizeof pattern, "%.*s", CT_STRVIEW_FORMAT(name));

    int code = ct_format_new_file(format, &builder->options.file, pattern, error);

    /* A program that names no output may never be traced, and need not be able to write. */
    if (code == 0 && (builder->settings->output.length || builder->settings->start))
        code = ct_file_check(builder->options.file, error);
    if (code == 0 && !(builder->sink = format->new_sink(builder->options.file)))
        code = CT_FAIL_MEMORY(error);
    return code ? code : set_up_file(builder, error);
}

static int build_tracy(struct builder *builder, struct ct_strview address, struct ct_error *error)
{
    struct ct_tracy_options options = builder->settings->tracy;
    uint64_t wait = builder->settings->tracy_wait;
    int code = ct_tracy_parse(address, &options, error);

    builder->outputs->has_tracy = options.dies_at_crash = true;
    if (code == 0)
        code = ct_tracy_sink(&builder->sink, &options, error);
    if (code == 0 && wait && ct_tracy_await_viewer(builder->sink, ct_now() + wait, error) != 0)
        ct_message("no Tracy viewer came within CACTUS_TRACE_TRACY_WAIT; going on without one");
    if (ct_settings_have_flight_recorder(builder->settings)) {
        builder->options.viewer = ct_tracy_viewer_number;
        builder->options.on_failure = CT_FAILURE_CONTINUES;
    }
    return code;
}

/* The format that a file's name ends with, if the library can write that; or NULL. */
static const struct ct_format *format_of_name(struct ct_strview name)
{
    const struct ct_format *format = ct_format_of_path(name);
    const bool is_only_extension = format && memrchr(name.text, '.', name.length) == name.text;

    return format && format->new_sink && !is_only_extension ? format : NULL;
}

static bool is_directory(const char *start, const char *end)
{
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%.*s/", (int)(end - start), start);
    return access(path, F_OK) == 0;
}

static bool is_mistaken_separator(char c)
{
    return strchr(" \t\n;", c);
}

static bool is_live_output(struct ct_strview name)
{
    return ct_strview_is(name, "tracy") || ct_strview_is(name, "lttng");
}

/*
 * Whether an output ends before a space or a semicolon, as in "a.json b.ctrace". A path may have
 * spaces too, so one inside the name of a directory that exists does not count.
 */
static bool looks_like_list(struct ct_strview item)
{
    for (size_t at = 0; at < item.length; at++) {
        const struct ct_strview first = {item.text, at}, rest = {item.text + at, item.length - at};
        const char *slash = memchr(rest.text, '/', rest.length);

        if (!is_mistaken_separator(item.text[at]))
            continue;
        if (is_live_output(first) ||
            (format_of_name(first) && !(slash && is_directory(item.text, slash))))
            return true;
    }
    return false;
}

/* A directory's name has no extension to end it, so this looks for an output after it. */
static bool has_output_after_directory(struct ct_strview name)
{
    for (size_t at = 0; at < name.length; at++) {
        struct ct_strview rest = ct_strview_trim(name.text + at + 1, name.length - at - 1);
        const struct ct_strview next = rest, prefix = ct_strview_split(&rest, ':');

        if (is_mistaken_separator(name.text[at]) &&
            (is_live_output(prefix) || (rest.length && ct_format_named(prefix)) ||
             format_of_name(next)))
            return true;
    }
    return false;
}

/* Whether it reads as "FORMAT:", so that a misspelt format does not become part of a file name. */
static bool looks_like_format(struct ct_strview prefix, struct ct_strview item)
{
    return prefix.length < item.length &&
           strspn(prefix.text, "abcdefghijklmnopqrstuvwxyz"
                               "ABCDEFGHIJKLMNOPQRSTUVWXYZ") >= prefix.length;
}

static int build(struct builder *builder, struct ct_strview item, struct ct_error *error)
{
    struct ct_strview rest = item;
    struct ct_strview prefix = ct_strview_split(&rest, ':');
    const struct ct_format *format = ct_format_named(prefix);

    if (looks_like_list(format ? rest : item) ||
        (format && format->is_directory && has_output_after_directory(rest)))
        return CT_FAIL(error, EINVAL, "\"%.*s\" reads as several outputs; put a comma between them",
                       (int)CT_MIN(item.length, 200), item.text);
    if (ct_strview_is(prefix, "tracy"))
        return build_tracy(builder, rest, error);
    if (ct_strview_is(item, "lttng")) {
        if (builder->outputs->has_lttng)
            return CT_FAIL(error, EINVAL, "lttng is named twice");
        builder->outputs->has_lttng = true;
        return ct_lttng_sink(&builder->sink, error);
    }
    if (format && format->new_sink)
        return build_file(builder, format, rest, error);
    format = looks_like_format(prefix, item) ? NULL : format_of_name(item);
    if (format)
        return build_file(builder, format, item, error);
    item.length = CT_MIN(item.length, 200);
    return CT_FAIL(error, EINVAL, "\"%.*s\" is no output; each is " ACCEPTS,
                   CT_STRVIEW_FORMAT(item));
}

/* Returns what the drain is to write to: the output's async sink, or a stage in front of it. */
static struct ct_chunk_sink *add_stage(struct ct_output *output, const struct builder *builder,
                                       bool takes_chunks, struct ct_history *history)
{
    switch (builder->options.on_failure) {
    case CT_FAILURE_CONTINUES:
        ct_flight_recorder_init(&output->flight_recorder, output->async_sink, history,
                                &builder->settings->flight, builder->options.viewer != NULL);
        return &output->flight_recorder.input;
    case CT_FAILURE_RETRIES:
        ct_restarter_init(&output->restarter, output->async_sink,
                          takes_chunks ? builder->settings->rotate : 0);
        return &output->restarter.input;
    default:
        return ct_async_sink_input(output->async_sink);
    }
}

static int add_output(struct ct_outputs *outputs, const struct ct_settings *settings,
                      struct ct_dispatcher *dispatcher, struct ct_strview item,
                      struct ct_error *error)
{
    struct builder builder = {.settings = settings, .outputs = outputs};
    char name[256];

    if (outputs->count == CT_OUTPUTS_MAX)
        return CT_FAIL(error, EINVAL, "there can be at most %d outputs", CT_OUTPUTS_MAX);
    snprintf(name, sizeof name, "the output %.*s", CT_STRVIEW_FORMAT(item));

    builder.options = ct_dispatcher_sink_options(dispatcher, name);

    struct ct_output *output = &outputs->items[outputs->count];
    int code = build(&builder, item, error);
    bool takes_chunks = code == 0 && builder.sink->calls->write_chunk;

    if (code == 0)
        code = ct_async_sink_new(&output->async_sink, builder.sink, &builder.options, error);
    if (code) {
        ct_file_free(builder.options.file);
        return code;
    }
    output->file = builder.options.file;
    outputs->count++;

    struct ct_chunk_sink *input =
        add_stage(output, &builder, takes_chunks, dispatcher->fanout.history);

    if (!ct_dispatcher_add(dispatcher, input, output->async_sink, CT_ROLE_OUTPUT))
        return CT_FAIL_MEMORY(error);
    return 0;
}

int ct_outputs_open(struct ct_outputs *outputs, const struct ct_settings *settings,
                    struct ct_dispatcher *dispatcher, struct ct_error *error)
{
    int code = 0;

    if (!settings->output.length) {
        const char *program = program_invocation_short_name;
        char item[256];

        snprintf(item, sizeof item, "chrome:%.128s-%%p.json",
                 program && *program ? program : "trace");
        return add_output(outputs, settings, dispatcher, ct_strview(item), error);
    }
    for (struct ct_strview rest = settings->output; rest.length && code == 0;) {
        struct ct_strview item = ct_strview_split(&rest, ',');

        if (item.length)
            code = add_output(outputs, settings, dispatcher, item, error);
    }
    if (code == 0 && outputs->count == 0)
        code = CT_FAIL(error, EINVAL, "the list is empty; each output is " ACCEPTS);
    if (code)
        ct_error_set(error, 0, "CACTUS_TRACE_OUTPUT: %s", error->text);
    return code;
}

int ct_outputs_wait(struct ct_outputs *outputs, uint64_t timeout, struct ct_error *error)
{
    int first = 0;

    for (size_t i = 0; i < outputs->count; i++) {
        int code = ct_async_sink_wait(outputs->items[i].async_sink, timeout,
                                      first ? CT_IGNORE_ERROR : error);

        first = first ? first : code;
    }
    return first;
}

void ct_outputs_close(struct ct_outputs *outputs)
{
    for (size_t i = 0; i < outputs->count; i++)
        ct_async_sink_begin_closing(outputs->items[i].async_sink);
    for (size_t i = 0; i < outputs->count; i++) {
        ct_restarter_free(&outputs->items[i].restarter);
        if (ct_async_sink_close(outputs->items[i].async_sink))
            ct_file_free(outputs->items[i].file);
    }
}
