#include "chunk/dictionary_writer.h"

#include "base/alloc.h"
#include "stream/site.h"

#define BODY_MAX (CT_TEXT_MAX + 4 * CT_SITE_TEXT_MAX)

/* A track's open spans beyond these limits get no records, so that the column cannot overflow. */
#define OPEN_SPANS_MAX 256
#define OPEN_SPANS_BYTES (24 * CT_KIB)

struct defined_process {
    struct ct_process process;
    uint32_t index;
};

void ct_dictionary_writer_free(struct ct_dictionary_writer *writer)
{
    ct_buffer_free(&writer->column);
    ct_free(writer->sites);
    ct_free(writer->shapes);
    ct_hash_table_free(&writer->processes);
}

void ct_dictionary_writer_clear(struct ct_dictionary_writer *writer)
{
    writer->column.length = 0;
    writer->failed = false;
    writer->chunk++;
    writer->records = writer->process_count = writer->track_count = 0;
    writer->site_count = writer->shape_count = 0;
    ct_hash_table_clear(&writer->processes);
}

static void add_record(struct ct_dictionary_writer *writer, enum ct_definition type,
                       const uint8_t *body, const uint8_t *end)
{
    size_t size = (size_t)(end - body);
    uint8_t *out = (uint8_t *)ct_buffer_room(&writer->column, 2 * CT_UINT_MAX_SIZE + size);

    writer->failed |= !out;
    if (!out)
        return;
    out = ct_store_string(ct_store_uint(out, type), (const char *)body, size);
    ct_buffer_end_at(&writer->column, (char *)out);
    writer->records++;
}

static uint8_t *store_name(uint8_t *out, const char *name, size_t field_size)
{
    return ct_store_string(out, name, strnlen(name, field_size - 1));
}

/* Writes the process's record unless the chunk has it. A miss in the table costs a second one. */
static uint32_t process_index(struct ct_dictionary_writer *writer, const struct ct_process *process)
{
    uint64_t hash = ct_hash_bytes(0, process, sizeof *process);
    struct defined_process *defined = ct_hash_table_find(&writer->processes, hash, 0);

    if (defined && memcmp(&defined->process, process, sizeof *process) == 0)
        return defined->index;
    if ((defined = ct_hash_table_add(&writer->processes, hash, 0, sizeof *defined)))
        *defined = (struct defined_process){*process, writer->process_count};

    uint8_t body[BODY_MAX];
    uint8_t *out = ct_store_fixed(body, process->key, sizeof process->key);

    out = ct_store_bytes(out, process->boot_id, sizeof process->boot_id);
    out = ct_store_int(ct_store_int(out, process->wall_offset), process->pid);
    out = store_name(out, process->name, sizeof process->name);
    out = store_name(out, process->host, sizeof process->host);
    add_record(writer, CT_DEFINE_PROCESS, body, out);
    return writer->process_count++;
}

uint32_t ct_dictionary_writer_track(struct ct_dictionary_writer *writer,
                                    const struct ct_track *info)
{
    uint8_t body[BODY_MAX];
    uint8_t *out = ct_store_uint(body, process_index(writer, &info->process));

    out = ct_store_int(ct_store_uint(out, info->kind), info->tid);
    add_record(writer, CT_DEFINE_TRACK, body, store_name(out, info->name, sizeof info->name));
    return writer->track_count++;
}

/* Writes the site's record, unless the chunk has it. Returns NULL if memory is short. */
static struct ct_defined_site *define_site(struct ct_dictionary_writer *writer, uint32_t number)
{
    if (!CT_RESERVE(writer->sites, writer->site_capacity, number + 1))
        return NULL;

    struct ct_defined_site *defined = &writer->sites[number];

    if (defined->chunk == writer->chunk)
        return defined;
    *defined = (struct ct_defined_site){.chunk = writer->chunk};
    if (number == CT_NO_SITE)
        return defined;

