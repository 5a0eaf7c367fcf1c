#include "black_box/black_box.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "base/lock.h"
#include "base/text.h"
#include "base/time.h"
#include "black_box/directory.h"

/* Under CT_LOCK_BLACK_BOX. */
static struct box {
    int fd;
    bool has_name;
    char path[PATH_MAX + NAME_MAX + 2];
    struct ct_box_extent *extents; /* a copy of the file's table */
    size_t count, capacity;
    uint64_t end; /* of the last extent */
} box = {.fd = -1};

/* Both atomic and relaxed, as they guard nothing. */
static struct ct_box_header *header;
static bool was_opened;

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static int allocate_pages(uint64_t offset, uint64_t size, struct ct_error *error)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    /* Going over that limit would raise SIGXFSZ in the host's thread. */
    getrlimit(RLIMIT_FSIZE, &limit);
    do
        errno = offset + size > limit.rlim_cur
                    ? EFBIG
                    : posix_fallocate(box.fd, (off_t)offset, (off_t)size);
    while (errno == EINTR);
    if (errno)
        return CT_FAIL_ERRNO(error, "cannot add %" PRIu64 " KiB to %s", size / CT_KIB, box.path);
    return 0;
}

static void free_pages(const struct ct_box_extent *extent)
{
    fallocate(box.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)extent->offset,
              (off_t)extent->size);
}

/* A kill cannot tear it, since an entry lies within one page. */
static bool write_entry(size_t index)
{
    const size_t size = sizeof *box.extents;

    return pwrite(box.fd, &box.extents[index], size, (off_t)(CT_BOX_TABLE_OFFSET + index * size)) ==
           (ssize_t)size;
}

static bool is_open(void)
{
    return box.fd >= 0 && ct_fd_is_ours(box.fd);
}

/* Returns the index of an extent that has its pages, and is still free in the file's table. */
static int find_room(size_t size, struct ct_error *error)
{
    size_t index = 0;

    if (!is_open())
        return CT_FAIL(error, ENODEV, "there is no black box");
    while (index < box.count &&
           (box.extents[index].kind != CT_EXTENT_FREE || box.extents[index].size != size))
        index++;
    if (index == CT_BOX_EXTENTS_MAX || !CT_RESERVE(box.extents, box.capacity, index + 1))
        return CT_FAIL(error, ENOMEM, "%s has too many parts", box.path);
    if (index == box.count) {
        box.extents[index] = (struct ct_box_extent){.offset = box.end, .size = size};

        /* The entry too, since the table must have no hole. */
        int code = allocate_pages(CT_BOX_TABLE_OFFSET + index * sizeof *box.extents,
                                  sizeof *box.extents, error);

        if (code)
            return code;
        write_entry(box.count++);
        box.end += size;
    }

    int code = allocate_pages(box.extents[index].offset, size, error);

    return code ? code : (int)index;
}

static void set_extent(size_t index, enum ct_extent_kind kind, const void *memory)
{
    box.extents[index].kind = kind;
    box.extents[index].address = (uintptr_t)memory;
    write_entry(index);
    if (kind == CT_EXTENT_FREE)
        free_pages(&box.extents[index]);
}

/* The child of a fork must not write to its parent's box, or keep its lock. NULL on failure. */
static char *map_pages(uint64_t offset, size_t size)
{
    char *memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, box.fd, (off_t)offset);

    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_DONTFORK);
    return memory;
}

static int map_extent(void **memory, enum ct_extent_kind kind, size_t size, struct ct_error *error)
{
    const int index = find_room(size, error);

    if (index < 0)
        return index;

    char *fresh = map_pages(box.extents[index].offset, size);

    /* Each page is written, since MAP_POPULATE may leave a fault for the first write. */
    if (fresh && *memory)
        memcpy(fresh, *memory, size);
    else if (fresh)
        memset(fresh, 0, size);
    if (fresh && *memory &&
        mremap(fresh, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, *memory) == MAP_FAILED) {
        munmap(fresh, size);
        fresh = NULL;
    }
    if (!fresh) {
        free_pages(&box.extents[index]);
        return CT_FAIL(error, ENOMEM, "cannot map %zu KiB of %s", size / CT_KIB, box.path);
    }
    *memory = *memory ? *memory : fresh;
    set_extent((size_t)index, kind, *memory);
    return 0;
}

int ct_black_box_map(void **memory, enum ct_extent_kind kind, size_t size, struct ct_error *error)
{
    ct_lock(CT_LOCK_BLACK_BOX);
    int code = map_extent(memory, kind, CT_ROUND_UP(size, page_size()), error);
    ct_unlock(CT_LOCK_BLACK_BOX);
    return code;
}

void ct_black_box_unmap(void *memory, size_t size)
{
    ct_lock(CT_LOCK_BLACK_BOX);
    munmap(memory, size);
    for (size_t i = 0; i < box.count; i++)
        if (box.extents[i].address == (uintptr_t)memory && is_open())
            set_extent(i, CT_EXTENT_FREE, NULL);
    ct_unlock(CT_LOCK_BLACK_BOX);
}

