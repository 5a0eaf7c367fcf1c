/*
 * Interns the strings of sites, so that events refer to them by an id (Perfetto's "iid").
 *
 * A site's name and source location share one id, given in order of first use in the file. A
 * category has the id of its first site. Each sequence is sent a string once, before it needs it.
 */
#pragma once

#include "base/hash_table.h"
#include "formats/perfetto/sequence.h"
#include "stream/site.h"

/* The ways in which a site's strings can have been sent to a sequence. */
enum ct_pf_use {
    CT_PF_AS_EVENT = 1 << 0,
    CT_PF_AS_KEY = 1 << 1,
    CT_PF_AS_COUNTER = 1 << 2,
    CT_PF_AS_CATEGORY = 1 << 3,
};

struct ct_pf_site {
    uint64_t name_hash;
    uint64_t key_hash;
    uint32_t iid; /* 0 until it is prepared */
    uint32_t category_iid;
    bool has_location;
    uint8_t begin_length;
    char begin[18]; /* the event of a plain begin, encoded */
};

struct ct_pf_sites {
    struct ct_pf_site *by_number;
    size_t count;
    uint32_t last_iid;
    struct ct_hash_table categories; /* by the hash of the text, to the id */
};

void ct_pf_sites_clear(struct ct_pf_sites *sites); /* keeps the memory */

const struct ct_pf_site *ct_pf_site_prepare(struct ct_pf_sites *sites, uint32_t number);

/* NULL if memory is short. */
CT_INLINE const struct ct_pf_site *ct_pf_site(struct ct_pf_sites *sites, uint32_t number)
{
    if (CT_LIKELY(number < sites->count && sites->by_number[number].iid))
        return &sites->by_number[number];
    return ct_pf_site_prepare(sites, number);
}

CT_INLINE bool ct_pf_was_sent(const struct ct_pf_sequence *sequence, const struct ct_pf_site *site,
                              enum ct_pf_use use)
{
    return site->iid < sequence->sent_count && (sequence->sent[site->iid] & use);
}

/* Writes the packet that the sequence needs before it can use the site as a key or a counter. */
char *ct_pf_declare_site(char *out, struct ct_pf_sequence *sequence, const struct ct_pf_site *site,
                         uint32_t number, enum ct_pf_use use);

/* Writes the strings that an event needs, as a field of the event's own packet. */
char *ct_pf_intern(char *out, struct ct_pf_sequence *sequence, const struct ct_pf_site *site,
                   uint32_t number);

/* Counters belong to the process, and are told apart by name. */
CT_INLINE uint64_t ct_pf_counter_uuid(const struct ct_pf_sequence *sequence,
                                      const struct ct_pf_site *site)
{
    return ct_pf_uuid(sequence->process_uuid ^ site->name_hash);
}

/* Equal for names that Perfetto would show as one argument's key. */
uint64_t ct_pf_key_hash(const char *name);

/* The fields of an event that refer to the site. */
CT_INLINE char *ct_pf_put_name(char *out, const struct ct_pf_site *site)
{
    return ct_pb_number(out, CT_PF_EVENT_NAME_IID, site->iid);
}

/* `category` is NULL for the site's own. */
CT_INLINE char *ct_pf_put_source(char *out, const struct ct_pf_site *site, const char *category)
{
    if (category)
        out = ct_pb_ascii(out, CT_PF_EVENT_CATEGORY, category);
    else
        out = ct_pb_number(out, CT_PF_EVENT_CATEGORY_IID, site->category_iid);
    return site->has_location ? ct_pb_number(out, CT_PF_EVENT_LOCATION_IID, site->iid) : out;
}
