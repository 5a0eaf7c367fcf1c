#include "recovery/box_contents.h"

#include <sys/stat.h>
#include <unistd.h>

#include "black_box/directory.h"
#include "black_box/site_table.h"

void *ct_box_alloc(struct ct_box_contents *box, size_t size, size_t alignment)
{
    char *block = CT_RESERVE(box->blocks, box->block_capacity, box->block_count + 1)
                      ? ct_alloc(size + alignment)
                      : NULL;

    if (!block)
        return NULL;
    box->blocks[box->block_count++] = block;
    return block + (-(uintptr_t)block & (alignment - 1));
}

void *ct_box_copy(struct ct_box_contents *box, const struct ct_box_extent *extent, uint64_t at,
                  uint64_t size)
{
    bool fits = at <= extent->size && size <= extent->size - at;
    char *copy = fits ? ct_box_alloc(box, size, _Alignof(struct ct_ring)) : NULL;
    ssize_t got = 1;

    for (uint64_t done = 0; copy && done < size && got > 0; done += (uint64_t)got)
        got = pread(box->fd, copy + done, size - done, (off_t)(extent->offset + at + done));
    box->damage += !copy || got <= 0;
    return got > 0 ? copy : NULL;
}

/* Extents must lie one after another, so that together they take no more memory than the file. */
static int read_table(struct ct_box_contents *box, struct ct_error *error)
{
    const struct ct_box_extent table = {CT_BOX_TABLE_OFFSET,
                                        .size = CT_BOX_DATA_OFFSET - CT_BOX_TABLE_OFFSET};
    uint64_t end = CT_BOX_DATA_OFFSET;
    struct stat status;

    if (fstat(box->fd, &status) != 0 || !(box->extents = ct_box_copy(box, &table, 0, table.size)))
        return CT_FAIL(error, EBADMSG, "%s is cut short", box->name);
    for (; box->extent_count < CT_BOX_EXTENTS_MAX; box->extent_count++) {
        struct ct_box_extent *extent = &box->extents[box->extent_count];

        if (extent->size == 0)
            break;
        if (extent->kind == CT_EXTENT_FREE)
            continue;
        if (extent->offset >= end && extent->offset <= (uint64_t)status.st_size &&
            extent->size <= (uint64_t)status.st_size - extent->offset) {
            end = extent->offset + extent->size;
        } else {
            extent->kind = CT_EXTENT_FREE;
            box->damage++;
        }
    }
    return 0;
}

static int read_checkpoint(struct ct_box_contents *box, struct ct_error *error)
{
    const uint64_t index = box->header.checkpoint >> 32;
    const uint64_t size = (uint32_t)box->header.checkpoint;
    const struct ct_checkpoint *checkpoint = NULL;

    if (index < box->extent_count && box->extents[index].kind == CT_EXTENT_CHECKPOINT &&
        size >= sizeof *checkpoint)
        checkpoint = ct_box_copy(box, &box->extents[index], 0, size);
    if (!checkpoint || size != sizeof *checkpoint + checkpoint->ring_count * sizeof *box->rings +
                                   checkpoint->span_count * sizeof *box->spans +
                                   checkpoint->fiber_count * sizeof *box->fibers)
        return CT_FAIL(error, EBADMSG, "%s is damaged: its checkpoint cannot be read", box->name);
    box->checkpoint = checkpoint;
    box->rings = (const void *)(checkpoint + 1);
    box->spans = (const void *)(box->rings + checkpoint->ring_count);
    box->fibers = (const void *)(box->spans + checkpoint->span_count);
    return 0;
}

/* `text` has `size` bytes. False unless they are four strings. */
static bool add_site(struct ct_box_contents *box, const struct ct_box_site *record,
                     const char *text, size_t size)
{
    const char *fields[4];

    for (size_t i = 0, at = 0; i < CT_COUNT(fields); i++) {
        const char *end = memchr(text + at, '\0', size - at);

        if (!end)
            return false;
        fields[i] = text + at;
        at = (size_t)(end + 1 - text);
    }

    struct cactus_trace_site_ *site =
        ct_box_alloc(box, sizeof *site, _Alignof(struct cactus_trace_site_));
    const void **entry =
        site ? ct_hash_table_get(&box->sites, record->address, 0, sizeof *entry) : NULL;

    if (entry) {
        *site =
            (struct cactus_trace_site_){fields[0], fields[1], fields[2], fields[3], record->line};
        *entry = site;
    }
    return entry != NULL;
}

static void read_sites(struct ct_box_contents *box, const struct ct_box_extent *extent)
{
    const char *bytes = ct_box_copy(box, extent, 0, extent->size);
    struct ct_box_site record;

    for (size_t at = 0; bytes && extent->size - at >= sizeof record; at += record.size) {
        memcpy(&record, bytes + at, sizeof record);
        if (record.size == 0)
            return;
        if (record.size < sizeof record || record.size > extent->size - at ||
            !add_site(box, &record, bytes + at + sizeof record, record.size - sizeof record)) {
            box->damage++;
            return;
        }
    }
}

static void read_history(struct ct_box_contents *box, const struct ct_box_extent *extent)
{
    void *pages = ct_box_copy(box, extent, 0, extent->size);

    box->history_bytes = pages ? extent->size : 0;
    ct_block_queue_init(&box->history, pages, box->history_bytes);
}

static int check_header(struct ct_box_contents *box, struct ct_error *error)
{
    if (!ct_box_header_read(box->fd, &box->header))
        return CT_FAIL(error, EBADMSG, "%s is no black box", box->name);
    if (box->header.version > CT_BOX_VERSION)
        return CT_FAIL(error, ENOTSUP,
                       "%s is a black box of version %u, and this release reads up to version %d: "
                       "use a newer cactus-trace",
                       box->name, box->header.version, CT_BOX_VERSION);
    if (box->header.is_closed || !box->header.checkpoint)
        return CT_FAIL(error, ENODATA, "%s holds no events: its process ended %s", box->name,
                       box->header.is_closed ? "cleanly" : "during init or shutdown");
    return 0;
}

int ct_box_contents_read(struct ct_box_contents *box, int fd, const char *name,
                         struct ct_error *error)
{
    *box = (struct ct_box_contents){.fd = fd, .name = name};

    int code = check_header(box, error);

    if (code == 0)
        code = read_table(box, error);
    if (code == 0)
        code = read_checkpoint(box, error);
    for (size_t i = 0; code == 0 && i < box->extent_count; i++) {
        if (box->extents[i].kind == CT_EXTENT_SITES)
            read_sites(box, &box->extents[i]);
        else if (box->extents[i].kind == CT_EXTENT_HISTORY)
            read_history(box, &box->extents[i]);
    }
    return code;
}

void ct_box_contents_free(struct ct_box_contents *box)
{
    while (box->block_count)
        ct_free(box->blocks[--box->block_count]);
    ct_free(box->blocks);
    ct_hash_table_free(&box->sites);
}

const struct cactus_trace_site_ *ct_box_site(const struct ct_box_contents *box, uint64_t address)
{
    static const struct cactus_trace_site_ unknown = {"(unknown marker)", "", "", "", 0};
    const void **entry = ct_hash_table_find(&box->sites, address, 0);

    return entry ? *entry : &unknown;
}
