#include "support/live/fixture.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void live_set_up(void)
{
    setenv("CACTUS_TRACE_CONTROL", ct_test_path("control"), 1);
    setenv("CACTUS_TRACE_POOL", "1", 1);
}

const char *traced_path(const char *name)
{
    const char *path = ct_test_path(name);

    cr_assert(ct_test_exists(path) || symlink(ct_test_built("tests/programs/traced"), path) == 0);
    return path;
}

struct ct_child *traced_start(const char *name, const char *const *env)
{
    struct ct_child *traced = ct_spawn(.argv = CT_LIST(traced_path(name)), .env = env);

    ct_child_wait_line(traced, "ready");
    return traced;
}

void traced_do(struct ct_child *traced, const char *action)
{
    ct_child_send(traced, ct_test_format("%s\n", action));
    ct_child_wait_line(traced, ct_test_format("done %.*s", (int)strcspn(action, " "), action));
}

const char *pid_of(const struct ct_child *child)
{
    return ct_test_format("%d", child->pid);
}

void freeze(struct ct_child *child)
{
    siginfo_t info;

    ct_child_signal(child, SIGSTOP);
    cr_assert_eq(waitid(P_PID, (id_t)child->pid, &info, WSTOPPED), 0);
}

const char *output_of(const struct ct_child *command)
{
    ct_assert_status(command, 0);
    return command->out;
}

struct ct_child *once_recording(struct ct_child *capture)
{
    ct_child_wait_error_line(capture, "recording; Ctrl-C stops");
    return capture;
}

void interrupt(struct ct_child *command)
{
    ct_child_signal(command, SIGINT);
    ct_assert_status(ct_child_wait(command), 0);
}

long long listed(const struct ct_child *traced, const char *key)
{
    const json_t *rows = ct_test_json(command_ok("list", "--json", pid_of(traced)));
    const json_t *number = json_object_get(json_array_get(rows, 0), key);

    return json_is_integer(number) ? json_integer_value(number) : -1;
}

size_t count_sockets(void)
{
    return ct_test_count(ct_shell("ls -A control"), "\n");
}

const char *query_trace(const char *trace, const char *query)
{
    const char *table = command_ok("sql", "--csv", trace, query);

    return table + strcspn(table, "\n") + 1;
}

void assert_fails(const struct ct_child *command, int status, const char *message)
{
    ct_assert_status(command, status);
    ct_assert_contains(command->err, message);
}
