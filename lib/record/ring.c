#include "record/ring.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/parse.h"

#define RESERVE_MAX 8192

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

size_t ct_ring_size(size_t bytes)
{
    return CT_ROUND_UP(CT_MAX(bytes, CT_RING_MIN), page_size());
}

static uint64_t locked_bytes(void)
{
    char status[4096];
    const char *line = strstr(ct_read_text("/proc/self/status", status, sizeof status), "VmLck:");
    uint64_t bytes = 0;

    if (line) {
        struct ct_word rest = ct_word(line + strlen("VmLck:"));

        ct_parse_size(ct_word_split(&rest, '\n'), &bytes);
    }
    return bytes;
}

bool ct_explain_locked_memory(size_t needed, struct ct_error *error)
{
    uint64_t locked = locked_bytes();
    struct rlimit limit;

    if (locked == 0 || getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || locked > limit.rlim_cur ||
        locked + needed <= limit.rlim_cur)
        return false;
    ct_error_set(error, 0,
                 "memory is locked, and this needs %zu KiB on top of the %zu KiB in use, but the "
                 "limit is %zu KiB: raise RLIMIT_MEMLOCK (ulimit -l), or lower CACTUS_TRACE_RING, "
                 "CACTUS_TRACE_POOL and CACTUS_TRACE_BUFFER",
                 needed / CT_KIB, locked / CT_KIB, limit.rlim_cur / CT_KIB);
    return true;
}

int ct_ring_create(struct ct_ring **ring, size_t bytes, struct ct_error *error)
{
    size_t header = page_size();
    char *memory = mmap(NULL, header + bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

    if (memory == MAP_FAILED) {
        int code = CT_FAIL_ERRNO(error, "cannot allocate a ring of %zu KiB", bytes / CT_KIB);

        return ct_explain_locked_memory(bytes, error) ? -ENOMEM : code;
    }

    /* Otherwise a fork would make each page copy-on-write, and the loop would fault on it. */
    madvise(memory + header, bytes, MADV_WIPEONFORK);

    /* MAP_POPULATE is only a request. Not zero, so that the kernel cannot merge the pages. */
    for (size_t at = header; at < header + bytes; at += header)
        *(volatile uintptr_t *)(void *)(memory + at) = (uintptr_t)(memory + at);

    struct ct_ring *made = (void *)memory;

    made->head = made->tail = made->data = (void *)(memory + header);
    made->end = made->data + bytes / sizeof(uint64_t);
    made->reserve = CT_MIN(ct_ring_words(made) / 8, RESERVE_MAX);
    made->bytes = bytes;
    made->state = CT_RING_SPARE;
    *ring = made;
    return 0;
}

void ct_ring_destroy(struct ct_ring *ring)
{
    munmap(ring, page_size() + ring->bytes);
}
