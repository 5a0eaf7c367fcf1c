/* What Perfetto lists under a slice. A span's arguments wait here, and are written with its end. */
#ifndef CT_FORMATS_PERFETTO_ANNOTATIONS_H
#define CT_FORMATS_PERFETTO_ANNOTATIONS_H

#include "base/buffer.h"
#include "formats/perfetto/sites.h"

#define CT_PF_SPAN_TEXT_MAX (48 * CT_KIB) /* a span with this much takes no further argument */

struct ct_pf_argument {
    uint64_t key_hash;
    size_t start;   /* in the text */
    uint32_t depth; /* of its span, from 1 */
};

/* Those of one track's open spans, outermost first. A zeroed struct has none. */
struct ct_pf_arguments {
    struct ct_pf_argument *kept;
    size_t count;
    size_t capacity;
    struct ct_buffer text;
};

/* False if the span can take no more. The sequence must know the site as a key. */
bool ct_pf_arguments_keep(struct ct_pf_arguments *arguments, uint32_t depth,
                          const struct ct_pf_site *site, const struct ct_event *event);

/* Notes a key that the span's begin has used. */
void ct_pf_arguments_reserve(struct ct_pf_arguments *arguments, uint32_t depth, const char *key);

CT_INLINE bool ct_pf_arguments_wait(const struct ct_pf_arguments *arguments, uint32_t depth)
{
    return arguments->count && arguments->kept[arguments->count - 1].depth == depth;
}

/* Writes the span's arguments as fields of an event, and forgets them. */
char *ct_pf_arguments_take(char *out, struct ct_pf_arguments *arguments, uint32_t depth);

void ct_pf_arguments_clear(struct ct_pf_arguments *arguments); /* keeps the memory */
void ct_pf_arguments_free(struct ct_pf_arguments *arguments);

/* Each writes one argument at once. */
char *ct_pf_annotate_true(char *out, const char *key);
char *ct_pf_annotate_u64(char *out, const char *key, uint64_t count);
char *ct_pf_annotate_hex(char *out, const char *key, uint64_t id);
char *ct_pf_annotate_text(char *out, const char *key, const char *text, size_t length);
char *ct_pf_annotate_string(char *out, const char *key, const char *text);
char *ct_pf_annotate_value(char *out, const char *key, const struct ct_event *event);

#endif
