#include "support/tracy.h"

#include <fcntl.h>
#include <lz4.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define ATTEMPTS 3
#define INCOMPLETE 76 /* exit codes */
#define NO_NAMESPACE 77

/* The handshake for protocol 76, which is that of the stock client's release. */
#define HANDSHAKE "TracyPrf\x4c\0\0\0"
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
            send(fd, HANDSHAKE, sizeof HANDSHAKE - 1, MSG_NOSIGNAL) > 0 &&
            receive(fd, welcome, sizeof welcome))
            return fd;
        close(fd);
    }
    return -1;
}

/* Returns the decompressed size of all frames. LZ4 lets each frame refer to the one before. */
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

struct run {
    const char *program;
    const char *mode;
    bool viewer;
    const char *report_path;
};

static bool read_report(const struct run *run, struct ct_bench_tracy_report *report)
{
    FILE *file = fopen(run->report_path, "rbe");
    bool whole = file && fread(report, sizeof *report, 1, file) == 1;

    if (file)
        fclose(file);
    return whole;
}

/* Runs in a child: starts the program, connects as its viewer, and closes its stdin to begin. */
static int run_with_viewer(const struct run *run)
{
    struct ct_bench_tracy_report report;
    int go[2];

    if (!enter_private_network())
        return NO_NAMESPACE;
    if (pipe2(go, O_CLOEXEC) != 0 || !freopen(run->report_path, "w", stdout))
        return 1;
    ct_bench_unpin();

    pid_t pid = fork();

    if (pid == 0) {
        /* The stock client would also sample the whole system, which we do not. */
        char *const settings[] = {"TRACY_NO_SYS_TRACE=1", "TRACY_NO_INVARIANT_CHECK=1",
                                  "CACTUS_TRACE_OUTPUT=tracy", "CACTUS_TRACE_CONTROL=off", NULL};

        dup2(go[0], STDIN_FILENO);
        execle(run->program, run->program, run->mode, NULL, settings);
        _exit(1);
    }
    ct_bench_pin(1);

    int fd = run->viewer ? connect_as_viewer() : -1;

    close(go[1]);

    uint64_t bytes = run->viewer ? read_frames(fd) : UINT64_MAX;

    if (status_of(pid) != 0 || !read_report(run, &report))
        return 1;
    return bytes < ZONE_BYTES * report.zones ? INCOMPLETE : 0;
}

static const char *measure(bool stock, const char *mode, bool viewer,
                           struct ct_bench_tracy_report *report)
{
    const struct run run = {ct_bench_built(stock ? "bench/tracy-stock" : "bench/tracy-ours"), mode,
                            viewer, ct_bench_scratch("tracy-report")};
    int status = INCOMPLETE;

    *report = (struct ct_bench_tracy_report){0};
    if (stock && access(run.program, X_OK) != 0)
        return "conda-forge's tracy-profiler-client could not be installed";
    fflush(stdout);
    for (int attempt = 0; attempt < ATTEMPTS && status == INCOMPLETE; attempt++) {
        pid_t pid = fork();

        if (pid == 0)
            _exit(run_with_viewer(&run));
        status = status_of(pid);
    }
    if (status == NO_NAMESPACE)
        return "this machine gives no private network namespace";
    if (status == INCOMPLETE)
        return "zones failed to reach the viewer in every attempt";
    if (status != 0 || !read_report(&run, report))
        ct_bench_fail("%s %s failed", run.program, mode);
    return NULL;
}

const char *ct_bench_tracy_hot(bool viewer, struct ct_bench_hot *hot)
{
    struct ct_bench_tracy_report report;
    const char *reason = measure(true, "hot", viewer, &report);

    *hot = report.hot;
    return reason;
}

const char *ct_bench_tracy_cold(struct ct_bench_cold *cold)
{
    struct ct_bench_tracy_report report;
    const char *reason = measure(true, "cold", true, &report);

    *cold = report.cold;
    return reason;
}

const char *ct_bench_tracy_load(bool stock, bool viewer, struct ct_bench_tracy_load *load)
{
    struct ct_bench_tracy_report report;
    const char *reason = measure(stock, "load", viewer, &report);

    *load = report.load;
    return reason;
}
