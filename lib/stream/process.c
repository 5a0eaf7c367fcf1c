#include "stream/process.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/random.h"
#include "base/text.h"
#include "base/time.h"

static void read_boot_id(uint8_t id[16])
{
    static const char hex[] = "0123456789abcdef";
    char text[64];
    size_t digits = 0;

    ct_read_text("/proc/sys/kernel/random/boot_id", text, sizeof text);
    for (const char *at = text; *at && digits < 32; at++) {
        const char *digit = strchr(hex, *at);

        if (digit) {
            id[digits / 2] = (uint8_t)(id[digits / 2] << 4 | (digit - hex));
            digits++;
        }
    }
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
