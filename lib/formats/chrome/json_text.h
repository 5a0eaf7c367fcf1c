/*
 * Writes the pieces of an event's JSON: sites, times, strings and object members. Text that repeats
 * is formatted once and then copied. Each function that takes `out` returns the new end.
 */
#pragma once

#include "base/compiler.h"
#include "base/number.h"
#include "base/text.h"
#include "stream/event.h"

#define CT_JSON_BLOCK 32

/* Copies whole blocks, which is faster than calling memcpy. Both buffers need a spare block. */
CT_INLINE char *ct_json_copy(char *out, const char *text, size_t length)
{
    size_t at = 0;

    do
        memcpy(out + at, text + at, CT_JSON_BLOCK);
    while ((at += CT_JSON_BLOCK) < length);
    return out + length;
}

/* A site as JSON: "name":"N","cat":"C","args":{"file":"F","line":1,"function":"G" */
struct ct_chrome_site {
    char *text;
    uint32_t name_end;     /* after the name's closing quote */
    uint32_t category_end; /* likewise */
    uint32_t length;
};

struct ct_chrome_sites {
    struct ct_chrome_site *prepared; /* by site number */
    size_t count;
};

const struct ct_chrome_site *ct_chrome_site_prepare(struct ct_chrome_sites *sites, uint32_t number);
void ct_chrome_sites_free(struct ct_chrome_sites *sites);

/* NULL if memory is short. */
CT_INLINE const struct ct_chrome_site *ct_chrome_site(struct ct_chrome_sites *sites,
                                                      uint32_t number)
{
    if (CT_LIKELY(number < sites->count && sites->prepared[number].text))
        return &sites->prepared[number];
    return ct_chrome_site_prepare(sites, number);
}

/* Speeds up the formatting of times: neighbouring events share the digits of their millisecond. */
struct ct_json_time_cache {
    uint64_t start; /* of that millisecond, in ns */
    size_t length;  /* of `digits`; 0 until there are some */
    char digits[CT_NUMBER_MAX];
    char triples[1000][4]; /* "000." to "999." */
};

void ct_json_time_cache_init(struct ct_json_time_cache *times);
char *ct_json_put_new_millisecond(char *out, struct ct_json_time_cache *times, uint64_t ns);

/* This and the next write microseconds with three decimals. */
CT_INLINE char *ct_json_put_time(char *out, struct ct_json_time_cache *times, uint64_t ns)
{
    uint64_t rest = ns - times->start;

    if (CT_UNLIKELY(rest >= 1000000 || times->length == 0))
        return ct_json_put_new_millisecond(out, times, ns);
    out = ct_json_copy(out, times->digits, times->length);
    memcpy(out, times->triples[(uint32_t)rest / 1000], 4);
    memcpy(out + 4, times->triples[(uint32_t)rest % 1000], 4);
    return out + 7;
}

CT_INLINE char *ct_json_put_duration(char *out, const struct ct_json_time_cache *times, uint64_t ns)
{
    if (ns >= 10000)
        return ct_put_micros(out, ns);
    out[0] = (char)('0' + (uint32_t)ns / 1000);
    out[1] = '.';
    memcpy(out + 2, times->triples[(uint32_t)ns % 1000], 4);
    return out + 5;
}

char *ct_json_put_string(char *out, const char *text, size_t length);

/* Starts a member of the object being written, with a comma unless it is the first. */
char *ct_json_put_key(char *out, const char *key);

/* Each writes a whole member. */
char *ct_json_add_u64(char *out, const char *key, uint64_t value);
char *ct_json_add_hex(char *out, const char *key, uint64_t id);
char *ct_json_add_string(char *out, const char *key, const char *text);

/*
 * An event's value. NaN and the infinities, which JSON lacks, become strings. So does an integer
 * from 2^63 up, which Perfetto would show as negative.
 */
char *ct_json_put_value(char *out, const struct ct_event *event);
