#include "merge/clocks.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/parse.h"
#include "base/time.h"
#include "cli/status.h"
#include "stream/process.h"

#define SHIFT_MAX (INT64_C(1) << 61) /* 73 years, so that a few of them add up safely */

/* An --offset option. */
struct offset {
    char name[PATH_MAX]; /* of a file or host, or "" */
    int64_t ns;
};

static int parse_offset(const char *text, struct offset *offset, struct ct_error *error)
{
    const char *equals = strrchr(text, '=');
    const char *time = equals ? equals + 1 : text;
    size_t length = equals ? (size_t)(equals - text) : 0;
    uint64_t ns;

    if (length >= sizeof offset->name ||
        !ct_parse_duration(ct_strview(time + (*time == '-' || *time == '+')), &ns) ||
        ns > SHIFT_MAX)
        return CT_FAIL_USAGE(error,
                             "--offset cannot be '%s'; it takes a file or host and a time, such "
                             "as arm.ctrace=-2.5ms",
                             text);
    memcpy(offset->name, text, length);
    offset->name[length] = '\0';
    offset->ns = *time == '-' ? -(int64_t)ns : (int64_t)ns;
    return 0;
}

int ct_clocks_check(const struct ct_arguments *offsets, struct ct_error *error)
{
    struct offset offset;
    int code = 0;

    for (size_t i = 0; offsets && i < offsets->count && code == 0; i++)
        code = parse_offset(offsets->items[i], &offset, error);
    return code;
}

static const struct ct_process *process_of(const struct ct_merge_file *file)
{
    return &file->input->window.process;
}

static bool has_boot_id(const struct ct_merge_file *file)
{
    static const uint8_t none[sizeof process_of(file)->boot_id];

    return memcmp(process_of(file)->boot_id, none, sizeof none) != 0;
}

static bool share_boot(const struct ct_merge_file *a, const struct ct_merge_file *b)
{
    return has_boot_id(a) &&
           !memcmp(process_of(a)->boot_id, process_of(b)->boot_id, sizeof process_of(a)->boot_id);
}

static bool is_same_file(const char *a, const char *b)
{
    struct stat one;
    struct stat other;

    return !strcmp(a, b) || (stat(a, &one) == 0 && stat(b, &other) == 0 &&
                             one.st_dev == other.st_dev && one.st_ino == other.st_ino);
}

static bool offset_applies(const struct offset *offset, const struct ct_merge_file *file,
                           const struct ct_merge_file *first)
{
    if (!*offset->name)
        return file != first && !share_boot(file, first);
    return is_same_file(offset->name, file->path) || !strcmp(offset->name, process_of(file)->host);
}

static int apply_offset(struct ct_merge_file *files, size_t count, const char *text,
                        struct ct_error *error)
{
    struct offset offset;
    size_t moved = 0;
    int code = parse_offset(text, &offset, error);

    for (size_t i = 0; i < count && code == 0; i++) {
        if (offset_applies(&offset, &files[i], files)) {
            int64_t sum = files[i].shift.correction + offset.ns;

            files[i].shift.correction = CT_MAX(CT_MIN(sum, SHIFT_MAX), -SHIFT_MAX);
            moved++;
        }
    }
    if (code || moved)
        return code;
    if (*offset.name)
        return CT_FAIL_USAGE(error,
                             "--offset names '%s', which is neither an input nor the host of one",
                             offset.name);
    return CT_FAIL_USAGE(error, "all inputs share one clock, so --offset needs a name: FILE=%s",
                         text);
}

/* That of its boot's latest file: if the wall clock was set, it was wrong before. */
static int64_t wall_offset_of(const struct ct_merge_file *files, size_t count,
                              const struct ct_merge_file *file)
{
    const struct ct_merge_file *latest = file;

    for (const struct ct_merge_file *other = files; other < files + count; other++)
        if (share_boot(file, other) && other->input->window.time >= latest->input->window.time)
            latest = other;
    return process_of(latest)->wall_offset;
}

/* All files of one boot move together. */
static int align_boots(struct ct_merge_file *files, size_t count,
                       const struct ct_merge_file *reference, struct ct_error *error)
{
    for (struct ct_merge_file *file = files; file < files + count; file++) {
        int64_t *alignment = &file->shift.alignment;

        if (!has_boot_id(file))
            continue;
        if (__builtin_sub_overflow(wall_offset_of(files, count, file),
                                   wall_offset_of(files, count, reference), alignment) ||
            *alignment > SHIFT_MAX || *alignment < -SHIFT_MAX)
            return CT_FAIL(error, ERANGE, "the wall clocks of %s and %s are too far apart",
                           file->input->name, reference->input->name);
    }
    return 0;
}

/* On the merged clock, and so perhaps negative. */
static int64_t start_of(const struct ct_merge_file *file)
{
    int64_t time = (int64_t)CT_MIN(file->input->window.time, (uint64_t)(2 * SHIFT_MAX - 1));

    return time + file->shift.alignment + file->shift.correction;
}

int ct_clocks_align(struct ct_merge_file *files, size_t count, const struct ct_arguments *offsets,
                    struct ct_window *window, struct ct_error *error)
{
    const struct ct_merge_file *reference = files;
    int64_t start = INT64_MAX;

    for (size_t i = count; i-- > 0;)
        if (has_boot_id(&files[i]))
            reference = &files[i];

    int code = align_boots(files, count, reference, error);

    for (size_t i = 0; offsets && i < offsets->count && code == 0; i++)
        code = apply_offset(files, count, offsets->items[i], error);
    if (code)
        return code;
    /* Another tool's file with no events has no process key, and no start that counts. */
    for (size_t i = 0; i < count; i++)
        if (process_of(&files[i])->key)
            start = CT_MIN(start, start_of(&files[i]));
    start = start == INT64_MAX ? 0 : start;
    *window = (struct ct_window){(uint64_t)CT_MAX(start, 0), *process_of(reference)};
    window->process.wall_offset = wall_offset_of(files, count, reference);
    if (start >= 0)
        return 0;

    /* Move all times later. */
    for (size_t i = 0; i < count; i++)
        files[i].shift.alignment -= start;
    window->process.wall_offset =
        (int64_t)((uint64_t)window->process.wall_offset + (uint64_t)start);
    if (has_boot_id(reference))
        ct_boot_id_shift(window->process.boot_id, start);
    ct_cli_note("all times are moved %.9f s later, so that none is negative",
                (double)-start / CT_SECOND);
    return 0;
}
