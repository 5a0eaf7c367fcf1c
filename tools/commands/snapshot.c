/* `cactus-trace snapshot`: triggers the flight recorders of running processes. */
#include "cli/subcommand.h"
#include "live/control_command.h"

static const char *reason = "command";

static int snapshot(const struct ct_arguments *operands, struct ct_error *error)
{
    return ct_control_command_run(operands, CT_IPC_SNAPSHOT, reason, error);
}

CT_SUBCOMMAND(.name = "snapshot", .summary = "have flight recorders write out the recent past",
              .usage = CT_CONTROL_USAGE,
              .description =
                  "Triggers each process's flight recorder, whose file is complete "
                  "CACTUS_TRACE_FLIGHT_AFTER later. In a process that records without one, it only "
                  "marks the moment. " CT_PROCESS_HELP,
              .examples = "cactus-trace snapshot --all --reason 'arm jerked'",
              .options = CT_OPTIONS(CT_CONTROL_OPTIONS,
                                    {"reason", 0, CT_OPTION_TEXT, &reason, "TEXT",
                                     .help = "what the mark in the trace says"}),
              .max_operands = CT_ANY_NUMBER, .suggest = ct_process_list_suggest, .run = snapshot);
