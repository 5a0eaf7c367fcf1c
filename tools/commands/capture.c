#include <string.h>

#include "cli/interrupt.h"
#include "cli/status.h"
#include "live/launch.h"
#include "live/process_list.h"
#include "live/split.h"
#include "live/status_lines.h"
#include "stream/process.h"

#define SIZE_MIN (16 * CT_KIB)

/* After a signal, how long the program's way out is still recorded. */
#define WIND_DOWN (2 * CT_SECOND)

/* After the program's end, how long what it left running may take to call cactus_trace_init. */
#define STRAGGLERS (2 * CT_SECOND)

static struct ct_output_options destination;
static struct ct_process_filter_options chosen;
static uint64_t duration = CT_NEVER;
static uint64_t max_size = UINT64_MAX;
static bool verbose, wants_split;

struct capture {
    char **program; /* NULL for none */
    struct ct_launch launch;
    int stop_bell;
    uint64_t deadline;
    bool told_of_stragglers;
    struct ct_process_filter choice;
    struct ct_socket_dirs venues;
    struct ct_subscriptions fleet;
    struct ct_capture_file *whole; /* NULL if each member has its own */
    struct ct_split split;
};

static int admit(void *context, struct ct_subscription *member, struct ct_error *error)
{
    struct capture *capture = context;
    struct ct_capture_file *own = NULL;
    int code = capture->whole ? 0 : ct_split_open(&capture->split, &member->contact, &own, error);

    if (code)
        return code;
    member->data = own;
    if ((member->sink = ct_capture_file_add(own ? own : capture->whole)))
        return 0;
    ct_capture_file_free(own);
    return CT_FAIL_MEMORY(error);
}

static int part(void *context, struct ct_subscription *member, struct ct_error *error)
{
    int code = member->data && member->has_begun ? ct_capture_file_finish(member->data, error) : 0;

    (void)context;
    ct_capture_file_free(member->data);
    return code;
}

static int take_round(struct capture *capture, const struct ct_poll_set *interest,
                      struct ct_error *error)
{
    int code = ct_subscriptions_poll(&capture->fleet, interest, error);
    uint64_t overdue = ct_subscriptions_overdue(&capture->fleet);

    if (code == 0 && capture->whole)
        return ct_capture_file_advance(capture->whole, overdue, error);
    for (struct ct_subscription *each = capture->fleet.members; each && code == 0;
         each = each->next) {
        if (each->data)
            code = ct_capture_file_advance(each->data, overdue, error);
        if (each->data && ct_capture_file_is_full(each->data))
            ct_subscription_end(each);
    }
    return code;
}

static bool is_program_over(struct capture *capture)
{
    struct ct_launch *launch = &capture->launch;

    ct_launch_check(launch);

    uint64_t now = ct_now();
    bool long_gone = launch->ended_at && now - launch->ended_at >= STRAGGLERS;

    if (launch->signalled_at && now - launch->signalled_at >= WIND_DOWN)
        return true;
    if (!capture->fleet.members)
        return launch->ended_at && (long_gone || !launch->has_descendants);
    if (long_gone && !capture->told_of_stragglers)
        ct_cli_note("%s has ended, but not all that it started; Ctrl-C stops", *capture->program);
    capture->told_of_stragglers = long_gone;
    return false;
}

static bool is_over(struct capture *capture)
{
    if (ct_now() >= capture->deadline ||
        (capture->whole && ct_capture_file_is_full(capture->whole)))
        return true;
    if (capture->program)
        return is_program_over(capture);
    return ct_interrupted() ||
           (!capture->fleet.admitted && ct_process_filter_has_ended(&capture->choice));
}

static int record(struct capture *capture, struct ct_error *error)
{
    struct ct_poll_set interest = {.fds = {{capture->stop_bell, POLLIN, 0}}, .count = 1};
    struct ct_status_lines board = {.verbose = verbose};
    uint64_t now = ct_now();
    int code;

    interest.deadline = capture->deadline = now + CT_MIN(duration, CT_NEVER - now);
    do {
        ct_status_lines_show(&board, &capture->fleet);
        code = take_round(capture, &interest, error);
    } while (code == 0 && !is_over(capture));
    ct_status_lines_hide(&board);
    ct_subscriptions_end_all(&capture->fleet);
    while (code == 0 && capture->fleet.admitted)
        code = take_round(capture, &(struct ct_poll_set){.deadline = CT_NEVER}, error);
    return code;
}

