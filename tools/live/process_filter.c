#include "live/process_filter.h"

#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "cli/status.h"

enum meaning {
    NAME,
    PID,
    EITHER
};

static int add_wish(struct ct_process_filter *choice, struct ct_strview word, enum meaning meaning,
                    struct ct_error *error)
{
    struct ct_process_pattern wish = {0};
    uint64_t number = 0;
    bool is_pid = meaning != NAME && (ct_parse_count(word, &number) || meaning == PID);

    if (!word.length)
        return CT_FAIL_USAGE(error, "a process's name or id is empty");
    if (is_pid && (number == 0 || number > INT32_MAX))
        return CT_FAIL_USAGE(error, "'%.*s' is no process id", CT_STRVIEW_FORMAT(word));
    if (!CT_RESERVE(choice->wishes, choice->capacity, choice->count + 1) ||
        (!is_pid && !(wish.pattern = ct_copy(word.text, word.length))))
        return CT_FAIL_MEMORY(error);
    wish.pid = (pid_t)number;
    choice->wishes[choice->count++] = wish;
    return 0;
}

static int add_wishes(struct ct_process_filter *choice, const struct ct_arguments *lists,
                      enum meaning meaning, struct ct_error *error)
{
    int code = 0;

    for (size_t i = 0; i < lists->count && code == 0; i++) {
        struct ct_strview rest = ct_strview(lists->items[i]);

        do
            code = add_wish(choice, ct_strview_split(&rest, ','), meaning, error);
        while (rest.length && code == 0);
    }
    return code;
}

int ct_process_filter_read(struct ct_process_filter *choice,
                           const struct ct_process_filter_options *options,
                           const struct ct_arguments *words, struct ct_error *error)
{
    *choice = (struct ct_process_filter){0};

    int code = add_wishes(choice, &options->names, NAME, error);

    if (code == 0)
        code = add_wishes(choice, &options->pids, PID, error);
    if (code == 0)
        code = add_wishes(choice, words, EITHER, error);
    if (code == 0 && options->all && choice->count)
        code = CT_FAIL_USAGE(error, "give --all or name processes, not both");
    return code;
}

void ct_process_filter_free(struct ct_process_filter *choice)
{
    for (size_t i = 0; i < choice->count; i++)
        ct_free(choice->wishes[i].pattern);
    ct_free(choice->wishes);
    *choice = (struct ct_process_filter){0};
}

bool ct_process_filter_matches(struct ct_process_filter *choice,
                               const struct ct_connection *contact)
{
    const char *name = contact->answer.process.name;
    bool taken = choice->count == 0;

    for (size_t i = 0; i < choice->count; i++) {
        struct ct_process_pattern *wish = &choice->wishes[i];

        if (wish->pattern ? !strcmp(wish->pattern, name) || !fnmatch(wish->pattern, name, 0)
                          : wish->pid == contact->pid)
            taken = wish->met = true;
    }
    return taken;
}

bool ct_process_filter_report_unmatched(const struct ct_process_filter *choice, bool as_warning)
{
    const char *prefix = as_warning ? "warning: " : "";
    bool told = false;

    for (size_t i = 0; i < choice->count; i++) {
        const struct ct_process_pattern *wish = &choice->wishes[i];

        if (!wish->met && wish->pattern)
            ct_cli_note("%sfound no traced process called '%s'", prefix, wish->pattern);
        else if (!wish->met)
            ct_cli_note("%sfound no traced process with the id %d", prefix, wish->pid);
        told |= !wish->met;
    }
    return told;
}

/* One that its parent has yet to wait for still takes signals. */
static bool is_dead(pid_t pid)
{
    char path[32], status[128];

    if (kill(pid, 0) != 0)
        return errno == ESRCH;
    snprintf(path, sizeof path, "/proc/%d/stat", pid);

    const char *name_end = strrchr(ct_read_text(path, status, sizeof status), ')');

    return name_end && strncmp(name_end, ") Z", 3) == 0;
}

int ct_process_filter_check_alive(const struct ct_process_filter *choice, struct ct_error *error)
{
    for (size_t i = 0; i < choice->count; i++)
        if (!choice->wishes[i].pattern && kill(choice->wishes[i].pid, 0) != 0 && errno == ESRCH)
            return CT_FAIL(error, ESRCH, "there is no process %d", choice->wishes[i].pid);
    return 0;
}

bool ct_process_filter_has_ended(const struct ct_process_filter *choice)
{
    for (size_t i = 0; i < choice->count; i++)
        if (choice->wishes[i].pattern || !is_dead(choice->wishes[i].pid))
            return false;
    return choice->count > 0;
}
