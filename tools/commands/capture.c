/* `cactus-trace capture`: records running processes, or a program that it starts, into a file. */
#include <string.h>

#include "base/time.h"
#include "cli/status.h"
#include "cli/subcommand.h"
#include "live/capture.h"
#include "live/status_lines.h"

#define SMALLEST_MAX_SIZE (16 * CT_KIB)

static struct ct_capture_options options = {.duration = CT_NEVER, .max_size = UINT64_MAX};

static int run(const struct ct_arguments *operands, struct ct_error *error)
{
    struct ct_arguments processes = {operands->items,
                                     .count = operands->count - operands->after_dashes};

    (void)error;
    if (options.max_size < SMALLEST_MAX_SIZE)
        return ct_cli_usage("--max-size must be at least 16K");
    if (options.duration == 0)
        return ct_cli_usage("--seconds must be more than 0");
    for (size_t i = 0; i < processes.count; i++)
        if (strchr(processes.items[i], '/'))
            return ct_cli_usage("to run %s, put -- before it", processes.items[i]);
    return ct_capture(&options, &processes,
                      operands->after_dashes ? operands->items + processes.count : NULL)
        .status;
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
            "of time or size ends the recording, but not the program. If one of them is killed, "
            "its last events are recovered from its black box.",
        .examples = "cactus-trace capture -o all.pftrace\n"
                    "cactus-trace capture -o arm.json -s 10 --name 'arm_*'\n"
                    "cactus-trace capture -o run.ctrace -- ./launch-robot.sh --fast",
        .options =
            CT_OPTIONS(CT_OUTPUT_OPTIONS(options.output), CT_PROCESS_FILTER_OPTIONS(options.filter),
                       {"seconds", 's', CT_OPTION_SECONDS, &options.duration, "SECONDS",
                        .help = "stop after this time: 10, 0.5 or 2min"},
                       {"max-size", 0, CT_OPTION_SIZE, &options.max_size, "SIZE",
                        .help = "end a file when it comes to SIZE, such as 500M"},
                       {"split", .target = &options.split,
                        .help = "write a file for each process: for all.json, all.NAME-PID.json"},
                       CT_VERBOSE_OPTION(options.verbose)),
        .max_operands = CT_ANY_NUMBER, .run = run);
