#include "stream/process.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/filesystem.h"
#include "base/random.h"
#include "base/text.h"
#include "base/time.h"

/* The file holds a UUID: pairs of hex digits, in groups with a dash between them. */
static void read_boot_id(uint8_t id[16])
{
    char text[64];
    const char *at = ct_read_text("/proc/sys/kernel/random/boot_id", text, sizeof text);

    for (size_t i = 0; i < 16 && at[0] && at[1]; i++, at += at[2] == '-' ? 3 : 2)
        id[i] = (uint8_t)strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
}

int64_t ct_wall_offset(void)
{
    return (int64_t)(ct_time_of(CLOCK_REALTIME) - ct_now());
}

void ct_process_describe(struct ct_process *process)
{
    const char *name = program_invocation_short_name;

    *process = (struct ct_process){
        .key = ct_random(),
        .wall_offset = ct_wall_offset(),
        .pid = getpid(),
    };
    read_boot_id(process->boot_id);
    ct_text_set(process->name, sizeof process->name, name && *name ? name : "program");
    gethostname(process->host, sizeof process->host - 1);
}
