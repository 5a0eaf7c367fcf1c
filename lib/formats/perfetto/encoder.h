/* Turns events into packets. They have the names and arguments that they have in Chrome JSON. */
#ifndef CT_FORMATS_PERFETTO_ENCODER_H
#define CT_FORMATS_PERFETTO_ENCODER_H

#include "formats/perfetto/annotations.h"
#include "stream/flow_matcher.h"

/* The packets of one event take no more: the largest is an end with all its arguments. */
#define CT_PF_EVENT_MAX                                                                            \
    (CT_SPAN_ARGUMENT_BYTES + (size_t)CT_UTF8_GROWTH * (CT_TEXT_MAX + CT_SITE_TEXT_MAX) + CT_KIB)

struct ct_pf_track {
    struct ct_span_arguments arguments;
    struct ct_pf_sequence sequence;
};

struct ct_pf_encoder {
    struct ct_pf_track *tracks;
    size_t track_count;
    struct ct_pf_sites sites;
    struct ct_pf_file file;
    struct ct_flow_matcher flows;
};

void ct_pf_encoder_init(struct ct_pf_encoder *encoder);
void ct_pf_encoder_free(struct ct_pf_encoder *encoder);

/* Forgets the last file, and writes the first packet of the next. */
char *ct_pf_encode_start(char *out, struct ct_pf_encoder *encoder, const struct ct_window *window);

/*
 * Encodes events, moving `*next` on, until it reaches `end` or the packets reach `limit`. There
 * must be room for one event beyond that. Returns the packets' end, or NULL if memory is short.
 */
char *ct_pf_encode(char *out, const char *limit, struct ct_pf_encoder *encoder,
                   const struct ct_event **next, const struct ct_event *end);

#endif