    const struct ct_site *site = ct_site(number);
    const char *fields[] = {site->name, site->category, site->file, site->function};
    uint8_t body[BODY_MAX];
    uint8_t *out = ct_store_uint(body, site->line);

    for (size_t i = 0; i < CT_COUNT(fields); i++)
        out = store_name(out, fields[i], CT_SITE_TEXT_MAX + 1);
    add_record(writer, CT_DEFINE_SITE, body, out);
    defined->index = ++writer->site_count;
    return defined;
}

static uint32_t add_shape(struct ct_dictionary_writer *writer, struct ct_defined_site *site,
                          uint8_t kind, uint8_t flags)
{
    if (!CT_RESERVE(writer->shapes, writer->shape_capacity, writer->shape_count + 1))
        return 0;

    uint8_t form = (uint8_t)ct_value_type(kind, flags);
    uint8_t body[4 * CT_UINT_MAX_SIZE];
    uint8_t *out = ct_store_uint(ct_store_uint(body, kind), flags);

    out = ct_store_uint(ct_store_uint(out, form), site->index);
    add_record(writer, CT_DEFINE_SHAPE, body, out);
    writer->shapes[writer->shape_count] =
        (struct ct_defined_shape){0, site->last_step, kind, flags, form};
    site->last_step = CT_STEP_FIRST_SHAPE + writer->shape_count++;
    if (kind == CT_BEGIN && flags == 0)
        site->begin_step = site->last_step;
    return site->last_step;
}

uint32_t ct_dictionary_writer_find_step(struct ct_dictionary_writer *writer,
                                        const struct ct_event *event)
{
    uint8_t flags = ct_valid_flags(event->kind, event->flags);
    struct ct_defined_site *site =
        define_site(writer, event->kind == CT_END ? CT_NO_SITE : event->site);

    if (!site)
        return 0;
    for (uint32_t step = site->last_step; step;) {
        const struct ct_defined_shape *shape = &writer->shapes[step - CT_STEP_FIRST_SHAPE];

        if (shape->kind == event->kind && shape->flags == flags)
            return step;
        step = shape->sibling_step;
    }
    return add_shape(writer, site, event->kind, flags);
}

static void add_open_span(struct ct_dictionary_writer *writer, const struct ct_event *begin)
{
    const struct ct_defined_site *site = define_site(writer, begin->site);
    uint8_t flags = ct_valid_flags(CT_BEGIN, begin->flags);
    uint8_t body[BODY_MAX];
    uint8_t *out = ct_store_uint(ct_store_uint(body, site ? site->index : 0), flags);

    if (flags & CT_TEXT)
        out = ct_store_string(out, begin->value.text, CT_MIN(begin->length, CT_TEXT_MAX));
    else if (flags & (CT_BUDGET | CT_ID))
        out = ct_store_uint(out, begin->value.id);
    add_record(writer, CT_DEFINE_OPEN_SPAN, body, out);
}

void ct_dictionary_writer_state(struct ct_dictionary_writer *writer, uint32_t number,
                                const struct ct_track_state *track)
{
    const size_t limit = writer->column.length + OPEN_SPANS_BYTES;
    uint8_t body[4 * CT_UINT_MAX_SIZE];
    uint8_t *out = ct_store_uint(body, number);

    out = ct_store_uint(out, ct_dictionary_writer_track(writer, &track->info));
    out = ct_store_uint(ct_store_uint(out, track->time), track->depth);
    add_record(writer, CT_DEFINE_STATE, body, out);
    for (size_t i = 0; i < CT_MIN(track->depth, OPEN_SPANS_MAX) && writer->column.length < limit;
         i++)
        add_open_span(writer, &track->open[i]);
}

void ct_dictionary_writer_origin(struct ct_dictionary_writer *writer,
                                 const struct ct_process *process, uint64_t time)
{
    uint8_t body[2 * CT_UINT_MAX_SIZE];
    uint8_t *out = ct_store_uint(body, process_index(writer, process));

    add_record(writer, CT_DEFINE_ORIGIN, body, ct_store_uint(out, time));
}
