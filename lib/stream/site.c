#include "stream/site.h"

#include <string.h>

#include "base/alloc.h"
#include "base/compiler.h"
#include "base/hash_table.h"
#include "base/lock.h"
#include "base/text.h"

#define FIELDS 4
#define FIXED_SITES 2
#define TEXT_LIMIT (64 * CT_MIB)

static struct ct_site first_chunk[CT_SITE_CHUNK] = {
    [CT_NO_SITE] = {"", "", "", "", 0, CT_NO_SITE},
    [CT_OVERFLOW_SITE] = {"(too many names)", "", "", "", 0, CT_OVERFLOW_SITE},
};

struct ct_site *ct_site_chunks[CT_SITE_MAX / CT_SITE_CHUNK] = {first_chunk};

/* Maps (hash, number of collisions) to a site's number. CT_LOCK_SITES guards these three. */
static struct ct_hash_table by_hash;
static uint32_t site_count = FIXED_SITES;
static size_t text_bytes;

static const char *next_field(const char *field)
{
    return field + strlen(field) + 1;
}

/* Copies the site's strings into `text`, end to end and each with its NUL. Returns the length. */
static size_t join_fields(char *text, const struct ct_site *site)
{
    const char *fields[FIELDS] = {site->name, site->category, site->file, site->function};
    char *out = text;

    for (int i = 0; i < FIELDS; i++) {
        const char *field = fields[i] ? fields[i] : "";
        size_t length = strnlen(field, CT_SITE_TEXT_MAX + 1);

        out = ct_put(out, field, ct_text_fit(field, length, CT_SITE_TEXT_MAX));
        *out++ = '\0';
    }
    return (size_t)(out - text);
}

static uint32_t add(const char *joined, size_t length, uint32_t line, uint64_t hash,
                    uint64_t collisions)
{
    if (site_count == CT_SITE_MAX || text_bytes + length > TEXT_LIMIT)
        return CT_OVERFLOW_SITE;

    struct ct_site **chunk = &ct_site_chunks[site_count / CT_SITE_CHUNK];

    if (!*chunk && !(*chunk = ct_alloc(sizeof first_chunk)))
        return CT_OVERFLOW_SITE;

    char *text = ct_copy(joined, length);
    uint32_t *number = text ? ct_hash_table_add(&by_hash, hash, collisions, sizeof *number) : NULL;

    if (!number) {
        ct_free(text);
        return CT_OVERFLOW_SITE;
    }

    struct ct_site *site = &(*chunk)[site_count % CT_SITE_CHUNK];

    site->name = text;
    site->category = next_field(site->name);
    site->file = next_field(site->category);
    site->function = next_field(site->file);
    site->line = line;
    site->name_site = site_count;
    text_bytes += length;
    return *number = site_count++;
}

static uint32_t find_or_add(const struct ct_site *site)
{
    char joined[FIELDS * (CT_SITE_TEXT_MAX + 1)];
    size_t length = join_fields(joined, site);
    uint64_t hash = ct_hash_bytes(site->line, joined, length);

    if (length == FIELDS && site->line == 0)
        return CT_NO_SITE;
    for (uint64_t collisions = 0;; collisions++) {
        const uint32_t *number = ct_hash_table_find(&by_hash, hash, collisions);

        if (!number)
            return add(joined, length, site->line, hash, collisions);

        const struct ct_site *known = ct_site(*number); /* its strings are stored joined */

        if (known->line == site->line &&
            (size_t)(next_field(known->function) - known->name) == length &&
            memcmp(known->name, joined, length) == 0)
            return *number;
    }
}

uint32_t ct_site_intern(const struct ct_site *site)
{
    struct ct_site name_only = {.name = site->name};

    ct_lock(CT_LOCK_SITES);
    uint32_t known = site_count;
    uint32_t number = find_or_add(site);
    if (number >= known)
        ((struct ct_site *)ct_site(number))->name_site = find_or_add(&name_only);
    ct_unlock(CT_LOCK_SITES);
    return number;
}

uint32_t ct_site_named(const char *name)
{
    return ct_site_intern(&(struct ct_site){.name = name});
}

void ct_sites_reset(void)
{
    ct_lock(CT_LOCK_SITES);
    while (site_count > FIXED_SITES) {
        ct_free((char *)ct_site(--site_count)->name);
        if (site_count % CT_SITE_CHUNK == 0) {
            ct_free(ct_site_chunks[site_count / CT_SITE_CHUNK]);
            ct_site_chunks[site_count / CT_SITE_CHUNK] = NULL;
        }
    }
    ct_hash_table_free(&by_hash);
    text_bytes = 0;
    ct_unlock(CT_LOCK_SITES);
}
