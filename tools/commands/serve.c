#include "cli/interrupt.h"
#include "cli/progress.h"
#include "cli/status.h"
#include "formats/tracy/tracy.h"
#include "live/capture_file.h"
#include "live/status_lines.h"
#include "merge/files.h"
#include "stream/process.h"

#define FLUSH_PERIOD (50 * CT_MS)

static struct ct_process_filter_options chosen;
static struct ct_interval interval;
static struct ct_arguments offsets;
static const char *port, *announce;
static bool verbose;

/* One viewer's stay. The processes record only while it lasts. */
struct showing {
    struct ct_sink *tracy;
    uint64_t viewer;
    struct ct_merger *merger;
    struct ct_subscriptions fleet;
    uint64_t flush_at;
};

static int admit(void *context, struct ct_subscription *member, struct ct_error *error)
{
    const struct showing *showing = context;

    return (member->sink = ct_merger_add_live(showing->merger)) ? 0 : CT_FAIL_MEMORY(error);
}

static bool is_watched(const struct ct_sink *tracy, uint64_t viewer)
{
    return ct_tracy_has_viewer(tracy) && ct_tracy_connections(tracy) == viewer;
}

/* `bell` may be -1. */
static struct ct_poll_set serve_viewer(struct ct_sink *tracy, int bell)
{
    struct ct_poll_set interest = {.deadline = CT_NEVER};

    ct_sink_serve(tracy, &interest);
    if (interest.count < CT_WAIT_MAX)
        interest.fds[interest.count++] = (struct pollfd){bell, POLLIN, 0};
    return interest;
}

/* 1 if the viewer has left. */
static int take_round(struct showing *showing, int bell, struct ct_error *error)
{
    struct ct_poll_set interest = serve_viewer(showing->tracy, bell);

    if (!is_watched(showing->tracy, showing->viewer))
        return 1;

    int code = ct_subscriptions_poll(&showing->fleet, &interest, error);

    if (code == 0)
        code = ct_merger_advance(showing->merger, ct_subscriptions_overdue(&showing->fleet), error);
    if (code || ct_now() < showing->flush_at)
        return code;
    showing->flush_at = ct_now() + FLUSH_PERIOD;
    return ct_sink_flush(showing->tracy, error);
}

static int relay_events(struct showing *showing, int bell, struct ct_error *error)
{
    struct ct_status_lines board = {.verbose = verbose};
    int code = 0;

    while (code == 0 && !ct_interrupted()) {
        ct_status_lines_show(&board, &showing->fleet);
        code = take_round(showing, bell, error);
    }
    ct_status_lines_hide(&board);
    ct_subscriptions_end_all(&showing->fleet);
    while (code == 0 && showing->fleet.admitted)
        code = take_round(showing, -1, error);
    if (code > 0)
        ct_cli_note("the viewer has left");
    return code ? code : ct_merger_finish(showing->merger, error);
}

static int show_live(struct ct_sink *tracy, const struct ct_socket_dirs *venues,
                     struct ct_process_filter *choice, int bell, struct ct_error *error)
{
    struct showing showing = {.tracy = tracy, .viewer = ct_tracy_connections(tracy)};
    struct ct_subscription_handlers host = {
        .admit = admit, .context = &showing, .verbose = verbose};
    struct ct_window window = {.time = ct_now()};
    struct ct_error later;

    ct_process_describe(&window.process);
    if (!(showing.merger = ct_merger_new(tracy, &window)))
        return CT_FAIL_MEMORY(error);
    ct_merger_on_new_pid(showing.merger, ct_tell_new_pid);

    int code = ct_subscriptions_open(&showing.fleet, venues, choice, host, error);

    if (code == 0 && (code = ct_sink_start(tracy, &window, error)) == 0) {
        ct_cli_note("a viewer has connected");
        code = relay_events(&showing, bell, error);
        ct_sink_stop(tracy, ct_now(), &later);
    }
    ct_subscriptions_close(&showing.fleet, &later);
    ct_tell_late_markers(showing.merger);
    ct_merger_free(showing.merger);
    return CT_MIN(code, 0);
}

static int serve_live(const struct ct_tracy_options *options, struct ct_error *error)
{
    struct ct_socket_dirs venues = {.count = 0};
    struct ct_process_filter choice;
    struct ct_sink *tracy = NULL;
    int code = ct_process_filter_read(&choice, &chosen, &(struct ct_arguments){0}, error);
    int bell = ct_interrupt_catch();

    if (code == 0 && bell < 0)
        code = CT_FAIL_ERRNO(error, "cannot watch for signals");
    if (code == 0)
        code = ct_process_filter_check_alive(&choice, error);
    if (code == 0)
        code = ct_socket_dirs_open(&venues, true, error);
    if (code == 0)
        code = ct_tracy_sink(&tracy, options, error);
    while (code == 0 && !ct_interrupted()) {
        struct ct_poll_set interest = serve_viewer(tracy, bell);

        if (ct_tracy_has_viewer(tracy))
            code = show_live(tracy, &venues, &choice, bell, error);
        else
            ct_idle(interest.fds, interest.count, interest.deadline, NULL);
    }
    ct_sink_close(tracy);
    ct_socket_dirs_close(&venues);
    ct_process_filter_free(&choice);
    return code;
}

static int replay(struct ct_input *input, struct ct_sink *tracy, struct ct_error *error)
{
    const struct ct_event *events;
    struct ct_error later;
    int code = ct_sink_start(tracy, &input->window, error);

    if (code)
        return code;
    while (code == 0 && (code = ct_input_read(input, &events, error)) > 0) {
        code = ct_sink_write(tracy, events, (size_t)code, error);
        if (code == 0 && !ct_tracy_has_viewer(tracy))
            code = CT_FAIL(error, EPIPE, "the viewer left before it had the whole trace");
    }
    ct_progress_hide();
    ct_sink_stop(tracy, CT_MAX(input->end, input->window.time), &later);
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

static int run(const struct ct_arguments *operands)
{
    struct ct_tracy_options options = {.many_processes = true};
    struct ct_error error;

    if (ct_tracy_parse(ct_strview(port), &options, &error))
        return ct_cli_usage("--port: %s", error.text);
    if (ct_tracy_parse_announce(ct_strview(announce), &options, &error))
        return ct_cli_usage("--announce: %s", error.text);
    if (operands->count && (chosen.names.count || chosen.pids.count))
        return ct_cli_usage("--name and --pid choose running processes, and go with no FILE");
    if (!operands->count && (offsets.count || interval.from.given || interval.to.given))
        return ct_cli_usage("--from, --to and --offset need a FILE");
    return ct_cli_status(operands->count ? serve_files(&options, operands, &error)
                                         : serve_live(&options, &error),
                         &error);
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
            {.name = "port",
             .kind = CT_OPTION_TEXT,
             .target = &port,
             .value = "[ADDRESS:]PORT",
             .help =
                 "listen there; the default is loopback, on 8086 or the next port that is free"},
            {.name = "announce",
             .kind = CT_OPTION_TEXT,
             .target = &announce,
             .value = "RELEASE",
             .help = "appear in the list of clients of this Tracy release, such as 0.13, or of the "
                     "newest for on"},
            CT_PROCESS_FILTER_OPTIONS(chosen), CT_VERBOSE_OPTION(verbose),
            CT_OFFSET_OPTION(offsets), CT_INTERVAL_OPTIONS(interval)),
        .max_operands = CT_ANY_NUMBER, .run = run);
