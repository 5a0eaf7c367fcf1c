/* `cactus-trace serve`: sends running processes, or stored traces, to a Tracy viewer. */
#include "cli/interrupt.h"
#include "cli/progress.h"
#include "cli/status.h"
#include "cli/subcommand.h"
#include "formats/tracy/tracy.h"
#include "live/capture_file.h"
#include "live/status_lines.h"
#include "merge/files.h"
#include "stream/process.h"

#define FLUSH_PERIOD (50 * CT_MS)
#define VIEWER_LEFT 1 /* returned in place of 0 or a negative errno */

static struct ct_process_filter_options filter_options;
static struct ct_interval interval;
static struct ct_arguments offsets;
static const char *port, *announce;
static bool verbose;

/* One viewer's connection. The processes are subscribed to only while it lasts. */
struct session {
    struct ct_sink *tracy;
    uint64_t viewer; /* its ct_tracy_viewer_number() */
    struct ct_merger *merger;
    struct ct_subscription_set set;
    uint64_t flush_at;
};

static int on_add(void *context, struct ct_subscription *subscription, struct ct_error *error)
{
    const struct session *session = context;

    return (subscription->sink = ct_merger_add_live(session->merger, subscription->clock_shift))
               ? 0
               : CT_FAIL_MEMORY(error);
}

/* Does the Tracy sink's network work. Returns what it waits for, plus `wake_fd` or -1. */
static struct ct_poll_set serve_viewer(struct ct_sink *tracy, int wake_fd)
{
    struct ct_poll_set poll_set = {.deadline = CT_NEVER};

    ct_sink_serve(tracy, &poll_set);
    if (poll_set.count < CT_WAIT_MAX)
        poll_set.fds[poll_set.count++] = (struct pollfd){wake_fd, POLLIN, 0};
    return poll_set;
}

static int poll_once(struct session *session, int wake_fd, struct ct_error *error)
{
    struct ct_poll_set poll_set = serve_viewer(session->tracy, wake_fd);

    if (ct_tracy_viewer_number(session->tracy) != session->viewer)
        return VIEWER_LEFT;

    int code = ct_subscription_set_poll(&session->set, &poll_set, error);

    if (code == 0)
        code =
            ct_merger_advance(session->merger, ct_subscription_set_overdue(&session->set), error);
    if (code || ct_now() < session->flush_at)
        return code;
    session->flush_at = ct_now() + FLUSH_PERIOD;
    return ct_sink_flush(session->tracy, error);
}

/* Until the viewer leaves, or until Ctrl-C and then the end of every stream. */
static int forward_events(struct session *session, int wake_fd, struct ct_error *error)
{
    struct ct_status_lines lines = {.verbose = verbose};
    int code = 0;

    while (code == 0 && !ct_interrupted()) {
        ct_status_lines_show(&lines, &session->set);
        code = poll_once(session, wake_fd, error);
    }
    ct_status_lines_hide(&lines);
    ct_subscription_set_end_all(&session->set);
    while (code == 0 && session->set.sink_count)
        code = poll_once(session, -1, error);
    if (code == VIEWER_LEFT)
        ct_cli_note("the viewer has left");
    return code ? code : ct_merger_finish(session->merger, error);
}

static int run_session(struct ct_sink *tracy, const struct ct_socket_dirs *dirs,
                       struct ct_process_filter *filter, int wake_fd, struct ct_error *error)
{
    struct session session = {.tracy = tracy, .viewer = ct_tracy_viewer_number(tracy)};
    struct ct_subscription_handlers handlers = {
        .on_add = on_add, .context = &session, .verbose = verbose};
    struct ct_window window = {.time = ct_now()};

    ct_process_describe(&window.process);
    if (!(session.merger = ct_merger_new(tracy, &window, ct_note_new_pid)))
        return CT_FAIL_MEMORY(error);

    int code = ct_subscription_set_open(&session.set, dirs, filter, handlers, error);

    if (code == 0 && (code = ct_sink_start(tracy, &window, error)) == 0) {
        ct_cli_note("a viewer has connected");
        code = forward_events(&session, wake_fd, error);
        ct_sink_stop(tracy, ct_now(), CT_IGNORE_ERROR);
    }
    ct_subscription_set_close(&session.set, CT_IGNORE_ERROR);
    ct_warn_of_late_markers(session.merger);
    ct_merger_free(session.merger);
    return code == VIEWER_LEFT ? 0 : code;
}

