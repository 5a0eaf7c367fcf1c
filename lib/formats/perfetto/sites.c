#include "formats/perfetto/sites.h"

#include "base/alloc.h"

/* A sequence remembers this many ids. The strings of later sites are sent before each use. */
#define SENT_MAX 65536

_Static_assert(CT_SITE_MAX < 1 << 21, "a prepared begin has room for ids of three bytes");

uint64_t ct_pf_key_hash(const char *name)
{
    uint64_t hash = 0xCBF29CE484222325; /* FNV-1a */

    for (; *name; name++) {
        bool replaced = *name == '.' || *name == '[' || *name == ']';

        hash = (hash ^ (unsigned char)(replaced ? '_' : *name)) * 0x100000001B3;
    }
    return hash;
}

static const char *category_of(const struct ct_site *source)
{
    return *source->category ? source->category : "default";
}

static uint32_t category_iid(struct ct_pf_sites *sites, const char *category, uint32_t own)
{
    size_t length = strlen(category);
    uint64_t hash = ct_hash_bytes(1, category, length);
    uint32_t *iid = ct_hash_table_get(&sites->categories, hash, length, sizeof *iid);

    if (iid && !*iid)
        *iid = own;
    return iid ? *iid : own;
}

const struct ct_pf_site *ct_pf_site_prepare(struct ct_pf_sites *sites, uint32_t number)
{
    if (!CT_RESERVE(sites->by_number, sites->count, number + 1))
        return NULL;

    struct ct_pf_site *site = &sites->by_number[number];
    const struct ct_site *source = ct_site(number);

    site->name_hash = ct_hash_bytes(1, source->name, strlen(source->name));
    site->key_hash = ct_pf_key_hash(source->name);
    site->iid = ++sites->last_iid;
    site->category_iid = category_iid(sites, category_of(source), site->iid);
    site->has_location = *source->file || *source->function;

    char *event = ct_pb_open(site->begin, CT_PF_PACKET_EVENT);
    char *out = ct_pb_number(event, CT_PF_EVENT_TYPE, CT_PF_BEGIN);

    out = ct_pf_put_source(ct_pf_put_name(out, site), site, NULL);
    site->begin_length = (uint8_t)(ct_pb_close(event, out) - site->begin);
    return site;
}

void ct_pf_sites_clear(struct ct_pf_sites *sites)
{
    if (sites->by_number)
        memset(sites->by_number, 0, sites->count * sizeof *sites->by_number);
    sites->last_iid = 0;
    ct_hash_table_clear(&sites->categories);
}

static char *put_entry(char *out, enum ct_pf_field table, uint32_t iid, const char *text)
{
    char *entry = ct_pb_open(out, table);

    out = ct_pb_string(ct_pb_number(entry, CT_PF_ENTRY_IID, iid), CT_PF_ENTRY_TEXT, text);
    return ct_pb_close(entry, out);
}

static char *put_location(char *out, uint32_t iid, const struct ct_site *source)
{
    char *entry = ct_pb_open(out, CT_PF_INTERNED_LOCATION);

    out = ct_pb_number(entry, CT_PF_ENTRY_IID, iid);
    out = ct_pb_string(out, CT_PF_LOCATION_FILE, source->file);
    out = ct_pb_string(out, CT_PF_LOCATION_FUNCTION, source->function);
    return ct_pb_close(entry, ct_pb_number(out, CT_PF_LOCATION_LINE, source->line));
}

/* False if it had been sent already. */
static bool mark_sent(struct ct_pf_sequence *sequence, uint32_t iid, enum ct_pf_use use)
{
    if (iid >= SENT_MAX || !CT_RESERVE(sequence->sent, sequence->sent_count, iid + 1))
        return true;

    bool is_new = !(sequence->sent[iid] & use);

    sequence->sent[iid] |= (uint8_t)use;
    return is_new;
}

char *ct_pf_intern(char *out, struct ct_pf_sequence *sequence, const struct ct_pf_site *site,
                   uint32_t number)
{
    const struct ct_site *source = ct_site(number);
    char *interned = ct_pb_open(out, CT_PF_PACKET_INTERNED);

    mark_sent(sequence, site->iid, CT_PF_AS_EVENT);
    out = put_entry(interned, CT_PF_INTERNED_NAME, site->iid, source->name);
    if (mark_sent(sequence, site->category_iid, CT_PF_AS_CATEGORY))
        out = put_entry(out, CT_PF_INTERNED_CATEGORY, site->category_iid, category_of(source));
    return ct_pb_close(interned, site->has_location ? put_location(out, site->iid, source) : out);
}

char *ct_pf_declare_site(char *out, struct ct_pf_sequence *sequence, const struct ct_pf_site *site,
                         uint32_t number, enum ct_pf_use use)
{
    const char *name = ct_site(number)->name;

    mark_sent(sequence, site->iid, use);
    if (use == CT_PF_AS_COUNTER)
        return ct_pf_put_child_track(out, sequence, ct_pf_counter_uuid(sequence, site), name, true);

    char *packet = ct_pb_open(out, CT_PF_TRACE_PACKET);
    char *interned = ct_pb_open(ct_pf_put_header(packet, sequence), CT_PF_PACKET_INTERNED);

    out = put_entry(interned, CT_PF_INTERNED_KEY, site->iid, name);
    return ct_pb_close(packet, ct_pb_close(interned, out));
}
