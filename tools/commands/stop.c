/* `cactus-trace stop`: switches tracing off in running processes. */
#include "cli/subcommand.h"
#include "live/control_command.h"

static int stop(const struct ct_arguments *operands, struct ct_error *error)
{
    return ct_control_command_run(operands, CT_IPC_STOP, "", error);
}

CT_SUBCOMMAND(.name = "stop", .summary = "switch tracing off in running processes",
              .usage = CT_CONTROL_USAGE,
              .description =
                  "Has each process end the trace in its own outputs. It returns once the files "
                  "are complete, and names them. A capture goes on regardless. " CT_PROCESS_HELP,
              .examples = "cactus-trace stop 1234", .options = CT_OPTIONS(CT_CONTROL_OPTIONS),
              .max_operands = CT_ANY_NUMBER, .suggest = ct_process_list_suggest, .run = stop);