static int serve_live(const struct ct_tracy_options *options, struct ct_error *error)
{
    struct ct_socket_dirs dirs = {.count = 0};
    struct ct_process_filter filter;
    struct ct_sink *tracy = NULL;
    int code = ct_process_filter_read(&filter, &filter_options, &(struct ct_arguments){0}, error);
    int wake_fd = -1;

    if (code == 0)
        code = ct_interrupt_catch(&wake_fd, error);
    if (code == 0)
        code = ct_process_filter_check_alive(&filter, error);
    if (code == 0)
        code = ct_socket_dirs_open(&dirs, true, error);
    if (code == 0)
        code = ct_tracy_sink(&tracy, options, error);
    while (code == 0 && !ct_interrupted()) {
        struct ct_poll_set poll_set = serve_viewer(tracy, wake_fd);

        if (ct_tracy_viewer_number(tracy))
            code = run_session(tracy, &dirs, &filter, wake_fd, error);
        else
            ct_idle(poll_set.fds, poll_set.count, poll_set.deadline, NULL);
    }
    ct_sink_close(tracy);
    ct_socket_dirs_close(&dirs);
    ct_process_filter_free(&filter);
    return code;
}

static int replay(struct ct_input *input, struct ct_sink *tracy, struct ct_error *error)
{
    const struct ct_event *events;
    int code = ct_sink_start(tracy, &input->window, error);

    if (code)
        return code;
    while (code == 0 && (code = ct_input_read(input, &events, error)) > 0) {
        code = ct_sink_write(tracy, events, (size_t)code, error);
        if (code == 0 && !ct_tracy_viewer_number(tracy))
            code = CT_FAIL(error, EPIPE, "the viewer left before it had the whole trace");
    }
    ct_progress_hide();
    ct_sink_stop(tracy, CT_MAX(input->end, input->window.time), CT_IGNORE_ERROR);
    return code;
}

static int serve_files(const struct ct_tracy_options *options, const struct ct_arguments *paths,
                       struct ct_error *error)
{
    struct ct_input *input = NULL;
    struct ct_sink *tracy = NULL;
    int code = ct_merge_files(&input, paths, &offsets, &interval, error);

    if (code == 0)
        code = ct_tracy_sink(&tracy, options, error);
    if (code == 0)
        code = ct_tracy_await_viewer(tracy, CT_NEVER, error);
    if (code == 0)
        code = replay(input, tracy, error);
    ct_sink_close(tracy);
    ct_input_close(input);
    return code;
}

static int run(const struct ct_arguments *operands, struct ct_error *error)
{
    struct ct_tracy_options options = {.many_processes = true};

    if (ct_tracy_parse(ct_strview(port), &options, error))
        return ct_cli_usage("--port: %s", error->text);
    if (ct_tracy_parse_announce(ct_strview(announce), &options, error))
        return ct_cli_usage("--announce: %s", error->text);
    if (operands->count && ct_process_filter_options_given(&filter_options))
        return ct_cli_usage("--name and --pid choose running processes, and go with no FILE");
    if (!operands->count && (offsets.count || interval.from.given || interval.to.given))
        return ct_cli_usage("--from, --to and --offset need a FILE");
    return operands->count ? serve_files(&options, operands, error) : serve_live(&options, error);
}

CT_SUBCOMMAND(
        .name = "serve", .summary = "show running processes, or stored traces, in one Tracy window",
        .usage = "[OPTION]...\n[OPTION]... FILE...",
        .description =
            "Offers this user's traced processes on one Tracy port, with each thread and plot "
            "named by its process. They record while a viewer is connected, and those that start "
            "meanwhile join in. It serves one viewer after another until Ctrl-C.\n\n"
            "With FILE, it waits for a viewer, sends it the traces as merge would join them, and "
            "ends.",
        .examples = "cactus-trace serve\n"
                    "cactus-trace serve --port 9000 sensor.ctrace controller.ctrace",
        .options = CT_OPTIONS(
            {"port", 0, CT_OPTION_TEXT, &port, "[ADDRESS:]PORT",
             .help =
                 "listen there; the default is loopback, on 8086 or the next port that is free"},
            {"announce", 0, CT_OPTION_TEXT, &announce, "RELEASE",
             .help = "appear in the list of clients of this Tracy release, such as 0.13, or of the "
                     "newest for on"},
            CT_PROCESS_FILTER_OPTIONS(filter_options), CT_VERBOSE_OPTION(verbose),
            CT_OFFSET_OPTION(offsets), CT_INTERVAL_OPTIONS(interval)),
        .max_operands = CT_ANY_NUMBER, .run = run);
