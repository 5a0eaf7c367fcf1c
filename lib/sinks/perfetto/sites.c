#include "sinks/perfetto/sites.h"

#include "base/heap.h"
#include "base/table.h"

static const char *category_of(const struct ct_site *source)
{
    return *source->category ? source->category : "default";
}

static bool has_location(const struct ct_site *source)
{
    return *source->file || *source->function;
}

static char *put_location_fields(char *out, const struct ct_site *source)
{
    out = ct_pb_string(out, CT_PF_LOCATION_FILE, source->file);
    out = ct_pb_string(out, CT_PF_LOCATION_FUNCTION, source->function);
    return ct_pb_number(out, CT_PF_LOCATION_LINE, source->line);
}

char *ct_pf_put_name(char *out, const struct ct_pf_site *site, uint32_t number)
{
    if (site->iid)
        return ct_pb_number(out, CT_PF_EVENT_NAME_IID, site->iid);
    return ct_pb_string(out, CT_PF_EVENT_NAME, ct_site(number)->name);
}

char *ct_pf_put_category(char *out, const struct ct_pf_site *site, uint32_t number)
{
    if (site->iid)
        return ct_pb_number(out, CT_PF_EVENT_CATEGORY_IID, site->iid);
    return ct_pb_string(out, CT_PF_EVENT_CATEGORY, category_of(ct_site(number)));
}

char *ct_pf_put_location(char *out, const struct ct_pf_site *site, uint32_t number)
{
    if (!has_location(ct_site(number)))
        return out;
    if (site->iid)
        return ct_pb_number(out, CT_PF_EVENT_LOCATION_IID, site->iid);

    char *location = ct_pb_open(out, CT_PF_EVENT_LOCATION);

    return ct_pb_close(location, put_location_fields(location, ct_site(number)));
}

uint64_t ct_pf_key_hash(const char *name)
{
    uint64_t hash = 0xCBF29CE484222325; /* FNV-1a */

    for (; *name; name++) {
        bool replaced = *name == '.' || *name == '[' || *name == ']';

        hash = (hash ^ (unsigned char)(replaced ? '_' : *name)) * 0x100000001B3;
    }
    return hash;
}

const struct ct_pf_site *ct_pf_site_prepare(struct ct_pf_sites *sites, uint32_t number)
{
    if (!CT_RESERVE(sites->by_number, sites->count, number + 1))
        return NULL;

    struct ct_pf_site *site = &sites->by_number[number];
    const char *name = ct_site(number)->name;

    site->prepared = true;
    site->name_hash = ct_hash_bytes(1, name, strlen(name));
    site->key_hash = ct_pf_key_hash(name);
    if (sites->last_iid == CT_PF_IID_MAX)
        return site;
    site->iid = ++sites->last_iid;

    char *event = ct_pb_open(site->begin, CT_PF_PACKET_EVENT);
    char *out = ct_pf_put_name(ct_pb_number(event, CT_PF_EVENT_TYPE, CT_PF_BEGIN), site, number);

    out = ct_pf_put_location(ct_pf_put_category(out, site, number), site, number);
    site->begin_length = (uint8_t)(ct_pb_close(event, out) - site->begin);
    return site;
}

void ct_pf_sites_clear(struct ct_pf_sites *sites)
{
    if (sites->by_number)
        memset(sites->by_number, 0, sites->count * sizeof *sites->by_number);
    sites->last_iid = 0;
}

static char *put_entry(char *out, enum ct_pf_field table, uint16_t iid, const char *text)
{
    char *entry = ct_pb_open(out, table);

    out = ct_pb_string(ct_pb_number(entry, CT_PF_ENTRY_IID, iid), CT_PF_ENTRY_TEXT, text);
    return ct_pb_close(entry, out);
}

static char *put_event_entries(char *out, uint16_t iid, const struct ct_site *source)
{
    out = put_entry(out, CT_PF_INTERNED_NAME, iid, source->name);
    out = put_entry(out, CT_PF_INTERNED_CATEGORY, iid, category_of(source));
    if (!has_location(source))
        return out;

    char *entry = ct_pb_open(out, CT_PF_INTERNED_LOCATION);

    out = put_location_fields(ct_pb_number(entry, CT_PF_ENTRY_IID, iid), source);
    return ct_pb_close(entry, out);
}

char *ct_pf_introduce(char *out, struct ct_pf_sequence *sequence, const struct ct_pf_site *site,
                      uint32_t number, enum ct_pf_use use)
{
    const struct ct_site *source = ct_site(number);

    /* If memory is short, the same packet is just sent again next time. */
    if (site->iid && CT_RESERVE(sequence->known, sequence->known_count, site->iid + 1))
        sequence->known[site->iid] |= (uint8_t)use;
    if (use == CT_PF_AS_COUNTER)
        return ct_pf_declare_counter(out, sequence, ct_pf_counter_uuid(sequence, site),
                                     source->name);
    if (!site->iid)
        return out;

    char *packet = ct_pb_open(out, CT_PF_TRACE_PACKET);
    char *interned = ct_pb_open(ct_pf_stamp(packet, sequence), CT_PF_PACKET_INTERNED);

    if (use == CT_PF_AS_KEY)
        out = put_entry(interned, CT_PF_INTERNED_KEY, site->iid, source->name);
    else
        out = put_event_entries(interned, site->iid, source);
    return ct_pb_close(packet, ct_pb_close(interned, out));
}
