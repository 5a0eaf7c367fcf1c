#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/close_range.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/files.h"
#include "support/wait.h"

static size_t length_of(const char *const *list)
{
    size_t length = 0;

    while (list && list[length])
        length++;
    return length;
}

static bool is_named_in(const char *entry, const char *const *changes)
{
    size_t length = strcspn(entry, "=");

    for (; changes && *changes; changes++)
        if (strcspn(*changes, "=") == length && strncmp(entry, *changes, length) == 0)
            return true;
    return false;
}

/* This process's environment with the changes applied. The last change to a name wins. */
static const char **environment_with(const char *const *changes)
{
    size_t count = 0, room = length_of((const char *const *)environ) + length_of(changes) + 1;
    const char **entries = ct_test_keep(calloc(room, sizeof *entries));

    /* With BXFI_MAP set, a Criterion binary would act as one of this runner's workers. */
    for (char **entry = environ; *entry; entry++)
        if (!is_named_in(*entry, changes) && !is_named_in(*entry, CT_LIST("BXFI_MAP")))
            entries[count++] = *entry;
    for (; changes && *changes; changes++)
        if (strchr(*changes, '=') && !is_named_in(*changes, changes + 1))
            entries[count++] = *changes;
    return entries;
}

/* Beside the test's directory, so that a test finds in it only what the program wrote. */
static int create_output_file(const char **path)
{
    char *name = ct_test_format("%s.output-XXXXXX", ct_test_dir());
    int fd = mkostemp(name, O_APPEND | O_CLOEXEC);

    cr_assert(fd >= 0, "cannot create %s: %s", name, strerror(errno));
    *path = name;
    return fd;
}

/* After the fork: resets the signals and descriptors that the runner has set up, and execs. */
static _Noreturn void exec_child(const struct ct_command *command, const char *cwd,
                                 const char **env, const int streams[3])
{
    sigset_t none;

    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    for (int number = 1; number < SIGSYS; number++)
        signal(number, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int fd = 0; fd < 3; fd++)
        dup2(streams[fd], fd);
    syscall(SYS_close_range, 3, ~0U, CLOSE_RANGE_CLOEXEC);
    if (chdir(cwd) == 0) {
        if (command->before_exec)
            command->before_exec();
        execvpe(command->argv[0], (char *const *)command->argv, (char *const *)env);
    }
    dprintf(STDERR_FILENO, "cannot run %s in %s: %s\n", command->argv[0], cwd, strerror(errno));
    _exit(127);
}

struct ct_child *ct_child_start(const struct ct_command *command)
{
    struct ct_child *child = ct_test_keep(calloc(1, sizeof *child));
    const char *cwd = command->cwd ? ct_test_path(command->cwd) : ct_test_dir();
    const char **env = environment_with(command->env);
    int input[2];

    cr_assert(pipe2(input, O_CLOEXEC) == 0, "cannot make a pipe: %s", strerror(errno));
    int streams[3] = {input[0], create_output_file(&child->out_path),
                      create_output_file(&child->err_path)};

    child->name = ct_test_format("%s", command->argv[0]);
    for (const char *const *word = command->argv + 1; *word; word++)
        child->name = ct_test_format("%.1000s %.500s", child->name, *word);
    child->out = child->err = "";
    child->status = -1;
    child->timeout_s = command->timeout_s ? command->timeout_s : CT_TEST_TIMEOUT_S;
    child->input = input[1];
    child->pid = fork();
    if (child->pid == 0)
        exec_child(command, cwd, env, streams);
    cr_assert(child->pid > 0, "cannot fork: %s", strerror(errno));
    for (int fd = 0; fd < 3; fd++)
        close(streams[fd]);
    return child;
}

bool ct_child_running(struct ct_child *child)
{
    int status;

    if (!child->ended && waitpid(child->pid, &status, WNOHANG) == child->pid) {
        child->ended = true;
        child->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return !child->ended;
}

static bool has_grown(const char *path, size_t known)
{
    struct stat status;

    return stat(path, &status) != 0 || (size_t)status.st_size != known;
}

static void read_output(struct ct_child *child)
{
    if (has_grown(child->out_path, child->out_size))
        child->out = ct_test_read(child->out_path, &child->out_size);
    if (has_grown(child->err_path, strlen(child->err)))
        child->err = ct_test_read(child->err_path, NULL);
}

static _Noreturn void kill_and_fail(struct ct_child *child, const char *problem)
{
    if (!child->ended)
        kill(-child->pid, SIGKILL);
    read_output(child);
    cr_assert_fail("%s: %s\nstdout: %.4000s\nstderr: %.4000s", child->name, problem, child->out,
                   child->err);
    abort();
}

struct ct_child *ct_child_wait(struct ct_child *child)
{
    uint64_t deadline = ct_test_deadline(child->timeout_s);

    if (child->input >= 0)
        close(child->input);
    child->input = -1;
    while (ct_child_running(child))
        if (!ct_test_pause(deadline))
            kill_and_fail(child, ct_test_format("still running after %u s", child->timeout_s));
    read_output(child);
    return child;
}

static const char *next_line_with(const char *text, size_t *seen, const char *part)
{
    for (const char *end; (end = strchr(text + *seen, '\n'));) {
        const char *line = text + *seen;
        size_t length = (size_t)(end - line);

        *seen += length + 1;
        if (memmem(line, length, part, strlen(part)))
            return ct_test_keep(strndup(line, length));
    }
    return NULL;
}

static const char *wait_line(struct ct_child *child, const char *const *text, size_t *seen,
                             const char *part)
{
    uint64_t deadline = ct_test_deadline(child->timeout_s);

    for (;;) {
        /* Asked first, so that the last output of a program that has ended is still read. */
        bool running = ct_child_running(child);

        read_output(child);
        const char *line = next_line_with(*text, seen, part);
        if (line)
            return line;
        if (!running)
            kill_and_fail(child, ct_test_format("ended with status %d before it printed \"%s\"",
                                                child->status, part));
        if (!ct_test_pause(deadline))
            kill_and_fail(child, ct_test_format("never printed \"%s\"", part));
    }
}

const char *ct_child_wait_line(struct ct_child *child, const char *part)
{
    return wait_line(child, &child->out, &child->out_seen, part);
}

const char *ct_child_wait_error_line(struct ct_child *child, const char *part)
{
    return wait_line(child, &child->err, &child->err_seen, part);
}

void ct_child_signal(struct ct_child *child, int signal_number)
{
    if (!ct_child_running(child) || kill(child->pid, signal_number) != 0)
        kill_and_fail(child, ct_test_format("ended with status %d before signal %d", child->status,
                                            signal_number));
}

void ct_child_send(struct ct_child *child, const char *text)
{
    if (!ct_child_running(child) || dprintf(child->input, "%s", text) < 0)
        kill_and_fail(child, "does not read its input");
}

const char *ct_child_shell(const char *line)
{
    struct ct_child *shell = ct_run(.argv = CT_LIST("sh", "-ec", line));

    ct_assert_status(shell, 0);
    return shell->out;
}