int ct_box_area_allocate(struct ct_box_area *area, enum ct_extent_kind kind, size_t size,
                         struct ct_error *error)
{
    size = CT_ROUND_UP(size, page_size());
    ct_lock(CT_LOCK_BLACK_BOX);
    int index = find_room(size, error);
    if (index >= 0) {
        set_extent((size_t)index, kind, NULL);
        *area = (struct ct_box_area){(uint32_t)index, size};
    }
    ct_unlock(CT_LOCK_BLACK_BOX);
    return CT_MIN(index, 0);
}

void ct_box_area_free(struct ct_box_area *area)
{
    ct_lock(CT_LOCK_BLACK_BOX);
    if (area->size && is_open())
        set_extent(area->index, CT_EXTENT_FREE, NULL);
    ct_unlock(CT_LOCK_BLACK_BOX);
    *area = (struct ct_box_area){0};
}

bool ct_box_area_write(const struct ct_box_area *area, size_t at, const void *data, size_t size)
{
    ct_lock(CT_LOCK_BLACK_BOX);
    bool written =
        area->size && at + size <= area->size && is_open() &&
        pwrite(box.fd, data, size, (off_t)(box.extents[area->index].offset + at)) == (ssize_t)size;
    ct_unlock(CT_LOCK_BLACK_BOX);
    return written;
}

static struct ct_box_header *mapped_header(void)
{
    return __atomic_load_n(&header, __ATOMIC_RELAXED);
}

void ct_black_box_set_checkpoint(const struct ct_box_area *area, size_t size)
{
    /* The fences keep the store after the history's, and before those that free the rings' room. */
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (mapped_header())
        __atomic_store_n(&mapped_header()->checkpoint,
                         area ? (uint64_t)area->index << 32 | size : 0, __ATOMIC_RELAXED);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

void ct_black_box_note_signal(int number)
{
    struct ct_box_header *mapped = mapped_header();
    int32_t none = 0;

    /* The first signal is the cause. Relaxed: only a reader after the death sees it. */
    if (mapped && __atomic_compare_exchange_n(&mapped->signal, &none, number, false,
                                              __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        mapped->signal_tid = gettid();
}

static int create_file(const char *directory, const struct ct_process *process,
                       struct ct_error *error)
{
    box.has_name = directory != NULL;
    if (directory) {
        snprintf(box.path, sizeof box.path, "%s/%s-%" PRId32 "-%08" PRIx32 CT_BOX_SUFFIX, directory,
                 process->name, process->pid, (uint32_t)process->key);
        box.fd = open(box.path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    } else {
        ct_text_set(box.path, sizeof box.path, "the black box");
        box.fd = memfd_create("cactus_trace", MFD_CLOEXEC);
    }
    box.has_name &= box.fd >= 0;
    if ((box.fd = ct_fd_register(box.fd)) < 0 || !ct_box_is_abandoned(box.fd))
        return CT_FAIL_ERRNO(error, "cannot create %s", box.path);
    box.end = CT_BOX_DATA_OFFSET;
    return allocate_pages(0, page_size(), error);
}

int ct_black_box_open(const char *directory, const struct ct_process *process,
                      struct ct_error *error)
{
    struct ct_box_header *mapped = NULL;

    ct_lock(CT_LOCK_BLACK_BOX);

    int code = create_file(directory, process, error);

    if (code == 0 && !(mapped = (void *)map_pages(0, page_size())))
        code = CT_FAIL(error, ENOMEM, "cannot map %s", box.path);
    if (mapped) {
        *mapped = (struct ct_box_header){
            .version = CT_BOX_VERSION, .created_at = ct_now(), .process = *process};
        memcpy(mapped->magic, CT_BOX_MAGIC, sizeof mapped->magic);
        __atomic_store_n(&header, mapped, __ATOMIC_RELAXED);
        __atomic_store_n(&was_opened, true, __ATOMIC_RELAXED);
    }
    ct_unlock(CT_LOCK_BLACK_BOX);
    if (code)
        ct_black_box_close();
    return code;
}

void ct_black_box_remove(void)
{
    ct_lock(CT_LOCK_BLACK_BOX);
    if (mapped_header())
        mapped_header()->is_closed = true;
    if (box.has_name)
        unlink(box.path);
    box.has_name = false;
    ct_unlock(CT_LOCK_BLACK_BOX);
}

void ct_black_box_close(void)
{
    ct_black_box_remove();
    ct_lock(CT_LOCK_BLACK_BOX);

    /* A ring that a thread still has keeps the file alive, so the rest gives its pages back. */
    for (size_t i = 0; i < box.count; i++)
        if (!box.extents[i].address)
            free_pages(&box.extents[i]);

    struct ct_box_header *mapped = __atomic_exchange_n(&header, NULL, __ATOMIC_RELAXED);

    if (mapped)
        munmap(mapped, page_size());
    ct_fd_close(&box.fd);
    ct_free(box.extents);
    box = (struct box){.fd = -1};
    ct_unlock(CT_LOCK_BLACK_BOX);
}

void ct_black_box_forget(void)
{
    ct_free(box.extents);
    box = (struct box){.fd = -1};
    header = NULL;
    was_opened = false;
}

int ct_black_box_fd(void)
{
    ct_lock(CT_LOCK_BLACK_BOX);
    int fd = box.fd;
    ct_unlock(CT_LOCK_BLACK_BOX);
    return fd;
}

bool ct_black_box_was_opened(void)
{
    return __atomic_load_n(&was_opened, __ATOMIC_RELAXED);
}
