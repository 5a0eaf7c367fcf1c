/* Locks its memory as an ordinary user would: with no capability, and a limit of 8 MiB. */
#include <cactus_trace/cactus_trace.h>
#include <linux/capability.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "programs/host.h"

#define LIMIT (8 << 20)

static void become_ordinary(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct none[2] = {0};

    skip_unless(!CT_ANY_SANITIZER, "a sanitizer's memory cannot be locked");
    skip_unless(sysconf(_SC_PAGESIZE) == 4096, "the sizes are those for pages of 4 KiB");
    skip_unless(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){LIMIT, LIMIT}) == 0,
                "RLIMIT_MEMLOCK is below 8 MiB");
    REQUIRE(syscall(SYS_capset, &header, none) == 0);
}

static int record(void)
{
    int code = 0;

    for (int tick = 0; tick < 2000 && code == 0; tick++) {
        CACTUS_TRACE_SCOPE("tick");
        CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "error %f", tick / 3.0);
        if (tick % 200 == 0)
            code = cactus_trace_flush();
    }
    return code;
}

static void use_up_the_limit(void)
{
    while (mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
        continue;
}

/* A letter for each step: l(ock), i(nit), r(egister), u(se up the limit), w(rite events). */
static void run(const char *steps)
{
    int code = 0;

    become_ordinary();
    for (; *steps && code == 0; steps++) {
        if (*steps == 'l')
            REQUIRE(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
        else if (*steps == 'i')
            code = cactus_trace_init(NULL);
        else if (*steps == 'r')
            code = cactus_trace_thread_register("loop", 0);
        else if (*steps == 'u')
            use_up_the_limit();
        else
            code = record();
    }
    dprintf(STDOUT_FILENO, "%s\n", cactus_trace_error());
    report("code", code);
    report("locked_kib", status_number(getpid(), "VmLck:"));
    CACTUS_TRACE_INSTANT("goes on");
}

SCENARIOS({"run", run})
