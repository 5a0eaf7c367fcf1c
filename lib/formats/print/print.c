#include "formats/print/print.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "base/time.h"
#include "stream/site.h"
#include "stream/stream_state.h"

#define LINE_MAX_BYTES (CT_TEXT_MAX + 2 * CT_SITE_TEXT_MAX)

struct print {
    struct ct_sink sink;
    struct ct_stream_state state; /* for the names of threads */
    char line[LINE_MAX_BYTES];
    char printable[CT_PRINTABLE_GROWTH * LINE_MAX_BYTES + 1];
};

static struct print *print_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct print, sink);
}

/*
 * stderr belongs to the host and may be a blocking pipe. So this polls first, and then writes at
 * most PIPE_BUF bytes, which cannot block.
 */
static int write_line(const char *text, size_t length, struct ct_error *error)
{
    struct pollfd output = {.fd = STDERR_FILENO, .events = POLLOUT};

    while (length) {
        if (ct_idle(&output, 1, 0, NULL) == 0 && ct_wait(&output, 1, CT_NEVER) == -ECANCELED)
            return CT_FAIL(error, ETIMEDOUT, "nobody reads stderr");

        ssize_t written = write(STDERR_FILENO, text, CT_MIN(length, PIPE_BUF));

        if (written < 0 && errno != EAGAIN && errno != EINTR)
            return CT_FAIL_ERRNO(error, "cannot print log messages");
        text += CT_MAX(written, 0);
        length -= (size_t)CT_MAX(written, 0);
    }
    return 0;
}

static char *put_message(char *out, const struct ct_event *event)
{
    const struct ct_site *site = ct_site(event->site);
    size_t length = event->length;

    if (*site->file)
        out += snprintf(out, CT_SITE_TEXT_MAX + 16, "%s:%u: ", site->file, site->line);
    return ct_put(out, event->value.text,
                  length - (length && event->value.text[length - 1] == '\n'));
}

static int print_event(struct print *print, const struct ct_event *event, struct ct_error *error)
{
    const struct ct_track_state *thread = ct_track_state(&print->state, event->thread);
    const struct ct_loss *loss = event->value.payload;
    char *out = print->line;

    out += snprintf(out, CT_SITE_TEXT_MAX / 2, "%" PRIu64 ".%06" PRIu64 " %s [%s] ",
                    event->time / CT_SECOND, event->time % CT_SECOND / CT_US,
                    ct_level_name(event->kind == CT_LOG ? event->flags : CT_WARN),
                    thread ? thread->info.name : "");
    if (event->kind == CT_LOG)
        out = put_message(out, event);
    else
        out += snprintf(out, CT_SITE_TEXT_MAX,
                        "%" PRIu64 " events were dropped here, perhaps messages", loss->events);
    out = ct_put_printable(print->printable, print->line, (size_t)(out - print->line));
    *out++ = '\n';
    return write_line(print->printable, (size_t)(out - print->printable), error);
}

bool ct_print_needs(const struct ct_event *event, int32_t level)
{
    if (event->kind == CT_LOG)
        return event->flags >= level;
    if (event->kind == CT_DROPPED)
        return ((const struct ct_loss *)event->value.payload)->events > 0;
    return event->kind == CT_TRACK || event->kind == CT_TRACK_END;
}

static int print_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                       struct ct_error *error)
{
    int code = 0;

    for (size_t i = 0; i < count && code == 0; i++) {
        if (events[i].kind == CT_LOG || events[i].kind == CT_DROPPED)
            code = print_event(print_of(sink), &events[i], error);
        else
            ct_stream_state_apply(&print_of(sink)->state, &events[i]);
    }
    return code;
}

static int print_start(struct ct_sink *sink, const struct ct_window *window, struct ct_error *error)
{
    (void)window;
    (void)error;
    ct_stream_state_clear(&print_of(sink)->state);
    return 0;
}

static void print_close(struct ct_sink *sink)
{
    ct_stream_state_free(&print_of(sink)->state);
    ct_free(print_of(sink));
}

struct ct_sink *ct_print_sink(void)
{
    static const struct ct_sink_calls calls = {
        .start = print_start,
        .write = print_write,
        .close = print_close,
    };
    struct print *print = ct_alloc(sizeof *print);

    if (!print)
        return NULL;
    print->sink.calls = &calls;
    return &print->sink;
}
