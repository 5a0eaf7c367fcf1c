/* Runs the command, writes small traces, and lists a trace's events as text to compare. */
#pragma once

#include "input/input.h"
#include "stream/kinds.h"
#include "stream/stream_builder.h"
#include "support/streams/generate.h"
#include "support/test.h"

#define ct_run_command(...) ct_run(.argv = CT_LIST(ct_test_built("bin/cactus-trace"), __VA_ARGS__))

/* Runs the command, and checks its exit status and a part of what it says on stderr. */
#define ct_assert_command(status, message, ...)                                                    \
    do {                                                                                           \
        const struct ct_child *child_ = ct_run_command(__VA_ARGS__);                               \
        ct_assert_status(child_, status);                                                          \
        ct_assert_contains(child_->err, message);                                                  \
    } while (0)

/*
 * For each output format: runs `convert` or `merge` on `input` while close() fails, and checks that
 * it fails, names the file and the cause, and neither leaves a file nor replaces one.
 */
void ct_assert_close_failure_is_reported(const char *subcommand, const char *input);

/* Writes a file in the test's directory, with " for each '. */
void ct_write_json(const char *name, const char *text);

/* Each reads all events, and checks the stream's rules. `interval` may be NULL. */
const struct ct_recorded_window *ct_window_of_input(struct ct_input *input);
const struct ct_recorded_window *ct_window_of_file(const char *name,
                                                   const struct ct_interval *interval);

/*
 * A line for each event, such as "1500 7/8 begin tick cut": time, pid/tid, kind, name and value.
 * The tracks come one after another, by pid and tid, so their order in the stream does not matter.
 */
const char *ct_list_events(const struct ct_recorded_window *window);
const char *ct_list_file_events(const char *name);

/* Fails at the first line that differs. */
void ct_assert_same_lines(const char *actual, const char *expected);

/* A trace of one process, written event by event. Track 0 is a thread whose tid is the pid. */
struct ct_test_trace {
    struct ct_window window;
    struct ct_recording *recording;
    struct ct_stream_builder stream;
};

struct ct_test_trace *ct_test_trace_new(uint64_t time, struct ct_process process);
void ct_test_trace_put(struct ct_test_trace *trace, uint32_t track, enum ct_kind kind,
                       uint64_t time, const char *name, uint64_t id);

/* Ends the window, and saves it as .ctrace unless `name` is NULL. */
const struct ct_recorded_window *ct_test_trace_finish(struct ct_test_trace *trace, uint64_t time,
                                                      const char *name);
