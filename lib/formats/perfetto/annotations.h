/* Arguments of events, which Perfetto calls debug annotations. */
#pragma once

#include "formats/perfetto/sites.h"
#include "formats/span_arguments.h"

/* Each writes one annotation as a field of the event at `out`, and returns the new end. */
char *ct_pf_annotate_true(char *out, const char *key);
char *ct_pf_annotate_hex(char *out, const char *key, uint64_t id);
char *ct_pf_annotate_string(char *out, const char *key, const char *text);
char *ct_pf_annotate_value(char *out, const char *key, const struct ct_event *event);

/*
 * Encodes a CT_ARG event into `arguments`, for the end of the span at `depth`. False if that span
 * can take no more. The site must have been sent to the sequence as a key.
 */
bool ct_pf_keep_argument(struct ct_span_arguments *arguments, uint32_t depth,
                         const struct ct_pf_site *site, const struct ct_event *event);

/* Marks a key as used by the span's begin, so that an argument of that name becomes "key#2". */
void ct_pf_reserve_key(struct ct_span_arguments *arguments, uint32_t depth, const char *key);
