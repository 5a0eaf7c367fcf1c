#include "formats/ctrace/dictionary_writer.h"

#include "base/alloc.h"
#include "stream/site.h"

#define BODY_MAX (CT_TEXT_MAX + 4 * CT_SITE_TEXT_MAX)

/* Spans of a track beyond these limits are only counted, so that no block outgrows its room. */
#define OPEN_SPANS_MAX 256
#define OPEN_SPANS_BYTES (24 * CT_KIB)

struct known_process {
    struct ct_process process;
    uint32_t index;
};

void ct_dictionary_writer_init(struct ct_dictionary_writer *glossary, uint8_t *column)
{
    *glossary = (struct ct_dictionary_writer){.start = column};
    glossary->processes = CT_HASH_TABLE_OF(struct known_process);
    ct_dictionary_writer_clear(glossary);
}

void ct_dictionary_writer_free(struct ct_dictionary_writer *glossary)
{
    ct_free(glossary->sites);
    ct_free(glossary->shapes);
    ct_hash_table_free(&glossary->processes);
}

void ct_dictionary_writer_clear(struct ct_dictionary_writer *glossary)
{
    glossary->end = glossary->start;
    glossary->block++;
    glossary->records = glossary->process_count = glossary->track_count = 0;
    glossary->site_count = glossary->shape_count = 0;
    ct_hash_table_clear(&glossary->processes);
}

static void add_record(struct ct_dictionary_writer *glossary, enum ct_definition type,
                       const uint8_t *body, const uint8_t *end)
{
    uint8_t *out = ct_store_uint(glossary->end, type);

    glossary->end = ct_store_string(out, (const char *)body, (size_t)(end - body));
    glossary->records++;
}

static uint8_t *store_name(uint8_t *out, const char *name, size_t field_size)
{
    return ct_store_string(out, name, strnlen(name, field_size - 1));
}

static uint32_t process_index(struct ct_dictionary_writer *glossary,
                              const struct ct_process *process)
{
    uint64_t hash = ct_hash_bytes(0, process, sizeof *process);
    struct known_process *known = ct_hash_table_find(&glossary->processes, hash, 0);

    if (known && memcmp(&known->process, process, sizeof *process) == 0)
        return known->index;
    if ((known = ct_hash_table_add(&glossary->processes, hash, 0)))
        *known = (struct known_process){*process, glossary->process_count};

    uint8_t body[BODY_MAX];
    uint8_t *out = ct_store_fixed(body, process->key, sizeof process->key);

    out = ct_store_bytes(out, process->boot_id, sizeof process->boot_id);
    out = ct_store_int(ct_store_int(out, process->wall_offset), process->pid);
    out = store_name(out, process->name, sizeof process->name);
    out = store_name(out, process->host, sizeof process->host);
    add_record(glossary, CT_DEFINE_PROCESS, body, out);
    return glossary->process_count++;
}

uint32_t ct_dictionary_writer_track(struct ct_dictionary_writer *glossary,
                                    const struct ct_track *info)
{
    uint8_t body[BODY_MAX];
    uint8_t *out = ct_store_uint(body, process_index(glossary, &info->process));

    out = ct_store_int(ct_store_uint(out, info->kind), info->tid);
    add_record(glossary, CT_DEFINE_TRACK, body, store_name(out, info->name, sizeof info->name));
    return glossary->track_count++;
}

/* NULL if memory is short. */
static struct ct_dictionary_writer_site *known_site(struct ct_dictionary_writer *glossary,
                                                    uint32_t number)
{
    if (!CT_RESERVE(glossary->sites, glossary->site_capacity, number + 1))
        return NULL;

    struct ct_dictionary_writer_site *known = &glossary->sites[number];

    if (known->block == glossary->block)
        return known;
    *known = (struct ct_dictionary_writer_site){.block = glossary->block};
    if (number == CT_NO_SITE)
        return known;

    const struct ct_site *site = ct_site(number);
    const char *fields[] = {site->name, site->category, site->file, site->function};
    uint8_t body[BODY_MAX];
    uint8_t *out = ct_store_uint(body, site->line);

    for (size_t i = 0; i < CT_COUNT(fields); i++)
        out = store_name(out, fields[i], CT_SITE_TEXT_MAX + 1);
    add_record(glossary, CT_DEFINE_SITE, body, out);
    known->index = ++glossary->site_count;
    return known;
}

