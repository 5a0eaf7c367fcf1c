#include "live/process_list.h"

static struct ct_process_filter_options filter_options;

static int stop(const struct ct_arguments *operands)
{
    return ct_control_command_run(
        &(struct ct_control_command){&filter_options, *operands, .command = CT_STOP});
}

CT_SUBCOMMAND(.name = "stop", .summary = "switch tracing off in running processes",
              .usage = CT_CONTROL_USAGE,
              .description =
                  "Has each process end the trace in its own outputs. It returns once the files "
                  "are complete, and names them. A capture goes on regardless. " CT_PROCESS_HELP,
              .examples = "cactus-trace stop 1234",
              .options = CT_OPTIONS(CT_ALL_OPTION(filter_options),
                                    CT_PROCESS_FILTER_OPTIONS(filter_options)),
              .max_operands = CT_ANY_NUMBER, .suggest = ct_process_list_suggest, .run = stop);
