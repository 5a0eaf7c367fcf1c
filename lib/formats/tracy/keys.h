/*
 * Tracy's items refer to strings and source locations by key, and the viewer then queries each key.
 * This hands out the keys of one capture, within the viewer's limits, and answers the queries. A
 * key is a small number that is checked before use, never an address.
 */
#pragma once

#include "formats/tracy/rows.h"
#include "formats/tracy/wire.h"

#define CT_TRACY_LOCATIONS_MAX 32000 /* of each sort, keyed and inline; Tracy fails at 32,766 */
#define CT_TRACY_SERIES_MAX 16384
#define CT_TRACY_TEXTS_MAX 14000000 /* Tracy holds 2^24 strings, our names among them */

#define CT_TRACY_END_KEY 1
#define CT_TRACY_END_TEXT "cactus_trace: end of the capture"

enum ct_tracy_site_use {
    CT_TRACY_AS_LOCATION = 1 << 0,
    CT_TRACY_AS_STRING = 1 << 1,
};

/* A plot, or a set of frames. */
struct ct_tracy_series {
    uint64_t key;
    uint64_t tick;                    /* frames only, like the next two: of the last mark */
    const struct ct_tracy_row *owner; /* the row that made the last mark */
    bool is_main;                     /* its marks also go to the unnamed set */
};

/* Set `texts_left`, and zero the rest. */
struct ct_tracy_keys {
    uint8_t *uses; /* by site: a set of enum ct_tracy_site_use */
    size_t use_capacity;
    size_t sites_used;
    size_t locations;
    struct ct_hash_table inline_locations; /* by hash */
    struct ct_hash_table series;
    char **series_names;
    size_t series_capacity;
    uint64_t answered; /* queries */
    uint32_t texts_left;
    uint64_t recent_texts[8192]; /* their hashes */
};

void ct_tracy_keys_free(struct ct_tracy_keys *keys);

static inline uint64_t ct_tracy_location_key(uint32_t site)
{
    return (uint64_t)site + 1;
}

/* Each is false if the viewer has no room for it. CT_OVERFLOW_SITE always has a location. */
bool ct_tracy_reserve_location(struct ct_tracy_keys *keys, uint32_t site);
bool ct_tracy_reserve_inline_location(struct ct_tracy_keys *keys, uint32_t site,
                                      struct ct_strview name);
bool ct_tracy_reserve_text(struct ct_tracy_keys *keys, uint64_t hash);

/* The key of the site's name as a string, or 0 if memory is short. */
uint64_t ct_tracy_name_key(struct ct_tracy_keys *keys, uint32_t site);

/* NULL at the limit. Series move when one is added; they are found in `series` by id and scope. */
struct ct_tracy_series *ct_tracy_keys_add_series(struct ct_tracy_keys *keys, uint64_t id,
                                                 uint64_t scope, struct ct_strview name);

/* False, with no reply, for a query that no real viewer sends: an unknown key, or one too many. */
bool ct_tracy_keys_answer(struct ct_tracy_keys *keys, const struct ct_tracy_rows *rows,
                          struct ct_tracy_wire *wire, struct ct_tracy_query query);
