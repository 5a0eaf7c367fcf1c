/* `cactus-trace start`: switches tracing on in running processes. */
#include "cli/subcommand.h"
#include "live/control_command.h"

static int start(const struct ct_arguments *operands, struct ct_error *error)
{
    return ct_control_command_run(operands, CT_IPC_START, "", error);
}

CT_SUBCOMMAND(.name = "start", .summary = "switch tracing on in running processes",
              .usage = CT_CONTROL_USAGE,
              .description = "Has each process begin a trace in its own outputs, which "
                             "CACTUS_TRACE_OUTPUT named when it started. " CT_PROCESS_HELP,
              .examples = "cactus-trace start controller\ncactus-trace start --all",
              .options = CT_OPTIONS(CT_CONTROL_OPTIONS), .max_operands = CT_ANY_NUMBER,
              .suggest = ct_process_list_suggest, .run = start);
