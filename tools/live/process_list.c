#include "live/process_list.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "base/thread.h"
#include "cli/status.h"
#include "table/cell.h"

/* `stop` returns only once the files are complete. */
#define REQUEST_TIMEOUT (60 * CT_SECOND)
#define SUGGEST_TIMEOUT (200 * CT_MS)

static void connect_to_entry(const struct ct_socket_dir *dir, const struct ct_socket_entry *entry,
                             void *context)
{
    struct ct_process_list *list = context;

    if (entry->kind != CT_PROCESS_SOCKET)
        return;
    if (CT_RESERVE(list->connections, list->capacity, list->count + 1))
        list->count += ct_connection_open(&list->connections[list->count], dir, entry);
    else
        list->out_of_memory = true;
}

/* Waits for an answer from each that is connected. One that gives none gets a failure for it. */
static int await_replies(struct ct_process_list *list, uint64_t timeout, struct ct_error *error)
{
    struct pollfd *fds = ct_alloc((list->count + 1) * sizeof *fds);
    uint64_t deadline = ct_now() + timeout;
    size_t awaited = 0;

    if (!fds)
        return CT_FAIL_MEMORY(error);
    for (size_t i = 0; i < list->count; i++) {
        fds[i] = (struct pollfd){.fd = list->connections[i].fd, .events = POLLIN};
        list->connections[i].reply.head.code = -ETIMEDOUT;
        awaited += fds[i].fd >= 0;
    }
    while (awaited && ct_idle(fds, list->count, deadline, NULL) > 0) {
        for (size_t i = 0; i < list->count; i++) {
            int result = fds[i].revents ? ct_connection_receive(&list->connections[i]) : 0;

            if (result < 0)
                list->connections[i].reply.head.code = -ESRCH;
            if (result) {
                fds[i].fd = -1;
                awaited--;
            }
        }
    }
    ct_free(fds);
    return 0;
}

static int compare_pids(const void *a, const void *b)
{
    pid_t first = ((const struct ct_connection *)a)->pid,
          second = ((const struct ct_connection *)b)->pid;

    return (first > second) - (first < second);
}

static void keep_matching(struct ct_process_list *list)
{
    size_t kept = 0;

    for (size_t i = 0; i < list->count; i++) {
        struct ct_connection *connection = &list->connections[i];
        bool matches = connection->reply.head.code != -ESRCH &&
                       ct_process_filter_matches(&list->filter, connection);

        if (!matches || !connection->has_replied)
            ct_fd_close(&connection->fd);
        if (matches)
            memmove(&list->connections[kept++], connection, sizeof *connection);
    }
    list->count = kept;
    if (kept)
        qsort(list->connections, kept, sizeof *list->connections, compare_pids);
}

static int collect(struct ct_process_list *list, uint64_t timeout, struct ct_error *error)
{
    struct ct_socket_dirs dirs;
    int code = ct_socket_dirs_open(&dirs, false, error);

    for (size_t i = 0; i < dirs.count; i++)
        ct_socket_dir_for_each(&dirs.items[i], connect_to_entry, list);
    ct_socket_dirs_close(&dirs);
    if (code == 0)
        code = list->out_of_memory ? CT_FAIL_MEMORY(error) : await_replies(list, timeout, error);
    keep_matching(list);
    return code;
}

int ct_process_list_collect(struct ct_process_list *list,
                            const struct ct_process_filter_options *options,
                            const struct ct_arguments *operands, struct ct_error *error)
{
    *list = (struct ct_process_list){0};

    int code = ct_process_filter_read(&list->filter, options, operands, error);

    return code ? code : collect(list, CT_HELLO_TIMEOUT, error);
}

void ct_process_list_free(struct ct_process_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        ct_fd_close(&list->connections[i].fd);
    ct_free(list->connections);
    ct_process_filter_free(&list->filter);
}

void ct_process_list_suggest(void)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    struct ct_process_list list = {0};
    struct ct_error ignored;

    collect(&list, SUGGEST_TIMEOUT, &ignored);
    for (size_t i = 0; i < list.count; i++) {
        const char *name = list.connections[i].reply.process.name;

        printf("%d\n", list.connections[i].pid);
        if (*name && !name[strspn(name, plain)]) /* the shell would expand the rest */
            puts(name);
    }
    ct_process_list_free(&list);
}

static bool print_reply(const struct ct_control_command *request,
                        const struct ct_connection *connection)
{
    const struct ct_ipc_reply *reply = &connection->reply;
    struct ct_process_label label = ct_connection_label(connection);
    struct ct_sentence line = {0};

    if (reply->head.code == 0) {
        ct_sentence_add(&line, "%s: %s", label.text,
                        request->prints_categories ? reply->categories : reply->text);
        ct_print_line(stdout, "", &line);
    } else if (*reply->text) {
        ct_cli_fail("%s: %s", label.text, reply->text);
    } else if (reply->head.code == -ESRCH) {
        ct_cli_fail("%s ended before it answered", label.text);
    } else {
        ct_cli_fail("%s does not answer; is it stopped, or in a debugger?", label.text);
    }
    return reply->head.code == 0;
}

static int send_request(const struct ct_control_command *request, struct ct_process_list *list)
{
    bool failed = ct_process_filter_report_unmatched(&list->filter, false);
    struct ct_error error;

    if (list->count == 0)
        return failed ? CT_EXIT_FAILED : ct_cli_fail("found no traced process");
    for (size_t i = 0; request->command && i < list->count; i++)
        if (list->connections[i].has_replied)
            ct_connection_send(&list->connections[i], request->command,
                               request->text ? request->text : "");
    if (request->command && await_replies(list, REQUEST_TIMEOUT, &error))
        return ct_cli_fail("%s", error.text);
    for (size_t i = 0; i < list->count; i++)
        failed |= !print_reply(request, &list->connections[i]);
    return failed ? CT_EXIT_FAILED : CT_EXIT_OK;
}

int ct_control_command_run(const struct ct_control_command *request)
{
    const struct ct_process_filter_options *options = request->options;
    struct ct_error error;
    struct ct_process_list list;

    if (!options->all && !options->names.count && !options->pids.count && !request->operands.count)
        return ct_cli_usage("no process given; give an id, a name or --all");
    if (request->text && strlen(request->text) >= CT_IPC_TEXT_MAX)
        return ct_cli_usage("'%.20s...' is too long; the most is %d bytes", request->text,
                            CT_IPC_TEXT_MAX - 1);

    int code = ct_process_list_collect(&list, options, &request->operands, &error);
    int status = code ? ct_cli_status(code, &error) : send_request(request, &list);

    ct_process_list_free(&list);
    return status;
}
