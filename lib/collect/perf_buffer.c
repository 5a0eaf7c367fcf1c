#include "collect/perf_buffer.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/descriptor.h"
#include "stream/process.h"

int ct_perf_event_open(struct perf_event_attr attributes, int32_t tid, int cpu)
{
    attributes.size = sizeof attributes;
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.exclude_kernel = attributes.exclude_hv = attributes.use_clockid = 1;
    attributes.clockid = CLOCK_MONOTONIC;

    int fd = ct_fd_register(
        (int)syscall(SYS_perf_event_open, &attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC));

    return fd < 0 ? -errno : fd;
}

int ct_perf_buffer_open(struct ct_perf_buffer *buffer, int fd, size_t bytes, size_t record_max)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const int access = record_max ? PROT_READ | PROT_WRITE : PROT_READ;

    if (fd < 0)
        return fd;

    /* It counts as locked memory, of which an ordinary user has little: settle for less. */
    for (bytes = CT_MAX(bytes, page); bytes >= CT_MAX(page, 8 * record_max); bytes /= 2) {
        void *memory = mmap(NULL, page + bytes, access, MAP_SHARED, fd, 0);

        if (memory != MAP_FAILED) {
            *buffer = (struct ct_perf_buffer){
                fd, memory, page + bytes, record_max, 0, ct_time_namespace_offset(getpid())};
            return 0;
        }
    }
    ct_fd_close(&fd);
    return -ENOMEM;
}

void ct_perf_buffer_close(struct ct_perf_buffer *buffer)
{
    if (!buffer->header)
        return;
    munmap(buffer->header, buffer->mapped);
    ct_fd_close(&buffer->fd);
    buffer->header = NULL;
}

bool ct_perf_buffer_peek(struct ct_perf_buffer *buffer, struct perf_event_header *record)
{
    const struct perf_event_mmap_page *header = buffer->header;

    if (!header)
        return false;

    const uint64_t head = ct_perf_buffer_head(buffer);

    if (head - header->data_tail + buffer->record_max >= header->data_size)
        buffer->full_at = head;
    while (header->data_tail != (buffer->full_at ? buffer->full_at : head)) {
        memcpy(record, ct_perf_buffer_at(buffer, header->data_tail), sizeof *record);
        if (record->type != PERF_RECORD_LOST)
            return true;
        ct_perf_buffer_pop(buffer, record);
    }
    *record = (struct perf_event_header){.type = PERF_RECORD_LOST};
    return buffer->full_at != 0;
}

void ct_perf_buffer_pop(struct ct_perf_buffer *buffer, const struct perf_event_header *record)
{
    if (record->size == 0)
        buffer->full_at = 0;
    /* Pairs with the kernel's read of the tail before it writes over the record. */
    __atomic_store_n(&buffer->header->data_tail, buffer->header->data_tail + record->size,
                     __ATOMIC_RELEASE);
}
