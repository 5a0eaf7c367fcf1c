#include "cli/status.h"
#include "live/process_list.h"

static struct ct_process_filter_options filter_options;

static int categories(const struct ct_arguments *operands)
{
    bool by_option = filter_options.all || filter_options.names.count || filter_options.pids.count;
    size_t processes = by_option ? 0 : CT_MIN(operands->count, 1);
    const char *list = operands->items[processes];

    if (operands->count > processes + 1)
        return ct_cli_usage("give one list, with commas between the categories");
    if (processes && operands->items[0][0] == '-')
        return ct_cli_usage("'%s' is no option, and the process comes before the list",
                            operands->items[0]);
    return ct_control_command_run(
        &(struct ct_control_command){.options = &filter_options,
                                     .operands = {operands->items, processes},
                                     .command = list ? CT_SET_CATEGORIES : 0,
                                     .text = list,
                                     .prints_categories = true});
}

CT_SUBCOMMAND(.name = "categories", .summary = "show or change which categories processes record",
              .usage = "[OPTION]... PROCESS [LIST]\n[OPTION]... --all [LIST]",
              .description =
                  "Prints which categories each process records, after changing that to LIST if "
                  "one is given. LIST is as for CACTUS_TRACE_CATEGORIES: control,io records only "
                  "those two, -noisy all but that one, and all everything. " CT_PROCESS_HELP,
              .examples = "cactus-trace categories controller control,io\n"
                          "cactus-trace categories --all -noisy",
              .options = CT_OPTIONS(CT_ALL_OPTION(filter_options),
                                    CT_PROCESS_FILTER_OPTIONS(filter_options)),
              .max_operands = 2, .dashed_operands = true, .suggest = ct_process_list_suggest,
              .run = categories);
