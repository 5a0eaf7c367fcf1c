/*
 * A traced process that a test controls. It performs an action, such as "spans 10", for each of its
 * arguments and then for each line on stdin. It prints "ready" after init, and "done NAME" after
 * each action.
 */
#define CACTUS_TRACE_CATEGORY "control"
#include <cactus_trace/cactus_trace.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "programs/host.h"

static void spans(unsigned long count)
{
    for (unsigned long i = 0; i < count; i++) {
        CACTUS_TRACE_SCOPE("work");
    }
}

/* Counter values that do not compress. The flushes keep the ring from overflowing. */
static void noise(unsigned long count)
{
    for (unsigned long i = 0; i < count; i++) {
        CACTUS_TRACE_COUNTER("noise", (int64_t)((i * i * 0x9e3779b97f4a7c15) >> 1));
        if (i % 50000 == 49999)
            cactus_trace_flush();
    }
}

static void fork_and_wait(bool traced)
{
    if (CT_ANY_SANITIZER)
        cactus_trace_flush();
    await_safe_fork();

    pid_t child = fork();
    int status;

    if (child == 0) {
        if (traced && cactus_trace_init(NULL) != 0)
            _exit(1);
        spans(7);
        exit(0);
    }
    if (child < 0 || waitpid(child, &status, 0) != child || status != 0)
        exit(1);
}

static void perform(const char *action)
{
    size_t length = strcspn(action, " \n");
    unsigned long number = strtoul(action + length, NULL, 10);

#define IS(name) (length == strlen(name) && strncmp(action, name, length) == 0)
    if (IS("spans"))
        spans(number);
    else if (IS("noise"))
        noise(number);
    else if (IS("open"))
        CACTUS_TRACE_BEGIN("open");
    else if (IS("send"))
        CACTUS_TRACE_FLOW_BEGIN("send", number);
    else if (IS("receive"))
        CACTUS_TRACE_FLOW_END("receive", number);
    else if (IS("flush"))
        cactus_trace_flush();
    else if (IS("fork"))
        fork_and_wait(number);
    else if (IS("shutdown"))
        cactus_trace_shutdown();
    else if (IS("init"))
        cactus_trace_init(NULL);
    else if (IS("crash"))
        raise(SIGKILL);
    else if (IS("exit"))
        exit((int)number);
    else
        abort();
    printf("done %.*s\n", (int)length, action);
}

int main(int argc, char **argv)
{
    char line[128];

    setvbuf(stdout, NULL, _IOLBF, 0);
    if (cactus_trace_init(NULL) != 0 || cactus_trace_thread_register("main", 0) != 0)
        return 1;
    puts("ready");
    for (int i = 1; i < argc; i++)
        perform(argv[i]);
    while (fgets(line, sizeof line, stdin))
        perform(line);
    return 0;
}
