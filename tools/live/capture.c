#include "live/capture.h"

#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "cli/interrupt.h"
#include "cli/status.h"
#include "live/launch.h"
#include "live/split.h"
#include "live/status_lines.h"
#include "stream/process.h"

/* How long the program is still recorded after a signal was forwarded to it. */
#define SIGNAL_GRACE (2 * CT_SECOND)

/* After the program has ended, how long its orphans may take to call cactus_trace_init(). */
#define ORPHAN_GRACE (2 * CT_SECOND)

struct capture {
    const struct ct_capture_options *options;
    char **program; /* the words after "--", or NULL */
    struct ct_launch launch;
    int signal_fd; /* readable after a signal */
    uint64_t deadline;
    bool noted_orphans;
    struct ct_process_filter filter;
    struct ct_socket_dirs dirs;
    struct ct_subscription_set set;
    struct ct_capture_file *merged; /* NULL with --split: each subscription's `data` is its file */
    struct ct_split split;
    struct ct_buffer recovered_boxes; /* their paths, each with its NUL */
};

static int on_add(void *context, struct ct_subscription *subscription, struct ct_error *error)
{
    struct capture *capture = context;
    struct ct_capture_file *file = capture->merged;

    if (!file) {
        int code = ct_split_open(&capture->split, &subscription->connection, &file, error);

        if (code)
            return code;
        subscription->data = file;
    }
    if ((subscription->sink = ct_merger_add_live(file->merger, subscription->clock_shift)))
        return 0;
    ct_capture_file_free(subscription->data);
    return CT_FAIL_MEMORY(error);
}

static int on_remove(void *context, struct ct_subscription *subscription, struct ct_error *error)
{
    struct capture *capture = context;
    struct ct_capture_file *file = subscription->data;
    int code = file && subscription->has_begun ? ct_capture_file_finish(file, error) : 0;

    /* Only a capture that ran the program has all that its black box held. */
    if (capture->program && *subscription->box_path && !(file && file->full))
        ct_buffer_add(&capture->recovered_boxes, subscription->box_path,
                      strlen(subscription->box_path) + 1);
    ct_capture_file_free(file);
    return code;
}

static int on_silence(void *context, const struct ct_process *process, struct ct_error *error)
{
    struct capture *capture = context;

    return capture->merged ? ct_capture_file_mark_silent(capture->merged, process, error) : 0;
}

static int poll_once(struct capture *capture, const struct ct_poll_set *poll_set,
                     struct ct_error *error)
{
    int code = ct_subscription_set_poll(&capture->set, poll_set, error);
    uint64_t overdue = ct_subscription_set_overdue(&capture->set);

    if (code == 0 && capture->merged)
        return ct_capture_file_advance(capture->merged, overdue, error);
    for (struct ct_subscription *each = capture->set.first; each && code == 0; each = each->next) {
        struct ct_capture_file *file = each->data;

        code = file ? ct_capture_file_advance(file, overdue, error) : 0;
        if (file && file->full)
            ct_subscription_end(each);
    }
    return code;
}

static bool is_program_over(struct capture *capture)
{
    struct ct_launch *launch = &capture->launch;

    ct_launch_check(launch);

    uint64_t now = ct_now();
    bool grace_over = launch->ended_at && now - launch->ended_at >= ORPHAN_GRACE;

    if (launch->signalled_at && now - launch->signalled_at >= SIGNAL_GRACE)
        return true;
    if (!capture->set.first)
        return launch->ended_at && (grace_over || !launch->has_descendants);
    if (grace_over && !capture->noted_orphans)
        ct_cli_note("%s has ended, but not all that it started; Ctrl-C stops", *capture->program);
    capture->noted_orphans = grace_over;
    return false;
}

static bool is_over(struct capture *capture)
{
    if (ct_now() >= capture->deadline || (capture->merged && capture->merged->full))
        return true;
    if (capture->program)
        return is_program_over(capture);
    return ct_interrupted() ||
           (!capture->set.sink_count && ct_process_filter_has_ended(&capture->filter));
}

