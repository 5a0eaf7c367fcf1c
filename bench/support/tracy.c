#include "support/tracy.h"

#include <fcntl.h>
#include <lz4.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tracy/loop.h"

#define ATTEMPTS 3
#define INCOMPLETE 76 /* exit codes */
#define NO_NAMESPACE 77

/* Protocol 76 is that of the stock client's release. */
#define GREETING "TracyPrf\x4c\0\0\0"
#define WELCOME_BYTES 1171
#define ZONE_BYTES 26
#define FRAME_BYTES 262144

static bool enter_private_network(void)
{
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};

    return (unshare(CLONE_NEWNET) == 0 || unshare(CLONE_NEWUSER | CLONE_NEWNET) == 0) &&
           ioctl(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS, &loopback) == 0;
}

static bool receive(int fd, void *data, size_t size)
{
    return recv(fd, data, size, MSG_WAITALL) == (ssize_t)size;
}

static int connect_as_viewer(void)
{
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(8086), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    char welcome[WELCOME_BYTES];

    for (int attempt = 0; attempt < 1000; attempt++, usleep(10000)) {
        int fd = socket(AF_INET, SOCK_STREAM, 0);

        if (connect(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
            send(fd, GREETING, sizeof GREETING - 1, MSG_NOSIGNAL) > 0 &&
            receive(fd, welcome, sizeof welcome))
            return fd;
        close(fd);
    }
    return -1;
}

/* The size of all frames until the connection ends. Each may refer to the one before. */
static uint64_t read_frames(int fd)
{
    static char packed[LZ4_COMPRESSBOUND(FRAME_BYTES)];
    static char plain[3 * FRAME_BYTES];
    LZ4_streamDecode_t history;
    uint64_t total = 0;
    uint32_t size;
    int at = 0;

    LZ4_setStreamDecode(&history, NULL, 0);
    while (receive(fd, &size, sizeof size) && size <= sizeof packed && receive(fd, packed, size)) {
        int length =
            LZ4_decompress_safe_continue(&history, packed, plain + at, (int)size, FRAME_BYTES);

        if (length < 0)
            break;
        total += (uint64_t)length;
        at = at + length > 2 * FRAME_BYTES ? 0 : at + length;
    }
    return total;
}

static int status_of(pid_t pid)
{
    int status;

    return pid > 0 && waitpid(pid, &status, 0) == pid && WIFEXITED(status) ? WEXITSTATUS(status)
                                                                           : 1;
}

/* In a child, which becomes the viewer. The loop starts when its standard input ends. */
static int supervise(struct ct_bench_tracy_run run, const char *program, const char *result_path)
{
    int go[2];

    if (!enter_private_network())
        return NO_NAMESPACE;
    if (pipe2(go, O_CLOEXEC) != 0 || !freopen(result_path, "w", stdout))
        return 1;

    pid_t pid = fork();

    if (pid == 0) {
        /* The stock client would also sample the whole system, which we do not. */
        char *const settings[] = {"TRACY_NO_SYS_TRACE=1", "TRACY_NO_INVARIANT_CHECK=1",
                                  "CACTUS_TRACE_OUTPUT=tracy", "CACTUS_TRACE_CONTROL=off", NULL};

        dup2(go[0], STDIN_FILENO);
        execle(program, program, run.cold ? "cold" : "hot", NULL, settings);
        _exit(1);
    }

    int fd = run.viewer ? connect_as_viewer() : -1;
    uint64_t zones = run.cold ? CT_LOOP_COLD_ZONES : CT_LOOP_HOT_ZONES;

    close(go[1]);

    bool complete = !run.viewer || read_frames(fd) >= ZONE_BYTES * zones * CT_LOOP_TICKS;
    int status = status_of(pid);

    return status == 0 && !complete ? INCOMPLETE : status;
}

static void read_result(const char *path, struct ct_bench_tracy_result *result)
{
    double *numbers = ct_bench_allocate(CT_LOOP_SAMPLES_MAX + 3, sizeof *numbers);
    FILE *file = fopen(path, "re");
    size_t count = 0;
    char line[64];

    while (file && count < CT_LOOP_SAMPLES_MAX + 3 && fgets(line, sizeof line, file))
        numbers[count++] = strtod(line, NULL);
    if (count <= 3)
        ct_bench_fail("the Tracy loop printed no samples");
    fclose(file);
    *result = (struct ct_bench_tracy_result){
        .background_ns = numbers[0],
        .page_faults = (uint64_t)numbers[1],
        .growth_mib = numbers[2],
        .ns = ct_bench_summarize(numbers + 3, count - 3),
    };
    free(numbers);
}

const char *ct_bench_tracy(struct ct_bench_tracy_run run, struct ct_bench_tracy_result *result)
{
    const char *program = ct_bench_built(run.stock ? "bench/tracy-stock" : "bench/tracy-ours");
    const char *path = ct_bench_scratch("tracy-result");
    int status = INCOMPLETE;

    if (run.stock && access(program, X_OK) != 0)
        return "conda-forge's tracy-profiler-client could not be installed";
    fflush(stdout);
    for (int attempt = 0; attempt < ATTEMPTS && status == INCOMPLETE; attempt++) {
        pid_t pid = fork();

        if (pid == 0)
            _exit(supervise(run, program, path));
        status = status_of(pid);
    }
    if (status == NO_NAMESPACE)
        return "this machine gives no private network namespace";
    if (status == INCOMPLETE)
        return "zones failed to reach the viewer in every attempt";
    if (status != 0)
        ct_bench_fail("%s failed with status %d", program, status);
    read_result(path, result);
    return NULL;
}
