#include "live/process_list.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "base/thread.h"
#include "cli/status.h"
#include "table/cell.h"

/* `stop` returns only once the files are complete. */
#define ORDER_PATIENCE (60 * CT_SECOND)
#define SUGGEST_PATIENCE (200 * CT_MS)

static void knock(const struct ct_socket_dir *venue, const struct ct_socket_entry *door,
                  void *context)
{
    struct ct_process_list *roll = context;

    if (door->kind != CT_PROCESS_SOCKET)
        return;
    if (CT_RESERVE(roll->contacts, roll->capacity, roll->count + 1))
        roll->count += ct_connection_open(&roll->contacts[roll->count], venue, door);
    else
        roll->out_of_memory = true;
}

/* Waits for an answer from each that is connected. One that gives none gets a failure for it. */
static int hear_all(struct ct_process_list *roll, uint64_t patience, struct ct_error *error)
{
    struct pollfd *fds = ct_alloc((roll->count + 1) * sizeof *fds);
    uint64_t deadline = ct_now() + patience;
    size_t awaited = 0;

    if (!fds)
        return CT_FAIL_MEMORY(error);
    for (size_t i = 0; i < roll->count; i++) {
        fds[i] = (struct pollfd){.fd = roll->contacts[i].fd, .events = POLLIN};
        roll->contacts[i].answer.head.code = -ETIMEDOUT;
        awaited += fds[i].fd >= 0;
    }
    while (awaited && ct_idle(fds, roll->count, deadline, NULL) > 0) {
        for (size_t i = 0; i < roll->count; i++) {
            int heard = fds[i].revents ? ct_connection_receive(&roll->contacts[i]) : 0;

            if (heard < 0)
                roll->contacts[i].answer.head.code = -ESRCH;
            if (heard) {
                fds[i].fd = -1;
                awaited--;
            }
        }
    }
    ct_free(fds);
    return 0;
}

static int by_pid(const void *a, const void *b)
{
    pid_t first = ((const struct ct_connection *)a)->pid,
          second = ((const struct ct_connection *)b)->pid;

    return (first > second) - (first < second);
}

static void keep_chosen(struct ct_process_list *roll)
{
    size_t kept = 0;

    for (size_t i = 0; i < roll->count; i++) {
        struct ct_connection *contact = &roll->contacts[i];
        bool chosen = contact->answer.head.code != -ESRCH &&
                      ct_process_filter_matches(&roll->choice, contact);

        if (!chosen || !contact->greeted)
            ct_fd_close(&contact->fd);
        if (chosen)
            memmove(&roll->contacts[kept++], contact, sizeof *contact);
    }
    roll->count = kept;
    if (kept)
        qsort(roll->contacts, kept, sizeof *roll->contacts, by_pid);
}

static int call(struct ct_process_list *roll, uint64_t patience, struct ct_error *error)
{
    struct ct_socket_dirs venues;
    int code = ct_socket_dirs_open(&venues, false, error);

    for (size_t i = 0; i < venues.count; i++)
        ct_socket_dir_for_each(&venues.items[i], knock, roll);
    ct_socket_dirs_close(&venues);
    if (code == 0)
        code = roll->out_of_memory ? CT_FAIL_MEMORY(error) : hear_all(roll, patience, error);
    keep_chosen(roll);
    return code;
}

int ct_process_list_collect(struct ct_process_list *roll,
                            const struct ct_process_filter_options *options,
                            const struct ct_arguments *words, struct ct_error *error)
{
    *roll = (struct ct_process_list){0};

    int code = ct_process_filter_read(&roll->choice, options, words, error);

    return code ? code : call(roll, CT_HELLO_TIMEOUT, error);
}

void ct_process_list_free(struct ct_process_list *roll)
{
    for (size_t i = 0; i < roll->count; i++)
        ct_fd_close(&roll->contacts[i].fd);
    ct_free(roll->contacts);
    ct_process_filter_free(&roll->choice);
}

void ct_process_list_suggest(void)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    struct ct_process_list roll = {0};
    struct ct_error ignored;

    call(&roll, SUGGEST_PATIENCE, &ignored);
    for (size_t i = 0; i < roll.count; i++) {
        const char *name = roll.contacts[i].answer.process.name;

        printf("%d\n", roll.contacts[i].pid);
        if (*name && !name[strspn(name, plain)]) /* the shell would expand the rest */
            puts(name);
    }
    ct_process_list_free(&roll);
}

static bool tell_outcome(const struct ct_control_command *order,
                         const struct ct_connection *contact)
{
    const struct ct_ipc_reply *answer = &contact->answer;
    struct ct_process_label label = ct_connection_label(contact);
    struct ct_sentence line = {0};

    if (answer->head.code == 0) {
        ct_sentence_add(&line, "%s: %s", label.text,
                        order->tells_categories ? answer->categories : answer->text);
        ct_print_line(stdout, "", &line);
    } else if (*answer->text) {
        ct_cli_fail("%s: %s", label.text, answer->text);
    } else if (answer->head.code == -ESRCH) {
        ct_cli_fail("%s ended before it answered", label.text);
    } else {
        ct_cli_fail("%s does not answer; is it stopped, or in a debugger?", label.text);
    }
    return answer->head.code == 0;
}

static int carry_out(const struct ct_control_command *order, struct ct_process_list *roll)
{
    bool failed = ct_process_filter_report_unmatched(&roll->choice, false);
    struct ct_error error;

    if (roll->count == 0)
        return failed ? CT_EXIT_FAILED : ct_cli_fail("found no traced process");
    for (size_t i = 0; order->verb && i < roll->count; i++)
        if (roll->contacts[i].greeted)
            ct_connection_send(&roll->contacts[i], order->verb, order->text ? order->text : "");
    if (order->verb && hear_all(roll, ORDER_PATIENCE, &error))
        return ct_cli_fail("%s", error.text);
    for (size_t i = 0; i < roll->count; i++)
        failed |= !tell_outcome(order, &roll->contacts[i]);
    return failed ? CT_EXIT_FAILED : CT_EXIT_OK;
}

int ct_control_command_run(const struct ct_control_command *order)
{
    const struct ct_process_filter_options *options = order->options;
    struct ct_error error;
    struct ct_process_list roll;

    if (!options->all && !options->names.count && !options->pids.count && !order->words.count)
        return ct_cli_usage("no process given; give an id, a name or --all");
    if (order->text && strlen(order->text) >= CT_IPC_TEXT_MAX)
        return ct_cli_usage("'%.20s...' is too long; the most is %d bytes", order->text,
                            CT_IPC_TEXT_MAX - 1);

    int code = ct_process_list_collect(&roll, options, &order->words, &error);
    int status = code ? ct_cli_status(code, &error) : carry_out(order, &roll);

    ct_process_list_free(&roll);
    return status;
}
