#include "support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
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

static bool is_changed(const char *entry, const char *const *changes)
{
    size_t length = strcspn(entry, "=");

    for (; changes && *changes; changes++)
        if (strcspn(*changes, "=") == length && strncmp(entry, *changes, length) == 0)
            return true;
    return false;
}

static const char **environment_with(const char *const *changes)
{
    size_t count = 0, room = length_of((const char *const *)environ) + length_of(changes) + 1;
    const char **entries = ct_test_keep(calloc(room, sizeof *entries));

    /* BXFI_MAP would make a Criterion binary take itself for one of this runner's workers. */
    for (char **entry = environ; *entry; entry++)
        if (!is_changed(*entry, changes) && !is_changed(*entry, CT_LIST("BXFI_MAP")))
            entries[count++] = *entry;
    for (; changes && *changes; changes++)
        if (strchr(*changes, '=') && !is_changed(*changes, changes + 1))
            entries[count++] = *changes;
    return entries;
}

/* Beside the test's directory, so that a test finds in it only what the program wrote. */
static int create_output(const char **path)
{
    char *name = ct_test_format("%s.output-XXXXXX", ct_test_dir());
    int fd = mkostemp(name, O_APPEND | O_CLOEXEC);

    cr_assert(fd >= 0, "cannot create %s: %s", name, strerror(errno));
    *path = name;
    return fd;
}

static _Noreturn void become(const struct ct_command *command, const char *cwd, const char **env,
                             const int streams[3])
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
    close_range(3, ~0U, CLOSE_RANGE_CLOEXEC);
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
    struct ct_child *process = ct_test_keep(calloc(1, sizeof *process));
    const char *cwd = command->cwd ? ct_test_path(command->cwd) : ct_test_dir();
    const char **env = environment_with(command->env);
    int input[2];

    cr_assert(pipe2(input, O_CLOEXEC) == 0, "cannot make a pipe: %s", strerror(errno));
    int streams[3] = {input[0], create_output(&process->out_path),
                      create_output(&process->err_path)};

    process->name = ct_test_format("%s", command->argv[0]);
    for (const char *const *word = command->argv + 1; *word; word++)
        process->name = ct_test_format("%.1000s %.500s", process->name, *word);
    process->out = process->err = "";
    process->status = -1;
    process->timeout_s = command->timeout_s ? command->timeout_s : CT_TEST_TIMEOUT_S;
    process->input = input[1];
    process->pid = fork();
    if (process->pid == 0)
        become(command, cwd, env, streams);
    cr_assert(process->pid > 0, "cannot fork: %s", strerror(errno));
    for (int fd = 0; fd < 3; fd++)
        close(streams[fd]);
    return process;
}

bool ct_child_running(struct ct_child *process)
{
    int status;

    if (!process->ended && waitpid(process->pid, &status, WNOHANG) == process->pid) {
        process->ended = true;
        process->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return !process->ended;
}

static bool has_grown(const char *path, size_t known)
{
    struct stat status;

    return stat(path, &status) != 0 || (size_t)status.st_size != known;
}

static void read_output(struct ct_child *process)
{
    if (has_grown(process->out_path, process->out_size))
        process->out = ct_test_read(process->out_path, &process->out_size);
    if (has_grown(process->err_path, strlen(process->err)))
        process->err = ct_test_read(process->err_path, NULL);
}

static _Noreturn void give_up(struct ct_child *process, const char *problem)
{
    if (!process->ended)
        kill(-process->pid, SIGKILL);
    read_output(process);
    cr_assert_fail("%s: %s\nstdout: %.4000s\nstderr: %.4000s", process->name, problem, process->out,
                   process->err);
    abort();
}

struct ct_child *ct_child_wait(struct ct_child *process)
{
    uint64_t deadline = ct_test_deadline(process->timeout_s);

    if (process->input >= 0)
        close(process->input);
    process->input = -1;
    while (ct_child_running(process))
        if (!ct_test_pause(deadline))
            give_up(process, ct_test_format("still running after %u s", process->timeout_s));
    read_output(process);
    return process;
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

static const char *wait_line(struct ct_child *process, const char *const *text, size_t *seen,
                             const char *part)
{
    uint64_t deadline = ct_test_deadline(process->timeout_s);

    for (;;) {
        /* Asked first, so that the last words of a program that has ended are still read. */
        bool running = ct_child_running(process);

        read_output(process);
        const char *line = next_line_with(*text, seen, part);
        if (line)
            return line;
        if (!running)
            give_up(process, ct_test_format("ended with status %d before it printed \"%s\"",
                                            process->status, part));
        if (!ct_test_pause(deadline))
            give_up(process, ct_test_format("never printed \"%s\"", part));
    }
}

const char *ct_child_wait_line(struct ct_child *process, const char *part)
{
    return wait_line(process, &process->out, &process->out_seen, part);
}

const char *ct_child_wait_error_line(struct ct_child *process, const char *part)
{
    return wait_line(process, &process->err, &process->err_seen, part);
}

void ct_child_signal(struct ct_child *process, int signal_number)
{
    if (!ct_child_running(process) || kill(process->pid, signal_number) != 0)
        give_up(process, ct_test_format("ended with status %d before signal %d", process->status,
                                        signal_number));
}

void ct_child_send(struct ct_child *process, const char *text)
{
    if (!ct_child_running(process) || dprintf(process->input, "%s", text) < 0)
        give_up(process, "does not read its input");
}

const char *ct_child_shell(const char *line)
{
    struct ct_child *shell = ct_run(.argv = CT_LIST("sh", "-ec", line));

    ct_assert_status(shell, 0);
    return shell->out;
}