static uint32_t add_shape(struct ct_dictionary_writer *glossary,
                          struct ct_dictionary_writer_site *site, uint8_t kind, uint8_t flags)
{
    if (!CT_RESERVE(glossary->shapes, glossary->shape_capacity, glossary->shape_count + 1))
        return 0;

    uint8_t form = (uint8_t)ct_value_type(kind, flags);
    uint8_t body[4 * CT_UINT_MAX_SIZE];
    uint8_t *out = ct_store_uint(ct_store_uint(body, kind), flags);

    out = ct_store_uint(ct_store_uint(out, form), site->index);
    add_record(glossary, CT_DEFINE_SHAPE, body, out);
    glossary->shapes[glossary->shape_count] =
        (struct ct_dictionary_writer_shape){0, site->last_step, kind, flags, form};
    site->last_step = CT_STEP_FIRST_SHAPE + glossary->shape_count++;
    if (kind == CT_BEGIN && flags == 0)
        site->begin_step = site->last_step;
    return site->last_step;
}

uint32_t ct_dictionary_writer_find_step(struct ct_dictionary_writer *glossary,
                                        const struct ct_event *event)
{
    uint8_t flags = ct_valid_flags(event->kind, event->flags);
    struct ct_dictionary_writer_site *site =
        known_site(glossary, event->kind == CT_END ? CT_NO_SITE : event->site);

    if (!site)
        return 0;
    for (uint32_t step = site->last_step; step;) {
        const struct ct_dictionary_writer_shape *shape =
            &glossary->shapes[step - CT_STEP_FIRST_SHAPE];

        if (shape->kind == event->kind && shape->flags == flags)
            return step;
        step = shape->sibling_step;
    }
    return add_shape(glossary, site, event->kind, flags);
}

static void add_open_span(struct ct_dictionary_writer *glossary, const struct ct_event *begin)
{
    const struct ct_dictionary_writer_site *site = known_site(glossary, begin->site);
    uint8_t flags = ct_valid_flags(CT_BEGIN, begin->flags);
    uint8_t body[BODY_MAX];
    uint8_t *out = ct_store_uint(ct_store_uint(body, site ? site->index : 0), flags);

    if (flags & CT_TEXT)
        out = ct_store_string(out, begin->value.text, CT_MIN(begin->length, CT_TEXT_MAX));
    else if (flags & (CT_BUDGET | CT_ID))
        out = ct_store_uint(out, begin->value.id);
    add_record(glossary, CT_DEFINE_OPEN_SPAN, body, out);
}

void ct_dictionary_writer_state(struct ct_dictionary_writer *glossary, uint32_t number,
                                const struct ct_track_state *track)
{
    const uint8_t *limit = glossary->end + OPEN_SPANS_BYTES;
    uint8_t body[4 * CT_UINT_MAX_SIZE];
    uint8_t *out = ct_store_uint(body, number);

    out = ct_store_uint(out, ct_dictionary_writer_track(glossary, &track->info));
    out = ct_store_uint(ct_store_uint(out, track->time), track->depth);
    add_record(glossary, CT_DEFINE_STATE, body, out);
    for (size_t i = 0; i < CT_MIN(track->depth, OPEN_SPANS_MAX) && glossary->end < limit; i++)
        add_open_span(glossary, &track->open[i]);
}

void ct_dictionary_writer_window(struct ct_dictionary_writer *glossary,
                                 const struct ct_block_place *place)
{
    uint8_t body[6 * CT_UINT_MAX_SIZE];
    uint8_t *out = ct_store_uint(body, process_index(glossary, &place->window.process));

    out = ct_store_uint(ct_store_uint(out, place->window.time), place->number);
    out = ct_store_uint(ct_store_uint(out, place->events_before), place->last);
    add_record(glossary, CT_DEFINE_WINDOW, body, ct_store_uint(out, place->stop_time));
}
