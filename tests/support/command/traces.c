#include "support/command/traces.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/text.h"
#include "formats/formats.h"
#include "stream/site.h"

static void ignore(const char *message, void *context)
{
    (void)message;
    (void)context;
}

/* Otherwise the library would announce each of the many files that these tests save. */
__attribute__((constructor)) static void silence_library(void)
{
    ct_message_redirect(ignore, NULL);
}

static void assert_fails_at_close(const char *subcommand, const char *input, const char *output,
                                  const char *name)
{
    const char *asan = getenv("ASAN_OPTIONS");
    const struct ct_child *child = ct_run(
            .argv = CT_LIST(ct_test_built("bin/cactus-trace"), subcommand, input, "-fo", output),
            /* AddressSanitizer would otherwise insist on being the first library that is loaded. */
            .env = CT_LIST(
                ct_test_format("LD_PRELOAD=%s", ct_test_built("tests/plugins/failing_close.so")),
                ct_test_format("ASAN_OPTIONS=%s:verify_asan_link_order=0", asan ? asan : "")));

    ct_assert_status(child, 1);
    ct_assert_contains(child->err, ct_test_format("cannot write %s: Disk quota exceeded", name));
}

void ct_assert_close_failure_is_reported(const char *subcommand, const char *input)
{
    const struct ct_format *format;

    ct_shell("mkdir out");
    for (format = ct_formats; format->name; format++) {
        if (format->is_directory) {
            assert_fails_at_close(subcommand, input, ct_test_format("%s:out/a", format->name),
                                  "out/a");
            ct_assert_text(ct_shell("ls -A out"), "");
            continue;
        }

        const char *output = ct_test_format("out/a%s", format->extensions[0]);

        assert_fails_at_close(subcommand, input, output, output);
        ct_assert_text(ct_shell("ls -A out"), "");
        ct_test_write(output, "old", 3);
        assert_fails_at_close(subcommand, input, output, output);
        ct_assert_text(ct_shell("cat %s; rm %s; ls -A out", output, output), "old");
    }
    cr_assert_geq(format - ct_formats, 4);
}

void ct_write_json(const char *name, const char *text)
{
    char *copy = ct_test_format("%s", text);

    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    ct_test_write(name, copy, strlen(copy));
}

const struct ct_recorded_window *ct_window_of_input(struct ct_input *input)
{
    struct ct_recording *recording = ct_recording_new();
    struct ct_error error;

    cr_assert_eq(ct_input_pump(input, &recording->sink, &error), 0, "%s", error.text);
    ct_input_close(input);
    return recording->windows;
}

const struct ct_recorded_window *ct_window_of_file(const char *name,
                                                   const struct ct_interval *interval)
{
    struct ct_input *input;
    struct ct_error error;

    cr_assert_eq(ct_input_open(&input, ct_test_path(name), false, interval, &error), 0, "%s",
                 error.text);
    return ct_window_of_input(input);
}

static void print_value(FILE *out, const struct ct_event *event)
{
    char text[CT_PRINTABLE_GROWTH * CT_TEXT_MAX];
    const uint64_t *words = event->value.payload;
    bool is_number = event->kind == CT_ARG || event->kind == CT_COUNTER;

    if (event->kind == CT_LOG)
        fprintf(out, " %s", ct_level_name(event->flags));
    if (ct_value_type(event->kind, event->flags) == CT_VALUE_TEXT)
        fprintf(out, " '%.*s'",
                (int)(ct_put_printable(text, event->value.text, event->length) - text), text);
    else if (event->length)
        for (size_t i = 0; i < event->length / sizeof *words; i++)
            fprintf(out, " %" PRIu64, words[i]);
    else if (event->flags & CT_REAL)
        fprintf(out, " %.*s", (int)(ct_put_double(text, event->value.real) - text), text);
    else if (is_number && !event->flags)
        fprintf(out, " %" PRId64, event->value.integer);
    else if (event->value.id || (event->flags & (CT_ID | CT_BUDGET)))
        fprintf(out, " %s%" PRIu64,
                event->flags & CT_BUDGET ? "budget "
                : is_number              ? ""
                                         : "#",
                event->value.id);
    if (event->flags & ct_kinds[event->kind].other_flags & CT_CUT)
        fputs(" cut", out);
}

