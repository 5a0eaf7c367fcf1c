#include "cli/status.h"
#include "live/process_list.h"
#include "table/table.h"

static struct ct_process_filter_options chosen;
static struct ct_style_options styles;

static const char *state_of(const struct ct_connection *contact)
{
    const struct ct_ipc_reply *answer = &contact->answer;

    if (!contact->greeted)
        return "unresponsive";
    if (answer->flags & CT_IS_ON)
        return answer->flags & CT_HAS_FLIGHT_RECORDER ? "flight" : "on";
    return answer->subscribers ? "captured" : "off";
}

static void put_process(struct ct_table *grid, const struct ct_connection *contact)
{
    const struct ct_ipc_reply *answer = &contact->answer;
    bool known = contact->greeted;

    ct_table_put(grid, "pid", "pid", CT_SIGNED(contact->pid));
    ct_table_put(grid, "name", "name", ct_text_cell(answer->process.name));
    ct_table_put(grid, "state", "state", ct_text_cell(state_of(contact)));
    ct_table_put(grid, "threads", "threads", ct_cell_if(known, CT_WHOLE(COUNT, answer->threads)));
    ct_table_put(grid, "events", "events", ct_cell_if(known, CT_WHOLE(COUNT, answer->events)));
    ct_table_put(grid, "dropped", "dropped", ct_cell_if(known, CT_WHOLE(COUNT, answer->dropped)));
    ct_table_put(grid, "subscribers", NULL,
                 ct_cell_if(known, CT_WHOLE(COUNT, answer->subscribers)));
    ct_table_put(grid, "categories", NULL, ct_cell_if(known, ct_text_cell(answer->categories)));
}

static int print(const struct ct_process_list *roll, enum ct_style style, struct ct_error *error)
{
    struct ct_table grid = {.out = stdout, .style = style};

    put_process(&grid, &(struct ct_connection){0});
    ct_table_drop_row(&grid);
    for (size_t i = 0; i < roll->count; i++) {
        put_process(&grid, &roll->contacts[i]);
        ct_table_end_row(&grid);
    }

    int code = ct_table_finish(&grid, error);

    fputs(style == CT_STYLE_JSON ? "\n" : "", stdout);
    return code;
}

static int list(const struct ct_arguments *operands)
{
    struct ct_process_list roll = {0};
    enum ct_style style;
    struct ct_error error;
    int code = ct_style_choose(&styles, &style, &error);

    if (code == 0)
        code = ct_process_list_collect(&roll, &chosen, operands, &error);
    if (code == 0)
        code = print(&roll, style, &error);

    bool missing = code == 0 && ct_process_filter_report_unmatched(&roll.choice, false);

    ct_process_list_free(&roll);
    return missing ? CT_EXIT_FAILED : ct_cli_status(code, &error);
}

CT_SUBCOMMAND(.name = "list", .summary = "show the traced processes that are running",
              .usage = "[OPTION]... [PROCESS]...",
              .description =
                  "Shows this user's processes that have called cactus_trace_init, or only those "
                  "given. " CT_PROCESS_HELP "\n\n"
                  "The state is on or off; flight if a flight recorder is on; captured if it "
                  "records only for capture or serve; or unresponsive, as under a debugger. Events "
                  "and drops count from the process's start, a span as one event.",
              .examples = "cactus-trace list\ncactus-trace list --json 'arm_*'",
              .options = CT_OPTIONS(CT_PROCESS_FILTER_OPTIONS(chosen),
                                    {.name = "csv", .target = &styles.csv, .help = "print CSV"},
                                    {.name = "json", .target = &styles.json, .help = "print JSON"}),
              .max_operands = CT_ANY_NUMBER, .suggest = ct_process_list_suggest, .run = list);
