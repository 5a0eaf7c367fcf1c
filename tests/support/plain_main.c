/*
 * main() of the test binaries where there is no Criterion; see plain/criterion/criterion.h. As with
 * that, each test is a process of its own, and one runs on each core. usage: run [--filter PATTERN]
 */
#include <fnmatch.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/plain/criterion/criterion.h"
#include "support/test_run.h"

#pragma GCC diagnostic ignored "-Wformat-nonliteral"

static struct ct_plain_test *tests;
static unsigned timeout_s = CT_RUN_TIMEOUT_S;

/* Shared with the running test, and with any child that it forks. */
static struct result {
    bool has_returned, has_failed, was_skipped;
    char why[256];
} * result;

void ct_plain_add(struct ct_plain_test *test)
{
    test->next = tests;
    tests = test;
    timeout_s = test->timeout > timeout_s ? test->timeout : timeout_s;
}

void ct_plain_fail(const char *file, int line, const char *check, const char *format, ...)
{
    va_list arguments;

    result->has_failed = true;
    snprintf(result->why, sizeof result->why, "%s:%d", file, line);
    fprintf(stderr, "%s: %s\n    ", result->why, check);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _exit(1);
}

void ct_plain_skip(const char *format, ...)
{
    va_list arguments;

    result->was_skipped = true;
    va_start(arguments, format);
    vsnprintf(result->why, sizeof result->why, format, arguments);
    va_end(arguments);
    _exit(0);
}

static void run(const struct ct_plain_test *test)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (const struct ct_plain_test *suite = tests; suite; suite = suite->next)
        if (!suite->run && suite->init && strcmp(suite->suite, test->suite) == 0)
            suite->init();
    if (test->init)
        test->init();
    test->run();
    result->has_returned = true;
    exit(0);
}

static void interrupt_wait(int number)
{
    (void)number;
}

/* In a process of its own, whose end kills the test. Returns false if the test has failed. */
static bool supervise(const struct ct_plain_test *test)
{
    int status = -1;

    result = mmap(NULL, sizeof *result, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

    const pid_t child = fork();

    if (child == 0)
        run(test);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt_wait}, NULL);
    alarm(timeout_s);

    const bool has_ended = waitpid(child, &status, 0) == child;
    const bool is_fine =
        status == 0 && !result->has_failed && (result->has_returned || result->was_skipped);

    if (!is_fine && !result->has_failed)
        strcpy(result->why, has_ended ? "crashed" : "timed out"); /* NOLINT(*.strcpy) */
    if (!is_fine)
        fprintf(stderr, "[FAIL] %s/%s: %s\n", test->suite, test->name, result->why);
    ct_test_write_result(!is_fine              ? "failed"
                         : result->was_skipped ? "skipped"
                                               : "passed",
                         test->suite, test->name, result->why);
    return is_fine;
}

static bool is_to_run(const struct ct_plain_test *test, const char *filter)
{
    char name[256];

    if (!test->run)
        return false;
    snprintf(name, sizeof name, "%s/%s", test->suite, test->name);
    if (fnmatch(filter, name, 0) != 0)
        return false;

    const char *reason = ct_test_reason_to_skip(test->suite, test->name);

    if (reason)
        ct_test_write_result("skipped", test->suite, test->name, reason);
    return !reason;
}

static bool next_has_passed(void)
{
    int status;

    return wait(&status) > 0 && status == 0;
}

int main(int argc, char **argv)
{
    const long cores = sysconf(_SC_NPROCESSORS_ONLN);
    bool passed = true;
    long running = 0;

    ct_test_run_begin();
    for (const struct ct_plain_test *test = tests; test; test = test->next) {
        if (!is_to_run(test, argc > 2 ? argv[2] : "*"))
            continue;
        for (; running >= cores; running--)
            passed &= next_has_passed();
        if (fork() == 0)
            _exit(!supervise(test));
        running++;
    }
    while (running--)
        passed &= next_has_passed();
    ct_test_run_end();
    return passed ? 0 : 1;
}
