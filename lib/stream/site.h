/*
 * The process-wide table of sites. A site is an event's name, with the place in the source that
 * recorded it. Equal sites get equal numbers, counted from 0 without gaps, so a sink can index an
 * array by them. Sites last as long as the process, and any thread may intern or read them.
 */
#pragma once

#include <stdint.h>

#define CT_SITE_MAX (1U << 20)
#define CT_SITE_TEXT_MAX 1024 /* longer strings are cut */
#define CT_SITE_CHUNK 256

#define CT_NO_SITE 0       /* all its strings are empty */
#define CT_OVERFLOW_SITE 1 /* stands for every site that found the table full */

struct ct_site {
    const char *name; /* here and below: "" if unknown; NULL means the same when interning */
    const char *category;
    const char *file;
    const char *function;
    uint32_t line;
    uint32_t name_site; /* the site with this name and nothing else; ignored when interning */
};

/* The table grows by chunks that never move, so reading needs no lock. */
extern struct ct_site *ct_site_chunks[CT_SITE_MAX / CT_SITE_CHUNK];

static inline const struct ct_site *ct_site(uint32_t number)
{
    return &ct_site_chunks[number / CT_SITE_CHUNK][number % CT_SITE_CHUNK];
}

/* Each returns the site's number, adding it if it is new. The strings are copied. */
uint32_t ct_site_intern(const struct ct_site *site);
uint32_t ct_site_named(const char *name);

/* Empties the table. No event or sink that refers to a site may be left. */
void ct_sites_reset(void);
