#include "record/memlock_limit.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/filesystem.h"
#include "base/parse.h"

static uint64_t locked_bytes(void)
{
    char status[4096];
    const char *line = strstr(ct_read_text("/proc/self/status", status, sizeof status), "VmLck:");
    uint64_t bytes = 0;

    if (line) {
        struct ct_strview rest = ct_strview(line + strlen("VmLck:"));

        ct_parse_size(ct_strview_split(&rest, '\n'), &bytes);
    }
    return bytes;
}

/*
 * The limit, or UINT64_MAX if new mappings do not count against it. The only way to find out is to
 * map more than it allows. PROT_NONE keeps that from using any memory.
 */
static uint64_t limit_in_force(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur > PTRDIFF_MAX)
        return UINT64_MAX;

    size_t too_much = limit.rlim_cur + 1;
    void *probe = mmap(NULL, too_much, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (probe == MAP_FAILED)
        return errno == EAGAIN ? limit.rlim_cur : UINT64_MAX;
    munmap(probe, too_much);
    return UINT64_MAX;
}

uint64_t ct_lockable_bytes(void)
{
    uint64_t limit = limit_in_force();

    if (limit == UINT64_MAX)
        return limit;

    uint64_t locked = locked_bytes();

    return limit - CT_MIN(locked, limit);
}

bool ct_explain_locked_memory(uint64_t needed, struct ct_error *error)
{
    uint64_t limit = limit_in_force();

    if (limit == UINT64_MAX)
        return false;
    ct_error_set(error, 0,
                 "%s; memory is locked, and this needs %" PRIu64 " KiB on top of the %" PRIu64
                 " KiB in use, but the limit is %" PRIu64 " KiB: raise RLIMIT_MEMLOCK (ulimit -l), "
                 "or lower CACTUS_TRACE_RING, CACTUS_TRACE_POOL and CACTUS_TRACE_BUFFER",
                 error->text, needed / CT_KIB, locked_bytes() / CT_KIB, limit / CT_KIB);
    return true;
}
