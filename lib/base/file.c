#include "base/file.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/descriptor.h"
#include "base/file_ledger.h"
#include "base/number.h"
#include "base/text.h"
#include "base/thread.h"
#include "base/time.h"
#include "base/trace_directory.h"

#define READER_POLL (50 * CT_MS)

_Static_assert(sizeof(off_t) == 8, "files may exceed 2 GiB: compile with -D_FILE_OFFSET_BITS=64");

/* Makes the name absolute and replaces %p, leaving room in `path` for a file's number. */
static int expand_pattern(char *path, const char *pattern, struct ct_error *error)
{
    const char *limit = path + PATH_MAX - (size_t)2 * CT_NUMBER_MAX;
    char *out = path;

    if (pattern[0] != '/') {
        if (!getcwd(path, PATH_MAX - 1))
            return CT_FAIL_ERRNO(error, "cannot write %s: no working directory", pattern);
        out += strlen(path);
        if (out[-1] != '/')
            *out++ = '/';
    }
    for (const char *at = pattern; *at; at++) {
        if (out >= limit)
            return CT_FAIL(error, ENAMETOOLONG, "the file name %.64s... is too long", pattern);
        if (at[0] == '%' && at[1] == 'p') {
            out = ct_put_i64(out, getpid());
            at++;
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
    return 0;
}

static void set_numbered_path(struct ct_file *file, unsigned number)
{
    const char *base = strrchr(file->name, '/') + 1;
    const char *dot = strrchr(base, '.');

    if (!dot || dot == base || file->is_directory)
        dot = base + strlen(base);
    if (number == 0)
        snprintf(file->path, sizeof file->path, "%s", file->name);
    else
        snprintf(file->path, sizeof file->path, "%.*s.%u%s", (int)(dot - file->name), file->name,
                 number, dot);
}

static int new_series(struct ct_file **file, const char *name, const char *pattern,
                      struct ct_error *error)
{
    if (!(*file = ct_alloc(sizeof **file + strlen(name) + 1)))
        return CT_FAIL_MEMORY(error);
    (*file)->fd = -1;
    (*file)->name = memcpy(*file + 1, name, strlen(name) + 1);
    set_numbered_path(*file, 0);
    if (((*file)->ledger = ct_file_ledger_directory(name, pattern)))
        return 0;
    ct_free(*file);
    *file = NULL;
    return CT_FAIL_MEMORY(error);
}

int ct_file_new(struct ct_file **file, const char *pattern, struct ct_error *error)
{
    char name[PATH_MAX];
    const int code = expand_pattern(name, pattern, error);

    return code ? code : new_series(file, name, pattern, error);
}

int ct_file_new_directory(struct ct_file **file, const char *pattern, struct ct_error *error)
{
    char name[PATH_MAX], last[NAME_MAX + 1];
    size_t length = strlen(pattern);

    while (length > 1 && pattern[length - 1] == '/')
        length--;

    /* The ledger is named after the last part of the pattern, which matters only if that has %p. */
    const char *slash = memrchr(pattern, '/', length), *start = slash ? slash + 1 : pattern;
    int code = expand_pattern(name, pattern, error);

    snprintf(last, sizeof last, "%.*s", (int)(pattern + length - start), start);
    if (code == 0)
        code = ct_trace_directory_resolve(name, error);
    if (code == 0 && (code = new_series(file, name, strstr(last, "%p") ? last : name, error)) == 0)
        (*file)->is_directory = true;
    return code;
}

int ct_file_borrow(struct ct_file **file, int fd, const char *name, struct ct_error *error)
{
    struct stat status;

    if (fstat(fd, &status) != 0)
        return CT_FAIL_ERRNO(error, "cannot write %s", name);
    if (!(*file = ct_alloc(sizeof **file)))
        return CT_FAIL_MEMORY(error);
    ct_text_set((*file)->path, sizeof(*file)->path, name);
    (*file)->fd = fd;
    (*file)->is_directory = S_ISDIR(status.st_mode);
    (*file)->special = !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
    (*file)->socket = S_ISSOCK(status.st_mode);
    return 0;
}

void ct_file_free(struct ct_file *file)
{
    struct ct_error error;

    if (!file)
        return;
    if (ct_file_close(file, 0, &error) != 0)
        ct_message("%s", error.text);
    ct_retention_free(&file->retention);
    ct_free(file->ledger);
    ct_free(file);
}

/* Creates the file with the lowest unused number from `*number` on. */
static int create(struct ct_file *file, unsigned *number, struct ct_error *error)
{
    for (;; ++*number) {
        set_numbered_path(file, *number);
        file->fd = ct_fd_register(
            file->is_directory ? ct_trace_directory_create(file->path)
                               : open(file->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
        if (file->fd >= 0)
            return 0;
        if (errno != EEXIST || *number == UINT_MAX)
            return CT_FAIL_ERRNO(error, "cannot create %s", file->path);
    }
}

/* Sets `special`, and fails if the name of a series of files is a directory. */
static int classify(struct ct_file *file, struct stat *status, struct ct_error *error)
{
    file->special =
        !file->is_directory && stat(file->name, status) == 0 && !S_ISREG(status->st_mode);
    if (file->special && S_ISDIR(status->st_mode))
        return CT_FAIL(error, EISDIR, "cannot write %s: it is a directory", file->name);
    return 0;
}

/* Creates nothing, since another process with the same name may be using the directory by now. */
static int check_directory(const struct ct_file *file, struct ct_error *error)
{
    const bool is_usable = ct_trace_directory_content(file->name) == CT_EMPTY_DIRECTORY;
    const char *end = is_usable ? strchr(file->name, '\0') : strrchr(file->name, '/');
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%.*s/", (int)(end - file->name), file->name);
    if (faccessat(AT_FDCWD, path, W_OK | X_OK, AT_EACCESS) != 0)
        return CT_FAIL_ERRNO(error, "cannot create %s", file->name);
    return 0;
}

int ct_file_check(struct ct_file *file, struct ct_error *error)
{
    struct stat status;
    unsigned number = file->next_number;

    if (!file->name)
        return 0;
    if (file->is_directory)
        return check_directory(file, error);

    int code = classify(file, &status, error);

    if (code == 0 && file->special && faccessat(AT_FDCWD, file->name, W_OK, AT_EACCESS) != 0)
        code = CT_FAIL_ERRNO(error, "cannot write %s", file->name);
    if (code == 0 && !file->special && (code = create(file, &number, error)) == 0) {
        unlink(file->path);
        ct_fd_close(&file->fd);
    }
    return code;
}

static int open_special(struct ct_file *file, bool pipe, struct ct_error *error)
{
    set_numbered_path(file, 0);
    for (;;) {
        file->fd = ct_fd_register(open(file->path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
        if (file->fd >= 0)
            return 0;
        if (errno != ENXIO || !pipe)
            return CT_FAIL_ERRNO(error, "cannot open %s", file->path);
        if (ct_wait(NULL, 0, ct_now() + READER_POLL) < 0)
            return CT_FAIL(error, ETIMEDOUT, "nobody reads %s", file->path);
    }
}

static struct ct_file_ledger ledger_of(const struct ct_file *file)
{
    return (struct ct_file_ledger){file->ledger, file->retention.limit};
}

void ct_file_confirm(struct ct_file *file)
{
    const struct ct_file_ledger ledger = ledger_of(file);

    file->is_provisional = false;
    if (file->keeps_across_runs && !file->special)
        ct_file_ledger_opened(&ledger, file->path, file->fd);
}

int ct_file_open(struct ct_file *file, struct ct_error *error)
{
    struct stat status;

    file->is_cut_short = false;
    if (!file->name)
        return 0;
    file->size = 0;
    file->deleted = false;
    file->piece++;

    int code = classify(file, &status, error);

    if (code == 0 && file->special)
        return open_special(file, S_ISFIFO(status.st_mode), error);
    if (code || (code = create(file, &file->next_number, error)))
        return code;
    file->next_number++;
    if (!file->is_provisional)
        ct_file_confirm(file);
    return 0;
}

int ct_file_write(struct ct_file *file, const void *data, size_t length, struct ct_error *error)
{
    struct pollfd room = {.fd = file->fd, .events = POLLOUT};
    int code = 0;

    for (const char *at = data; length && code == 0;) {
        ssize_t written = file->socket ? send(file->fd, at, length, MSG_NOSIGNAL | MSG_DONTWAIT)
                                       : write(file->fd, at, length);

        if (written >= 0) {
            at += written;
            length -= (size_t)written;
            file->size += (size_t)written;
        } else if (errno != EAGAIN && errno != EINTR) {
            code = CT_FAIL_ERRNO(error, "cannot write %s", file->path);
        } else if (ct_wait(&room, 1, CT_NEVER) == -ECANCELED) {
            code = CT_FAIL(error, ETIMEDOUT, "the reader of %s does not keep up", file->path);
        }
    }
    file->is_cut_short |= code != 0;
    return code;
}

int ct_file_check_exists(struct ct_file *file, struct ct_error *error)
{
    struct stat status;

    if (file->name && !file->special && fstat(file->fd, &status) == 0)
        file->deleted = status.st_nlink == 0;
    if (file->deleted)
        return CT_FAIL(error, ENOENT, "%s was deleted while it was written", file->path);
    return 0;
}

bool ct_file_truncate(struct ct_file *file, uint64_t size)
{
    if (file->special || size > file->size)
        return false;

    /* Seek relative to the position, since a borrowed file may have had bytes before ours. */
    off_t end = lseek(file->fd, -(off_t)(file->size - size), SEEK_CUR);

    if (end < 0 || ftruncate(file->fd, end) != 0)
        return false;
    file->size = size;
    return true;
}

int ct_file_close(struct ct_file *file, int code, struct ct_error *error)
{
    if (!file->name || file->fd < 0)
        return code;

    struct stat status;
    int missing = ct_file_check_exists(file, code ? CT_IGNORE_ERROR : error);
    bool is_kept = !missing && !file->special && fstat(file->fd, &status) == 0;
    const struct ct_file_ledger ledger = ledger_of(file);

    if (is_kept && !file->is_provisional && file->keeps_across_runs)
        ct_file_ledger_completed(&ledger, file->path, file->fd);

    int closed = ct_fd_close(&file->fd);

    if (is_kept && file->is_provisional) {
        ct_trace_remove(AT_FDCWD, file->path);
        file->next_number--;
    } else if (is_kept && file->retention.limit && !file->keeps_across_runs) {
        ct_retention_add(&file->retention, file->path, &status);
    }
    if (!file->is_cut_short && !missing && !file->is_provisional && closed == 0)
        ct_message("wrote %s", file->path);
    if (code || missing || closed == 0)
        return code ? code : missing;
    errno = -closed;
    return CT_FAIL_ERRNO(error, "cannot complete %s", file->path);
}
