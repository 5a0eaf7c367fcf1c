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
static struct ct_hash_table by_hash = {.value_size = sizeof(uint32_t)};
static uint32_t site_count = FIXED_SITES;
static size_t text_bytes;

/* A site's strings, each with its NUL, in one buffer. An interned site stores them the same way. */
struct key {
    char text[FIELDS * (CT_SITE_TEXT_MAX + 1)];
    size_t length;
    uint32_t line;
};

static void make_key(struct key *key, const struct ct_site *site)
{
    const char *fields[FIELDS] = {site->name, site->category, site->file, site->function};
    char *out = key->text;

    for (int i = 0; i < FIELDS; i++) {
        const char *text = fields[i] ? fields[i] : "";
        size_t length = strnlen(text, CT_SITE_TEXT_MAX + 1);

        out = ct_put(out, text, ct_text_fit(text, length, CT_SITE_TEXT_MAX));
        *out++ = '\0';
    }
    key->length = (size_t)(out - key->text);
    key->line = site->line;
}

static const char *next_field(const char *field)
{
    return field + strlen(field) + 1;
}

static bool matches(const struct ct_site *site, const struct key *key)
{
    return site->line == key->line &&
           (size_t)(next_field(site->function) - site->name) == key->length &&
           memcmp(site->name, key->text, key->length) == 0;
}

static uint32_t add(const struct key *key, uint64_t hash, uint64_t collisions)
{
    if (site_count == CT_SITE_MAX || text_bytes + key->length > TEXT_LIMIT)
        return CT_OVERFLOW_SITE;

    struct ct_site **chunk = &ct_site_chunks[site_count / CT_SITE_CHUNK];

    if (!*chunk && !(*chunk = ct_alloc(sizeof first_chunk)))
        return CT_OVERFLOW_SITE;

    char *text = ct_copy(key->text, key->length);
    uint32_t *number = text ? ct_hash_table_add(&by_hash, hash, collisions) : NULL;

    if (!number) {
        ct_free(text);
        return CT_OVERFLOW_SITE;
    }

    struct ct_site *site = &(*chunk)[site_count % CT_SITE_CHUNK];

    site->name = text;
    site->category = next_field(site->name);
    site->file = next_field(site->category);
    site->function = next_field(site->file);
    site->line = key->line;
    site->name_site = site_count;
    text_bytes += key->length;
    return *number = site_count++;
}

static uint32_t find_or_add(const struct ct_site *site)
{
    struct key key;

    make_key(&key, site);
    if (key.length == FIELDS && key.line == 0)
        return CT_NO_SITE;

    uint64_t hash = ct_hash_bytes(key.line, key.text, key.length);

    for (uint64_t collisions = 0;; collisions++) {
        const uint32_t *number = ct_hash_table_find(&by_hash, hash, collisions);

        if (!number)
            return add(&key, hash, collisions);
        if (matches(ct_site(*number), &key))
            return *number;
    }
}

static struct ct_site *writable(uint32_t number)
{
    return &ct_site_chunks[number / CT_SITE_CHUNK][number % CT_SITE_CHUNK];
}

uint32_t ct_site_intern(const struct ct_site *site)
{
    ct_lock(CT_LOCK_SITES);
    uint32_t known = site_count;
    uint32_t number = find_or_add(site);
    if (number >= known)
        writable(number)->name_site = find_or_add(&(struct ct_site){.name = site->name});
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