static int gather(struct capture *capture, struct ct_error *error)
{
    struct ct_subscription_handlers host = {admit, part, capture, verbose};
    struct ct_error later;
    int code =
        ct_subscriptions_open(&capture->fleet, &capture->venues, &capture->choice, host, error);

    if (code == 0 && capture->program)
        code = ct_launch_start(&capture->launch, capture->program,
                               strcmp(destination.path, "-") == 0, error);
    else if (code == 0)
        ct_cli_note("recording; Ctrl-C stops");
    if (code == 0)
        code = record(capture, error);

    int closed = ct_subscriptions_close(&capture->fleet, code ? &later : error);

    if (code && capture->whole && capture->fleet.served)
        ct_capture_file_finish(capture->whole, &later);
    if (code || closed)
        return code ? code : closed;
    if (!ct_process_filter_report_unmatched(&capture->choice, true) && !capture->fleet.served)
        ct_cli_warn("no traced process was recorded");
    return capture->whole ? ct_capture_file_finish(capture->whole, error) : 0;
}

static int open_outputs(struct capture *capture, struct ct_error *error)
{
    struct ct_process self;

    if (wants_split)
        return ct_split_init(&capture->split, &destination, max_size, error);
    ct_process_describe(&self);
    return ct_capture_file_open(&capture->whole, &destination, max_size, &self, error);
}

static int open_venues(struct capture *capture, struct ct_error *error)
{
    if (capture->program) {
        int code = ct_launch_prepare(&capture->launch, &capture->venues, error);

        capture->stop_bell = capture->launch.signals;
        return code;
    }
    if ((capture->stop_bell = ct_interrupt_catch()) < 0)
        return CT_FAIL_ERRNO(error, "cannot watch for signals");
    return ct_socket_dirs_open(&capture->venues, true, error);
}

static int run(const struct ct_arguments *operands)
{
    struct ct_arguments processes = {operands->items, operands->count - ct_operands_after_dashes()};
    struct capture capture = {.launch.signals = -1};
    struct ct_error error;

    if (ct_operands_after_dashes())
        capture.program = operands->items + processes.count;
    if (max_size < SIZE_MIN)
        return ct_cli_usage("--max-size must be at least 16K");
    if (duration == 0)
        return ct_cli_usage("--seconds must be more than 0");
    for (size_t i = 0; i < processes.count; i++)
        if (strchr(processes.items[i], '/'))
            return ct_cli_usage("to run %s, put -- before it", processes.items[i]);

    int code = ct_process_filter_read(&capture.choice, &chosen, &processes, &error);

    if (code == 0)
        code = open_outputs(&capture, &error);
    if (code == 0)
        code = ct_process_filter_check_alive(&capture.choice, &error);
    if (code == 0)
        code = open_venues(&capture, &error);
    if (code == 0)
        code = gather(&capture, &error);

    int status = ct_cli_status(code, &error);

    ct_capture_file_free(capture.whole);
    ct_split_free(&capture.split);
    ct_socket_dirs_close(&capture.venues);
    ct_process_filter_free(&capture.choice);
    ct_launch_close(&capture.launch);
    return capture.launch.status ? capture.launch.status : status;
}

CT_SUBCOMMAND(
        .name = "capture", .summary = "record running processes onto one timeline",
        .usage = "[OPTION]... -o FILE [PROCESS]...\n[OPTION]... -o FILE -- PROGRAM [ARGUMENT]...",
        .description =
            "Records this user's traced processes into one file: those that run now, and those "
            "that start later from their first event. They need no settings, and write no file "
            "of their own for it. Ctrl-C completes the file. With --name, --pid or PROCESS, it "
            "records only those that match one of them; given ids alone, it ends when they "
            "have. " CT_PROCESS_HELP "\n\n"
            "With PROGRAM, it runs that, and records it and its descendants and nothing else. It "
            "ends when they have, and exits with PROGRAM's status. Signals are passed on. A limit "
            "of time or size ends the recording, but not the program.",
        .examples = "cactus-trace capture -o all.pftrace\n"
                    "cactus-trace capture -o arm.json -s 10 --name 'arm_*'\n"
                    "cactus-trace capture -o run.ctrace -- ./launch-robot.sh --fast",
        .options =
            CT_OPTIONS(CT_OUTPUT_OPTIONS(destination), CT_PROCESS_FILTER_OPTIONS(chosen),
                       {.name = "seconds",
                        .letter = 's',
                        .kind = CT_OPTION_SECONDS,
                        .target = &duration,
                        .value = "SECONDS",
                        .help = "stop after this time: 10, 0.5 or 2min"},
                       {.name = "max-size",
                        .kind = CT_OPTION_SIZE,
                        .target = &max_size,
                        .value = "SIZE",
                        .help = "end a file when it comes to SIZE, such as 500M"},
                       {.name = "split",
                        .target = &wants_split,
                        .help = "write a file for each process: for all.json, all.NAME-PID.json"},
                       CT_VERBOSE_OPTION(verbose)),
        .max_operands = CT_ANY_NUMBER, .run = run);
