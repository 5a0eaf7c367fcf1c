/* `cactus-trace categories`: shows or changes the categories that running processes record. */
#include "cli/status.h"
#include "cli/subcommand.h"
#include "live/control_command.h"

static int categories(const struct ct_arguments *operands, struct ct_error *error)
{
    /* The first operand is the process, unless an option has chosen some. */
    bool by_option = ct_process_filter_options_given(&ct_control_options);
    struct ct_arguments processes = {operands->items, .count = !by_option && operands->count};

    if (operands->count > processes.count + 1)
        return ct_cli_usage("give one list, with commas between the categories");
    if (processes.count && operands->items[0][0] == '-')
        return ct_cli_usage("'%s' is no option, and the process comes before the list",
                            operands->items[0]);
    return ct_control_command_run(&processes, CT_IPC_SET_CATEGORIES,
                                  operands->items[processes.count], error);
}

CT_SUBCOMMAND(.name = "categories", .summary = "show or change which categories processes record",
              .usage = "[OPTION]... PROCESS [LIST]\n[OPTION]... --all [LIST]",
              .description =
                  "Prints which categories each process records, after changing that to LIST if "
                  "one is given. LIST is as for CACTUS_TRACE_CATEGORIES: control,io records only "
                  "those two, -noisy all but that one, and all everything. " CT_PROCESS_HELP,
              .examples = "cactus-trace categories controller control,io\n"
                          "cactus-trace categories --all -noisy",
              .options = CT_OPTIONS(CT_CONTROL_OPTIONS), .max_operands = 2, .dashed_operands = true,
              .suggest = ct_process_list_suggest, .run = categories);