/* Records until it is time to stop, and then until every process has sent what it still holds. */
static int record(struct capture *capture, struct ct_error *error)
{
    struct ct_poll_set poll_set = {.fds = {{capture->signal_fd, POLLIN, 0}}, .count = 1};
    struct ct_status_lines lines = {.verbose = capture->options->verbose};
    uint64_t now = ct_now();
    int code;

    poll_set.deadline = capture->deadline =
        now + CT_MIN(capture->options->duration, CT_NEVER - now);
    do {
        ct_status_lines_show(&lines, &capture->set);
        code = poll_once(capture, &poll_set, error);
    } while (code == 0 && !is_over(capture));
    ct_status_lines_hide(&lines);
    ct_subscription_set_end_all(&capture->set);
    while (code == 0 && capture->set.first)
        code = poll_once(capture, &(struct ct_poll_set){.deadline = CT_NEVER}, error);
    return code;
}

static int run_capture(struct capture *capture, struct ct_error *error)
{
    struct ct_subscription_handlers handlers = {on_add, on_remove, on_silence, capture,
                                                capture->options->verbose};
    int code =
        ct_subscription_set_open(&capture->set, &capture->dirs, &capture->filter, handlers, error);

    if (code == 0 && capture->program)
        code = ct_launch_start(&capture->launch, capture->program,
                               strcmp(capture->options->output.path, "-") == 0, error);
    else if (code == 0)
        ct_cli_note("recording; Ctrl-C stops");
    if (code == 0)
        code = record(capture, error);

    int close_code = ct_subscription_set_close(&capture->set, code ? CT_IGNORE_ERROR : error);

    /* Even after a failure, keep whatever was recorded. */
    if (code && capture->merged && capture->set.stream_count)
        ct_capture_file_finish(capture->merged, CT_IGNORE_ERROR);
    if (code || close_code)
        return code ? code : close_code;

    const bool has_unmatched = ct_process_filter_report_unmatched(&capture->filter, true);

    if (!capture->set.stream_count &&
        (capture->set.silent_count || ct_process_filter_has_pid(&capture->filter)))
        return CT_FAIL(error, ESRCH, "nothing was recorded, so no file is written");
    if (!capture->set.stream_count && !has_unmatched)
        ct_cli_warn("no traced process was recorded");
    return capture->merged ? ct_capture_file_finish(capture->merged, error) : 0;
}

static void remove_recovered_boxes(const struct ct_buffer *paths)
{
    for (size_t at = 0; at < paths->length; at += strlen(paths->data + at) + 1)
        unlink(paths->data + at);
}

static int open_outputs(struct capture *capture, struct ct_error *error)
{
    struct ct_process self;

    if (capture->options->split)
        return ct_split_check(&capture->split, error);
    ct_process_describe(&self);

    int code = ct_capture_file_open(&capture->merged, &capture->options->output,
                                    capture->options->max_size, &self, error);

    if (code == 0)
        capture->merged->is_temporary = capture->options->is_temporary;
    return code;
}

static int open_signals_and_dirs(struct capture *capture, struct ct_error *error)
{
    if (capture->program) {
        int code = ct_launch_prepare(&capture->launch, &capture->dirs, error);

        capture->signal_fd = capture->launch.signal_fd;
        return code;
    }

    int code = ct_interrupt_catch(&capture->signal_fd, error);

    return code ? code : ct_socket_dirs_open(&capture->dirs, true, error);
}

struct ct_capture_result ct_capture(const struct ct_capture_options *options,
                                    const struct ct_arguments *processes, char **program)
{
    struct capture capture = {options, program, .launch.signal_fd = -1,
                              .split = {options->output, options->max_size, {0}}};
    struct ct_error error;
    int code = ct_process_filter_read(&capture.filter, &options->filter, processes, &error);

    if (code == 0)
        code = open_outputs(&capture, &error);
    if (code == 0)
        code = ct_process_filter_check_alive(&capture.filter, &error);
    if (code == 0)
        code = open_signals_and_dirs(&capture, &error);
    if (code == 0)
        code = run_capture(&capture, &error);
    if (code == 0 && !(capture.merged && capture.merged->full))
        remove_recovered_boxes(&capture.recovered_boxes);

    int status = ct_cli_status(code, &error);

    ct_buffer_free(&capture.recovered_boxes);
    ct_capture_file_free(capture.merged);
    ct_hash_table_free(&capture.split.used_paths);
    ct_socket_dirs_close(&capture.dirs);
    ct_process_filter_free(&capture.filter);
    ct_launch_close(&capture.launch);
    return (struct ct_capture_result){capture.launch.status ? capture.launch.status : status,
                                      code == 0 && capture.set.stream_count > 0};
}
