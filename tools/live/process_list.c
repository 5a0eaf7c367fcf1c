#include "live/process_list.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "base/thread.h"
#include "cli/xalloc.h"
#include "live/socket_dirs.h"

#define SUGGEST_TIMEOUT (200 * CT_MS)

static void connect_to_entry(const struct ct_socket_dir *dir, const struct ct_socket_entry *entry,
                             void *context)
{
    struct ct_process_list *list = context;

    if (entry->kind != CT_PROCESS_SOCKET)
        return;
    CT_XRESERVE(list->connections, list->capacity, list->count + 1);
    list->count += ct_connection_open(&list->connections[list->count], dir, entry);
}

void ct_process_list_await_replies(struct ct_process_list *list, uint64_t timeout)
{
    struct pollfd *fds = ct_xalloc(list->count * sizeof *fds);
    uint64_t deadline = ct_now() + timeout;
    size_t awaited = 0;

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
}

static int compare_pids(const void *a, const void *b)
{
    const struct ct_connection *first = a, *second = b;

    return (first->pid > second->pid) - (first->pid < second->pid);
}

/* An unresponsive process stays in the list, but is disconnected so that nothing waits for it. */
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
        ct_process_list_await_replies(list, timeout);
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

    collect(&list, SUGGEST_TIMEOUT, CT_IGNORE_ERROR);
    for (size_t i = 0; i < list.count; i++) {
        const char *name = list.connections[i].reply.process.name;

        printf("%d\n", list.connections[i].pid);
        if (*name && !name[strspn(name, plain)]) /* the shell may expand other names */
            puts(name);
    }
    ct_process_list_free(&list);
}
