#include "live/control_command.h"

#include <string.h>

#include "cli/status.h"
#include "table/cell.h"

/* It is long because a process replies to `stop` only once its files are complete. */
#define REPLY_TIMEOUT (60 * CT_SECOND)

struct ct_process_filter_options ct_control_options;

/* Returns whether the request succeeded. */
static bool print_reply(const struct ct_connection *connection, enum ct_ipc_command command)
{
    const struct ct_ipc_reply *reply = &connection->reply;
    struct ct_sentence line =
        ct_sentence_of("%s: %s", connection->label,
                       command == CT_IPC_SET_CATEGORIES ? reply->categories : reply->text);

    if (reply->head.code == 0 && command == CT_IPC_SET_CATEGORIES && *reply->text)
        ct_cli_warn("%s: %s", connection->label, reply->text);
    if (reply->head.code == 0)
        ct_print_line(stdout, "", &line);
    else if (*reply->text)
        ct_cli_fail("%s: %s", connection->label, reply->text);
    else if (reply->head.code == -ESRCH)
        ct_cli_fail("%s ended before it answered", connection->label);
    else
        ct_cli_fail("%s does not answer; is it stopped, or in a debugger?", connection->label);
    return reply->head.code == 0;
}

static int send_to_all(struct ct_process_list *list, enum ct_ipc_command command, const char *text)
{
    bool failed = ct_process_filter_report_unmatched(&list->filter, false);

    if (list->count == 0)
        return failed ? CT_EXIT_FAILED : ct_cli_fail("found no traced process");
    for (size_t i = 0; text && i < list->count; i++)
        if (list->connections[i].has_replied)
            ct_connection_send(&list->connections[i], command, text);
    if (text)
        ct_process_list_await_replies(list, REPLY_TIMEOUT);
    for (size_t i = 0; i < list->count; i++)
        failed |= !print_reply(&list->connections[i], command);
    return failed ? CT_EXIT_FAILED : CT_EXIT_OK;
}

int ct_control_command_run(const struct ct_arguments *operands, enum ct_ipc_command command,
                           const char *text, struct ct_error *error)
{
    struct ct_process_list list;

    if (!ct_process_filter_options_given(&ct_control_options) && !operands->count)
        return ct_cli_usage("no process given; give an id, a name or --all");
    if (text && strlen(text) >= CT_IPC_TEXT_MAX)
        return ct_cli_usage("'%.20s...' is too long; the most is %d bytes", text,
                            CT_IPC_TEXT_MAX - 1);

    int code = ct_process_list_collect(&list, &ct_control_options, operands, error);
    if (code == 0)
        code = send_to_all(&list, command, text);
    ct_process_list_free(&list);
    return code;
}
