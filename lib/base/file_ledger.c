#include "base/file_ledger.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
#ifndef STATX_BTIME
#include <linux/stat.h>
#endif

#include "base/alloc.h"
#include "base/error.h"
#include "base/filesystem.h"
#include "base/min_heap.h"
#include "base/time.h"
#include "base/trace_directory.h"

/* An entry's contents, in the host's byte order. Later releases read it, so it can only grow. */
struct entry {
    uint64_t serial; /* orders the files, since a robot's wall clock may be set back */
    /* A file system reuses inode numbers, so the time of birth goes with it; 0 if there is none. */
    uint64_t inode, born_at;
    uint64_t is_complete; /* if not, its writer runs or was killed, and the rest is not known */
    uint64_t size, modified_at;
};

struct listed {
    struct entry entry;
    char name[NAME_MAX + 1];
};

char *ct_file_ledger_directory(const char *name, const char *pattern)
{
    const char *slash = strrchr(pattern, '/');
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%.*s/.%s.kept", (int)(strrchr(name, '/') - name),
                          name, slash ? slash + 1 : pattern);

    return ct_copy(path, CT_MIN((size_t)length, sizeof path - 1));
}

/* 0 if the file system or the kernel does not say. musl has statx() only from 1.2.5. */
static uint64_t time_of_birth(int fd)
{
    struct statx status;

    if (syscall(SYS_statx, fd, "", AT_EMPTY_PATH, STATX_BTIME, &status) != 0 ||
        !(status.stx_mask & STATX_BTIME))
        return 0;
    return (uint64_t)status.stx_btime.tv_sec * CT_SECOND + status.stx_btime.tv_nsec;
}

static bool describe(int fd, struct entry *entry)
{
    struct stat status;

    if (fstat(fd, &status) != 0)
        return false;
    entry->inode = status.st_ino;
    entry->born_at = time_of_birth(fd);
    entry->size = (uint64_t)status.st_size;
    entry->modified_at = ct_nanoseconds(status.st_mtim);
    return S_ISREG(status.st_mode) || S_ISDIR(status.st_mode);
}

static bool is_unchanged(int fd, const struct entry *then)
{
    struct entry now;

    return describe(fd, &now) && now.inode == then->inode && now.born_at == then->born_at &&
           (!then->is_complete || (now.size == then->size && now.modified_at == then->modified_at));
}

static bool read_entry(int ledger, const char *name, struct entry *entry)
{
    int fd = openat(ledger, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    bool whole = fd >= 0 && read(fd, entry, sizeof *entry) == sizeof *entry;

    if (fd >= 0)
        close(fd);
    return whole;
}

static bool write_entry(int ledger, const char *name, const struct entry *entry)
{
    int fd = openat(ledger, name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    bool whole = fd >= 0 && write(fd, entry, sizeof *entry) == sizeof *entry;

    return fd >= 0 && close(fd) == 0 && whole;
}

struct listing {
    int ledger, files; /* the two directories */
    struct listed *items;
    size_t capacity;
    struct ct_min_heap by_serial; /* of the files that may be deleted, with their indices */
    uint64_t last_serial;
};

/* An entry whose file is gone, or has been changed or replaced, is forgotten. */
static void list_file(struct listing *listing, const char *name)
{
    const size_t index = listing->by_serial.count;
    struct listed item;

    if (!read_entry(listing->ledger, name, &item.entry))
        return;
    listing->last_serial = CT_MAX(listing->last_serial, item.entry.serial);
    snprintf(item.name, sizeof item.name, "%s", name);

    int fd = openat(listing->files, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    if (fd < 0 ? errno == ENOENT || errno == ELOOP : !is_unchanged(fd, &item.entry)) {
        unlinkat(listing->ledger, name, 0);
    } else if (fd >= 0 && (item.entry.is_complete || flock(fd, LOCK_SH | LOCK_NB) == 0) &&
               CT_RESERVE(listing->items, listing->capacity, index + 1)) {
        listing->items[index] = item;
        ct_min_heap_push(&listing->by_serial, (struct ct_min_heap_entry){item.entry.serial, index});
    }
    if (fd >= 0)
        close(fd);
}

static void report(const char *action, const char *path)
{
    struct ct_error error;

    ct_error_set(&error, errno, "cannot %s %s", action, path);
    ct_message("%s", error.text);
}

static void delete_oldest(struct listing *listing, uint64_t limit)
{
    for (; listing->by_serial.count > limit; ct_min_heap_pop(&listing->by_serial)) {
        const char *name = listing->items[listing->by_serial.entries[0].tie].name;

        if (ct_trace_remove(listing->files, name) == 0 || errno == ENOENT)
            unlinkat(listing->ledger, name, 0);
        else
            report("delete", name);
    }
}

/* Deleting comes before the new entry, since the disk may be full. */
static void enter(const struct ct_file_ledger *ledger, const char *path, int fd, bool is_complete)
{
    const char *name = strrchr(path, '/') + 1;
    struct entry entry = {.is_complete = is_complete};

    mkdir(ledger->directory, 0777);

    struct ct_directory_reader reader = {
        .fd = open(ledger->directory, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)};
    struct listing listing = {.ledger = reader.fd};

    listing.files = reader.fd < 0 ? -1 : openat(reader.fd, "..", O_PATH | O_CLOEXEC);
    if (listing.files >= 0) {
        for (const char *other; (other = ct_directory_next(&reader));)
            if (strcmp(other, name) != 0)
                list_file(&listing, other);
        delete_oldest(&listing, ledger->limit - is_complete);
    }
    entry.serial = listing.last_serial + 1;
    if (listing.files < 0 || !describe(fd, &entry) || !write_entry(listing.ledger, name, &entry))
        report("write to", ledger->directory);
    if (listing.files >= 0)
        close(listing.files);
    if (reader.fd >= 0)
        close(reader.fd);
    ct_free(listing.items);
    ct_min_heap_free(&listing.by_serial);
}

void ct_file_ledger_opened(const struct ct_file_ledger *ledger, const char *path, int fd)
{
    flock(fd, LOCK_EX | LOCK_NB);
    enter(ledger, path, fd, false);
}

void ct_file_ledger_completed(const struct ct_file_ledger *ledger, const char *path, int fd)
{
    enter(ledger, path, fd, true);
}
