#include "record/memlock_limit.h"

#include <inttypes.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/filesystem.h"
#include "base/parse.h"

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

    size_t too_much = limit.rlim_cur + 1;
    void *probe = mmap(NULL, too_much, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

    if (probe == MAP_FAILED)
        return errno == EAGAIN ? limit.rlim_cur : UINT64_MAX;
    munmap(probe, too_much);
    return UINT64_MAX;
}

/* The names of the symbols that the module imports and exports. Empty for a static program. */
static struct ct_strview symbol_names(const struct dl_phdr_info *module)
{
    const ElfW(Dyn) *entry = NULL;
    uintptr_t address = 0;
    size_t size = 0;

    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const ElfW(Dyn) *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            address = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
    }

    /* The loader relocates this address only where the dynamic section is writable. */
    address += address < module->dlpi_addr ? module->dlpi_addr : 0;
    return (struct ct_strview){address ? (const char *)address : "", size};
}

static int count_if_it_names_mlockall(struct dl_phdr_info *module, size_t size, void *count)
{
    const struct ct_strview names = symbol_names(module);

    (void)size;
    *(int *)count += memmem(names.text, names.length, "mlockall", sizeof "mlockall") != NULL;
    return 0;
}

/* The C library alone has the name if nothing imports it. In a static program no module has it. */
static bool may_call_mlockall(void)
{
    int count = 0;

    dl_iterate_phdr(count_if_it_names_mlockall, &count);
    return count != 1;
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
