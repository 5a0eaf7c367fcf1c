/*
 * A robot of three processes. The sensor sends readings to the controller, which sends commands to
 * the logger, and one flow follows each reading all the way. It needs no settings:
 *
 *     cactus-trace capture -o robot.pftrace -- robot [SECONDS]
 *
 * The program starts three copies of itself, one in each role, with a pipe from each to the next.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <cactus_trace/cactus_trace.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define US 1000L
#define SECOND (1000000 * US)
#define RATE 500 /* readings a second */

/* The flow's id is sent with the data, so that the next process can continue the flow. */
struct message {
    uint64_t flow;
    double value;
};

static long long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (long long)time.tv_sec * SECOND + time.tv_nsec;
}

static void work(long ns)
{
    for (long long until = now() + ns; now() < until;)
        continue;
}

static bool send_message(const struct message *message)
{
    CACTUS_TRACE_SCOPE("send");
    return write(STDOUT_FILENO, message, sizeof *message) == sizeof *message;
}

static bool receive_message(struct message *message)
{
    return read(STDIN_FILENO, message, sizeof *message) == sizeof *message;
}

static bool sense(long tick)
{
    struct message reading = {cactus_trace_flow_id(), (double)labs(tick % 400 - 200) / 200};

    CACTUS_TRACE_FRAME("sample");
    CACTUS_TRACE_SCOPE("sense");
    work(60 * US);
    CACTUS_TRACE_COUNTER("angle", reading.value);
    CACTUS_TRACE_FLOW_BEGIN("reading", reading.flow);
    return send_message(&reading);
}

static void run_sensor(double seconds)
{
    long long due = now();

    for (long tick = 0; (double)tick < seconds * RATE && sense(tick); tick++) {
        due += SECOND / RATE;
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME,
                        &(struct timespec){due / SECOND, (long)(due % SECOND)}, NULL);
    }
}

static void run_controller(void)
{
    struct message message;

    for (bool sent = true; sent && receive_message(&message);) {
        CACTUS_TRACE_SCOPE("control");
        CACTUS_TRACE_FLOW_STEP("command", message.flow);
        work(150 * US);
        message.value = 4 * (0.5 - message.value);
        CACTUS_TRACE_COUNTER("torque", message.value);
        sent = send_message(&message);
    }
}

static void run_logger(void)
{
    struct message command;

    for (long count = 1; receive_message(&command); count++) {
        CACTUS_TRACE_SCOPE("store");
        CACTUS_TRACE_FLOW_END("stored", command.flow);
        work(40 * US);
        if (count % RATE == 0)
            CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%ld commands so far", count);
    }
}

static int run_role(const char *role, double seconds)
{
    cactus_trace_init(NULL);
    cactus_trace_thread_register(role, 0);
    if (strcmp(role, "sensor") == 0)
        run_sensor(seconds);
    else if (strcmp(role, "controller") == 0)
        run_controller();
    else
        run_logger();
    return 0;
}

/* Runs this program in a role, reading from `input`. Returns a pipe from its output, or -1. */
static int start_process(const char *role, const char *seconds, int input)
{
    int ends[2];
    pid_t child = input >= 0 && pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;

    if (child < 0)
        return -1;
    if (child == 0) {
        dup2(input, STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        execl("/proc/self/exe", role, seconds, role, (char *)NULL);
        perror(role);
        _exit(1);
    }
    close(input);
    close(ends[1]);
    return ends[0];
}

int main(int argc, char **argv)
{
    const char *seconds = argc > 1 ? argv[1] : "2";
    char *end;
    double duration = strtod(seconds, &end);

    if (*end || !(duration > 0)) {
        fprintf(stderr, "usage: %s [SECONDS]\n", argv[0]);
        return 2;
    }
    if (argc > 2)
        return run_role(argv[2], duration);

    int readings = start_process("sensor", seconds, open("/dev/null", O_RDONLY | O_CLOEXEC));
    int commands = start_process("controller", seconds, readings);
    bool failed = start_process("logger", seconds, commands) < 0;

    for (int status; wait(&status) > 0;)
        failed |= status != 0;
    return failed;
}