struct line {
    int32_t pid, tid;
    const struct ct_event *event;
};

static int by_track(const void *a, const void *b)
{
    const struct line *one = a;
    const struct line *other = b;

    if (one->pid != other->pid)
        return one->pid < other->pid ? -1 : 1;
    if (one->tid != other->tid)
        return one->tid < other->tid ? -1 : 1;
    return one->event < other->event ? -1 : 1;
}

const char *ct_list_events(const struct ct_recorded_window *window)
{
    struct line *lines = ct_test_keep(calloc(window->count + 1, sizeof *lines));
    struct line *tracks = ct_test_keep(calloc(CT_TRACK_MAX, sizeof *tracks));
    size_t count = 0;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);

    for (const struct ct_event *event = window->events; event < window->events + window->count;
         event++) {
        const struct ct_track *info = event->value.payload;

        if (event->kind == CT_TRACK)
            tracks[event->track] = (struct line){info->process.pid, info->tid, NULL};
        else if (!ct_event_is(event, CT_STRUCTURAL))
            lines[count++] =
                (struct line){tracks[event->track].pid, tracks[event->track].tid, event};
    }
    qsort(lines, count, sizeof *lines, by_track);
    for (const struct line *line = lines; line < lines + count; line++) {
        const char *name = ct_site(line->event->site)->name;

        fprintf(out, "%" PRIu64 " %d/%d %s%s%s", line->event->time, line->pid, line->tid,
                ct_kinds[line->event->kind].name, *name ? " " : "", name);
        print_value(out, line->event);
        fputc('\n', out);
    }
    fclose(out);
    return ct_test_keep(text);
}

const char *ct_list_file_events(const char *name)
{
    return ct_list_events(ct_window_of_file(name, NULL));
}

void ct_assert_same_lines(const char *actual, const char *expected)
{
    size_t line = 0;

    for (size_t at = 0; actual[at] && actual[at] == expected[at]; at++)
        if (actual[at] == '\n')
            line = at + 1;
    cr_assert(strcmp(actual, expected) == 0, "from byte %zu, expected:\n%.600s\nbut got:\n%.600s",
              line, expected + line, actual + line);
}

struct ct_test_trace *ct_test_trace_new(uint64_t time, struct ct_process process)
{
    struct ct_test_trace *trace = ct_test_keep(calloc(1, sizeof *trace));
    struct ct_track track = {process, CT_THREAD_TRACK, process.pid, "main"};

    trace->window = (struct ct_window){time, process};
    trace->recording = ct_recording_new();
    ct_sink_start(&trace->recording->sink, &trace->window, NULL);
    ct_stream_builder_reset(&trace->stream, &trace->recording->sink);
    ct_stream_builder_add_track(&trace->stream, &track, time);
    return trace;
}

void ct_test_trace_put(struct ct_test_trace *trace, uint32_t track, enum ct_kind kind,
                       uint64_t time, const char *name, uint64_t id)
{
    struct ct_event event = ct_event_at(kind, track, time);

    event.site = ct_site_named(name);
    event.value.id = id;
    if (kind == CT_PROGRESS)
        ct_batch_add(&trace->stream.batch, &event);
    else
        cr_assert(ct_stream_builder_put(&trace->stream, &event));
}

const struct ct_recorded_window *ct_test_trace_finish(struct ct_test_trace *trace, uint64_t time,
                                                      const char *name)
{
    ct_stream_state_cut(&trace->stream.state, time, &trace->stream.batch);
    ct_batch_send(&trace->stream.batch, NULL);
    ct_sink_stop(&trace->recording->sink, time, NULL);
    ct_stream_builder_free(&trace->stream);
    if (name)
        ct_window_save(trace->recording->windows, name, 1000, NULL);
    return trace->recording->windows;
}
