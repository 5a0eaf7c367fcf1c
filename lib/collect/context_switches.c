#include "collect/context_switches.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/descriptor.h"

#define BUFFER_BYTES (128 * CT_KIB) /* 8,192 records */
#define RECORD_MAX 64

static int map_buffer(struct ct_context_switches *switches)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);

    /* It counts as locked memory, of which an ordinary user has little: settle for less. */
    for (size_t bytes = CT_MAX(BUFFER_BYTES, page); bytes >= page; bytes /= 2) {
        void *memory =
            mmap(NULL, page + bytes, PROT_READ | PROT_WRITE, MAP_SHARED, switches->fd, 0);

        if (memory != MAP_FAILED) {
            switches->header = memory;
            switches->mapped = page + bytes;
            return 0;
        }
    }
    ct_fd_close(&switches->fd);
    return -ENOMEM;
}

int ct_context_switches_open(struct ct_context_switches *switches, int32_t tid)
{
    /* Leaving out the kernel's own events is what allows this without privilege. */
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_PAGE_FAULTS,
        .sample_period = 1,
        .sample_type = PERF_SAMPLE_TIME,
        .sample_id_all = 1,
        .context_switch = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
    };

    switches->fd = ct_fd_register(
        (int)syscall(SYS_perf_event_open, &attributes, tid, -1, -1, PERF_FLAG_FD_CLOEXEC));
    return switches->fd < 0 ? -errno : map_buffer(switches);
}

void ct_context_switches_close(struct ct_context_switches *switches)
{
    munmap(switches->header, switches->mapped);
    ct_fd_close(&switches->fd);
}

/* Records are made of whole words, so no word straddles the buffer's end. */
static const void *word_at(const struct perf_event_mmap_page *header, uint64_t position)
{
    return (const char *)header + header->data_offset + position % header->data_size;
}

static bool classify(const struct perf_event_header *record, enum ct_context_switch_kind *kind)
{
    if (record->type == PERF_RECORD_SAMPLE)
        *kind = CT_SWITCH_PAGE_FAULT;
    else if (record->type == PERF_RECORD_LOST)
        *kind = CT_SWITCH_LOST;
    else if (record->type != PERF_RECORD_SWITCH)
        return false;
    else if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
        *kind = CT_SWITCH_RESUMED;
    else if (record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT)
        *kind = CT_SWITCH_PREEMPTED;
    else
        *kind = CT_SWITCH_BLOCKED;
    return true;
}

bool ct_context_switches_next(struct ct_context_switches *switches, uint64_t until,
                              struct ct_context_switch *next)
{
    struct perf_event_mmap_page *header = switches->header;
    /* Pairs with the kernel's barrier before it moves the head. */
    uint64_t head = __atomic_load_n(&header->data_head, __ATOMIC_ACQUIRE);

    /* The kernel reports a loss only once it has room again, which is too late to be of use. */
    if (head - header->data_tail + RECORD_MAX >= header->data_size)
        switches->full_at = head;
    while (header->data_tail != (switches->full_at ? switches->full_at : head)) {
        const struct perf_event_header *record = word_at(header, header->data_tail);
        uint64_t end = header->data_tail + record->size;
        bool wanted = classify(record, &next->kind);

        next->time = *(const uint64_t *)word_at(header, end - sizeof next->time); /* always last */
        if (wanted && next->time > until)
            return false;
        /* Pairs with the kernel's read of the tail before it writes over the record. */
        __atomic_store_n(&header->data_tail, end, __ATOMIC_RELEASE);
        if (wanted)
            return true;
    }
    if (!switches->full_at)
        return false;
    switches->full_at = 0;
    *next = (struct ct_context_switch){.kind = CT_SWITCH_LOST};
    return true;
}
