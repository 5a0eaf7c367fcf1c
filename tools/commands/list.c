/* `cactus-trace list`: prints a table of the traced processes that are running. */
#include "cli/status.h"
#include "cli/subcommand.h"
#include "live/process_list.h"
#include "table/table.h"

static struct ct_process_filter_options filter_options;
static struct ct_style_options styles;

static const char *state_of(const struct ct_connection *connection)
{
    const struct ct_ipc_reply *reply = &connection->reply;

    if (!connection->has_replied)
        return "unresponsive";
    if (reply->flags & CT_IPC_OUTPUT_HAS_FAILED)
        return "failed";
    if (reply->flags & CT_IPC_TRACING_IS_ON)
        return reply->flags & CT_IPC_HAS_FLIGHT_RECORDER ? "flight" : "on";
    if (reply->subscribers)
        return "captured";
    return reply->flags & CT_IPC_HAS_BLACK_BOX ? "black-box" : "off";
}

static void put_process(struct ct_table *table, const struct ct_connection *connection)
{
    const struct ct_ipc_reply *reply = &connection->reply;
    bool known = connection->has_replied;

    ct_table_put(table, "pid", "pid", CT_INT_CELL(connection->pid));
    ct_table_put(table, "name", "name", ct_text_cell(reply->process.name));
    ct_table_put(table, "state", "state", ct_text_cell(state_of(connection)));
    ct_table_put(table, "threads", "threads",
                 ct_cell_if(known, CT_UINT_CELL(COUNT, reply->threads)));
    ct_table_put(table, "events", "events", ct_cell_if(known, CT_UINT_CELL(COUNT, reply->events)));
    ct_table_put(table, "dropped", "dropped",
                 ct_cell_if(known, CT_UINT_CELL(COUNT, reply->dropped)));
    ct_table_put(table, "subscribers", NULL,
                 ct_cell_if(known, CT_UINT_CELL(COUNT, reply->subscribers)));
    ct_table_put(table, "categories", NULL, ct_cell_if(known, ct_text_cell(reply->categories)));
}

static void print(const struct ct_process_list *list, enum ct_style style)
{
    struct ct_table table = {.out = stdout, .style = style};

    /* A dummy row defines the columns, so that an empty table still has its heading. */
    put_process(&table, &(struct ct_connection){0});
    ct_table_drop_row(&table);
    for (size_t i = 0; i < list->count; i++) {
        put_process(&table, &list->connections[i]);
        ct_table_end_row(&table);
    }

    ct_table_finish(&table);
}

static int run(const struct ct_arguments *operands, struct ct_error *error)
{
    struct ct_process_list list = {0};
    enum ct_style style;
    int code = ct_style_choose(&styles, &style, error);

    if (code == 0)
        code = ct_process_list_collect(&list, &filter_options, operands, error);
    if (code == 0)
        print(&list, style);

    bool unmatched = code == 0 && ct_process_filter_report_unmatched(&list.filter, false);

    ct_process_list_free(&list);
    return unmatched ? CT_EXIT_FAILED : code;
}

CT_SUBCOMMAND(.name = "list", .summary = "show the traced processes that are running",
              .usage = "[OPTION]... [PROCESS]...",
              .description =
                  "Shows this user's processes that have called cactus_trace_init, or only those "
                  "given. " CT_PROCESS_HELP "\n\n"
                  "The state is on or off; flight if a flight recorder is on; captured if it "
                  "records only for capture or serve; black-box if only for that; failed if an "
                  "output has stopped; or unresponsive, as under a debugger. Events "
                  "and drops count from the process's start, a span as one event.",
              .examples = "cactus-trace list\ncactus-trace list --json 'arm_*'",
              .options = CT_OPTIONS(CT_PROCESS_FILTER_OPTIONS(filter_options),
                                    {"csv", .target = &styles.csv, .help = "print CSV"},
                                    {"json", .target = &styles.json, .help = "print JSON"}),
              .max_operands = CT_ANY_NUMBER, .suggest = ct_process_list_suggest, .run = run);
