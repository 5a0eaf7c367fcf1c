#include "stream/process.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/filesystem.h"
#include "base/random.h"
#include "base/text.h"
#include "base/time.h"

void ct_boot_id_parse(uint8_t id[16], const char *text)
{
    const char *at = text;

    for (size_t i = 0; i < 16 && at[0] && at[1]; i++, at += at[2] == '-' ? 3 : 2)
        id[i] = (uint8_t)strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
}

void ct_boot_id_shift(uint8_t id[16], int64_t shift)
{
    for (size_t i = 0; i < sizeof shift; i++)
        id[i] ^= (uint8_t)((uint64_t)shift >> 8 * i);
}

/*
 * A page fault or a preemption between the two clocks would add to it, so the quickest try counts.
 */
int64_t ct_wall_offset(void)
{
    uint64_t offset = 0, shortest = UINT64_MAX;

    for (int tries = 0; tries < 3; tries++) {
        const uint64_t before = ct_now(), wall = ct_time_of(CLOCK_REALTIME);
        const uint64_t elapsed = ct_now() - before;

        if (elapsed < shortest) {
            shortest = elapsed;
            offset = wall - (before + elapsed / 2);
        }
    }
    return (int64_t)offset;
}

/* The file starts with the line "monotonic SECONDS NANOSECONDS", and is new in Linux 5.6. */
int64_t ct_time_namespace_offset(int32_t pid)
{
    char path[48], text[128], *rest;

    snprintf(path, sizeof path, "/proc/%d/timens_offsets", pid);
    ct_read_text(pid == getpid() ? "/proc/self/timens_offsets" : path, text, sizeof text);

    const int64_t seconds = strtoll(text + strcspn(text, " "), &rest, 10);

    return seconds * (int64_t)CT_SECOND + strtoll(rest, NULL, 10);
}

void ct_process_describe_clock(struct ct_process *process)
{
    char uuid[64];

    memset(process->boot_id, 0, sizeof process->boot_id);
    ct_boot_id_parse(process->boot_id,
                     ct_read_text("/proc/sys/kernel/random/boot_id", uuid, sizeof uuid));
    ct_boot_id_shift(process->boot_id, ct_time_namespace_offset(getpid()));
    process->wall_offset = ct_wall_offset();
}

void ct_process_describe(struct ct_process *process)
{
    const char *name = program_invocation_short_name;

    *process = (struct ct_process){.key = ct_random(), .pid = getpid()};
    ct_process_describe_clock(process);
    ct_text_set(process->name, sizeof process->name, name && *name ? name : "program");
    gethostname(process->host, sizeof process->host - 1);
}
