#include "record/memlock_limit.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/filesystem.h"
#include "base/parse.h"
#include "base/symbol_users.h"

/* `field` is the start of a line of /proc/self/status. */
static uint64_t status_bytes(const char *field)
{
    char status[4096];
    const char *line = strstr(ct_read_text("/proc/self/status", status, sizeof status), field);
    uint64_t bytes = 0;

    if (line) {
        struct ct_strview rest = ct_strview(line + strlen(field));

        ct_parse_size(ct_strview_split(&rest, '\n'), &bytes);
    }
    return bytes;
}

/*
 * The limit, or UINT64_MAX if a new mapping with those flags does not count against it. The only
 * way to find out is to map more than it allows. PROT_NONE keeps that from using any memory.
 */
static uint64_t limit_for(int flags)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur > PTRDIFF_MAX)
        return UINT64_MAX;

    size_t too_much = (size_t)limit.rlim_cur + 1;
    void *probe = mmap(NULL, too_much, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

    if (probe == MAP_FAILED)
        return errno == EAGAIN ? limit.rlim_cur : UINT64_MAX;
    munmap(probe, too_much);
    return UINT64_MAX;
}

/* The C library alone has the name if nothing imports it. In a static program no module has it. */
static bool may_call_mlockall(void)
{
    return ct_symbol_users("mlockall").count != 1;
}

struct ct_lockable ct_lockable(void)
{
    const uint64_t limit = limit_for(MAP_LOCKED);

    if (limit == UINT64_MAX)
        return (struct ct_lockable){UINT64_MAX, false};

    const bool is_locked = limit_for(0) != UINT64_MAX;
    const uint64_t used = status_bytes(is_locked ? "VmLck:" : "VmSize:");

    if (!is_locked && (used >= limit || !may_call_mlockall()))
        return (struct ct_lockable){UINT64_MAX, false};
    return (struct ct_lockable){limit - CT_MIN(used, limit), is_locked};
}

bool ct_explain_locked_memory(uint64_t needed, struct ct_error *error)
{
    uint64_t limit = limit_for(0);

    if (limit == UINT64_MAX)
        return false;
    ct_error_set(error, 0,
                 "%s; memory is locked, and this needs %" PRIu64 " KiB on top of the %" PRIu64
                 " KiB in use, but the limit is %" PRIu64 " KiB: raise RLIMIT_MEMLOCK (ulimit -l), "
                 "or lower CACTUS_TRACE_RING, CACTUS_TRACE_POOL and CACTUS_TRACE_BUFFER",
                 error->text, needed / CT_KIB, status_bytes("VmLck:") / CT_KIB, limit / CT_KIB);
    return true;
}
