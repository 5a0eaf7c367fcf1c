#include "stream/process.h"

#include <errno.h>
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

int64_t ct_wall_offset(void)
{
    return (int64_t)(ct_time_of(CLOCK_REALTIME) - ct_now());
}

void ct_process_describe(struct ct_process *process)
{
    const char *name = program_invocation_short_name;
    char uuid[64];

    *process = (struct ct_process){
        .key = ct_random(),
        .wall_offset = ct_wall_offset(),
        .pid = getpid(),
    };
    ct_boot_id_parse(process->boot_id,
                     ct_read_text("/proc/sys/kernel/random/boot_id", uuid, sizeof uuid));
    ct_text_set(process->name, sizeof process->name, name && *name ? name : "program");
    gethostname(process->host, sizeof process->host - 1);
}
