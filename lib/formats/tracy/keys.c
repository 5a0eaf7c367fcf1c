#include "formats/tracy/keys.h"

#include "base/alloc.h"

#define FIRST_SERIES_KEY (UINT64_C(1) << 32)
#define SPARE_QUERIES 65536

/* The key of a site's string is its location key times FIELD_COUNT, plus one of these. */
enum field {
    NAME,
    FUNCTION,
    FILE_NAME,
    FIELD_COUNT
};

static uint64_t string_key(uint32_t site, enum field field)
{
    return ct_tracy_location_key(site) * FIELD_COUNT + field;
}

static bool mark_used(struct ct_tracy_keys *keys, uint32_t site, enum ct_tracy_site_use how)
{
    if (!CT_RESERVE(keys->uses, keys->use_capacity, site + 1))
        return false;
    keys->sites_used += !keys->uses[site];
    keys->uses[site] |= (uint8_t)how;
    return true;
}

static unsigned uses_of(const struct ct_tracy_keys *keys, uint64_t site)
{
    return site < keys->use_capacity ? keys->uses[site] : 0;
}

void ct_tracy_keys_free(struct ct_tracy_keys *keys)
{
    for (size_t i = 0; i < keys->series.count; i++)
        ct_free(keys->series_names[i]);
    ct_free(keys->series_names);
    ct_hash_table_free(&keys->series);
    ct_hash_table_free(&keys->inline_locations);
    ct_free(keys->uses);
}

bool ct_tracy_reserve_location(struct ct_tracy_keys *keys, uint32_t site)
{
    if (site == CT_OVERFLOW_SITE || (uses_of(keys, site) & CT_TRACY_AS_LOCATION))
        return true;
    if (keys->locations == CT_TRACY_LOCATIONS_MAX || !mark_used(keys, site, CT_TRACY_AS_LOCATION))
        return false;
    keys->locations++;
    return true;
}

bool ct_tracy_reserve_inline_location(struct ct_tracy_keys *keys, uint32_t site,
                                      struct ct_strview name)
{
    struct ct_hash_table *known = &keys->inline_locations;
    uint64_t hash = ct_hash_bytes(ct_hash(site), name.text, name.length);

    return ct_hash_table_find(known, hash, 0) ||
           (known->count < CT_TRACY_LOCATIONS_MAX && ct_hash_table_add(known, hash, 0, 0));
}

/* The viewer stores equal texts once. One that has left the cache counts again, which is safe. */
bool ct_tracy_reserve_text(struct ct_tracy_keys *keys, uint64_t hash)
{
    uint64_t *recent = &keys->recent_texts[hash % CT_COUNT(keys->recent_texts)];

    if (*recent == hash)
        return true;
    if (keys->texts_left == 0)
        return false;
    keys->texts_left--;
    *recent = hash;
    return true;
}

uint64_t ct_tracy_name_key(struct ct_tracy_keys *keys, uint32_t site)
{
    return mark_used(keys, site, CT_TRACY_AS_STRING) ? string_key(site, NAME) : 0;
}

struct ct_tracy_series *ct_tracy_keys_add_series(struct ct_tracy_keys *keys, uint64_t id,
                                                 uint64_t scope, struct ct_strview name)
{
    size_t index = keys->series.count;

    if (index == CT_TRACY_SERIES_MAX ||
        !CT_RESERVE(keys->series_names, keys->series_capacity, index + 1))
        return NULL;

    char *copy = ct_copy(name.text, name.length);
    struct ct_tracy_series *series =
        copy ? ct_hash_table_add(&keys->series, id, scope, sizeof *series) : NULL;

    if (!series) {
        ct_free(copy);
        return NULL;
    }
    keys->series_names[index] = copy;
    series->key = FIRST_SERIES_KEY + index;
    return series;
}

static const struct ct_site *site_of(const struct ct_tracy_keys *keys, uint64_t location_key)
{
    uint64_t site = location_key - 1;

    return site == CT_OVERFLOW_SITE || uses_of(keys, site) ? ct_site((uint32_t)site) : NULL;
}

static const char *string_of(const struct ct_tracy_keys *keys, uint64_t key)
{
    const struct ct_site *site = site_of(keys, key / FIELD_COUNT);

    if (!site)
        return key == CT_TRACY_END_KEY ? CT_TRACY_END_TEXT : NULL;
    if (key % FIELD_COUNT == NAME)
        return site->name;
    return key % FIELD_COUNT == FUNCTION ? site->function : site->file;
}

static const char *series_name(const struct ct_tracy_keys *keys, uint64_t key)
{
    uint64_t index = key - FIRST_SERIES_KEY;

    return index < keys->series.count ? keys->series_names[index] : NULL;
}

static bool reply_name(struct ct_tracy_wire *wire, enum ct_tracy_constant item, uint64_t key,
                       const char *name)
{
    if (name)
        ct_tracy_reply_name(wire, item, key, name);
    return name != NULL;
}

static bool reply_location(const struct ct_tracy_keys *keys, struct ct_tracy_wire *wire,
                           uint64_t key)
{
    const struct ct_site *site = site_of(keys, key);
    uint64_t strings[FIELD_COUNT];

    if (!site)
        return false;
    for (enum field field = NAME; field < FIELD_COUNT; field++)
        strings[field] = string_key((uint32_t)key - 1, field);
    ct_tracy_reply_location(wire, strings, site->line);
    return true;
}

static bool reply_thread(struct ct_tracy_row *row, struct ct_tracy_wire *wire)
{
    if (!row)
        return false;
    row->name_is_final = true;
    ct_tracy_reply_name(wire, CT_TRACY_REPLY_THREAD, row->id, row->name);
    /* A hint for an unknown thread crashes the viewer. Its query proves that it knows this one. */
    if (row->group)
        ct_tracy_reply_group(wire, row->id, row->group);
    return true;
}

bool ct_tracy_keys_answer(struct ct_tracy_keys *keys, const struct ct_tracy_rows *rows,
                          struct ct_tracy_wire *wire, struct ct_tracy_query query)
{
    size_t issued = keys->sites_used * (1 + FIELD_COUNT) + keys->series.count + rows->by_id.count;

    /* A viewer asks for each key once, so far more queries than keys is a flood. */
    if (++keys->answered > issued + SPARE_QUERIES)
        return false;
    switch (query.kind) {
    case CT_TRACY_ASK_STRING:
        return reply_name(wire, CT_TRACY_REPLY_STRING, query.key, string_of(keys, query.key));
    case CT_TRACY_ASK_PLOT:
        return reply_name(wire, CT_TRACY_REPLY_PLOT, query.key, series_name(keys, query.key));
    case CT_TRACY_ASK_FRAME:
        return reply_name(wire, CT_TRACY_REPLY_FRAME, query.key, series_name(keys, query.key));
    case CT_TRACY_ASK_THREAD:
        return reply_thread(ct_tracy_rows_find(rows, query.key), wire);
    case CT_TRACY_ASK_LOCATION:
        return reply_location(keys, wire, query.key);
    case CT_TRACY_ASK_SOURCE:
        ct_tracy_reply_no_source(wire, (uint32_t)query.key);
        return true;
    case CT_TRACY_ASK_PARAMETER:
    case CT_TRACY_ASK_TRANSFER:
    case CT_TRACY_ASK_TRANSFER_PART:
        ct_tracy_send_bare(wire, CT_TRACY_REPLY_NOTHING);
        return true;
    default:
        return false;
    }
}
