/* `cactus-trace run`: traces any program, and says why it missed deadlines. */
#include <string.h>
#include <unistd.h>

#include "cli/status.h"
#include "cli/subcommand.h"
#include "formats/formats.h"
#include "input/input.h"
#include "input/temp_file.h"
#include "live/capture.h"
#include "live/preload.h"
#include "report/why.h"

static struct ct_output_options destination;
static const char *watch = "all";

static int explain(const char *path, struct ct_error *error)
{
    struct ct_findings *findings = ct_findings_new();
    struct ct_why why = {.findings = findings};
    int code = ct_why_read(&why, path, NULL, error);

    if (code == 0) {
        ct_symbols_warn_of_missing(findings->symbols);
        ct_why_print(stderr, &why, CT_WHY_TOP);
    }
    ct_slow_flows_free(&why.flows);
    ct_findings_free(findings);
    return code;
}

static int convert(const char *path, struct ct_output_file *output, struct ct_error *error)
{
    int code = ct_input_pump_file(path, NULL, output->sink, error);

    if (code == 0 && (code = ct_atomic_file_commit(&output->target, error)) == 0)
        ct_cli_note("wrote %s", destination.path);
    return code;
}

/* Also converts the trace to `output`, unless that is NULL. Returns the exit status. */
static int capture_and_explain(char **program, struct ct_capture_options options,
                               struct ct_output_file *output, struct ct_error *error)
{
    options.duration = CT_NEVER;
    options.max_size = UINT64_MAX;
    ct_preload_warn_if_impossible(*program);

    const struct ct_capture_result result =
        ct_capture(&options, &(struct ct_arguments){0}, program);
    int code = result.has_trace && output ? convert(options.output.path, output, error) : 0;
    int status = ct_cli_status(code, error);

    if (!result.has_trace && result.status == 0)
        ct_cli_note("run records a process that calls init, sleeps to an absolute time or has a "
                    "real-time thread");
    if (result.has_trace && (code = explain(options.output.path, error)) != 0)
        status = ct_cli_status(code, error);
    return result.status ? result.status : status;
}

/* The explanation reads the trace back, and only a .ctrace file keeps all of it. */
static bool is_ctrace_file(void)
{
    const struct ct_format *format = ct_format_of_path(ct_strview(destination.path));

    return format && strcmp(format->name, "ctrace") == 0;
}

static int run_by_way_of_temporary_file(char **program, struct ct_error *error)
{
    struct ct_output_file output = {.target.fd = -1};
    char directory[PATH_MAX], path[PATH_MAX + 16];
    int code = destination.path ? ct_output_file_open(&output, &destination, NULL, error) : 0;

    if (code == 0 && !ct_temp_directory_make(directory))
        code = ct_temp_file_fail("create", error);
    if (code == 0) {
        snprintf(path, sizeof path, "%s/run.ctrace", directory);
        code = capture_and_explain(
            program, (struct ct_capture_options){.output.path = path, .is_temporary = true},
            destination.path ? &output : NULL, error);
        unlink(path);
        rmdir(directory);
    }
    ct_output_file_close(&output);
    return code;
}

static int run(const struct ct_arguments *operands, struct ct_error *error)
{
    if (operands->after_dashes != operands->count)
        return ct_cli_usage("to run %s, put -- before it", operands->items[0]);
    if (!ct_watch_parse(ct_strview(watch), &(unsigned){0}))
        return ct_cli_usage("--watch is '%s', but takes " CT_WATCH_ACCEPTS, watch);
    if (destination.path && strcmp(destination.path, "-") == 0)
        return ct_cli_usage("standard output is the program's; give -o a file");

    int code = ct_preload_prepare(watch, error);

    if (code)
        return code;
    if (is_ctrace_file())
        return capture_and_explain(operands->items,
                                   (struct ct_capture_options){.output = destination}, NULL, error);
    return run_by_way_of_temporary_file(operands->items, error);
}

CT_SUBCOMMAND(
        .name = "run",
        .summary = "run a program, marked up or not, and say why it missed deadlines",
        .usage = "[OPTION]... -- PROGRAM [ARGUMENT]...",
        .description =
            "Runs PROGRAM as capture does, with the library and the watch library preloaded. "
            "When it has ended, this prints what why would, on standard error, and exits with "
            "its status.\n\n"
            "PROGRAM needs no marker and no rebuild. A thread that sleeps to an absolute time, "
            "with clock_nanosleep, sleep_until or a periodic timerfd, is taken for a loop: each "
            "wake-up is a release, and its deadline is the next one. A thread with deadlines of "
            "its own is left to those. Real-time threads are watched without registering. A "
            "program that is static, or has file capabilities, cannot be preloaded.",
        .examples = "cactus-trace run -- ./robot\n"
                    "cactus-trace run -o run.ctrace --watch sched,locks -- cyclictest -l 10000",
        .options =
            CT_OPTIONS({"output", 'o', CT_OPTION_PATH, &destination.path, "FILE",
                        .help = "keep the trace in FILE, in the format that its name ends with"},
                       CT_FORCE_OPTION(destination.force),
                       {"watch", 0, CT_OPTION_TEXT, &watch, "LIST",
                        .help = "the evidence to gather: all (the default), or some of sched, "
                                "locks, alloc, calls and stacks"}),
        .min_operands = 1, .max_operands = CT_ANY_NUMBER, .run = run);
