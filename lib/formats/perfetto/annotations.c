#include "formats/perfetto/annotations.h"

#include "base/number.h"

#define FRAMING_MAX 128 /* tags, lengths and numbers around a key and its text */

static char *put_value(char *out, const struct ct_event *event)
{
    if (event->flags & CT_TEXT)
        return ct_pb_text(out, CT_PF_ANNOTATION_TEXT, event->value.text, event->length);
    if (event->flags & CT_REAL)
        return ct_pb_real(out, CT_PF_ANNOTATION_REAL, event->value.real);
    if (!(event->flags & CT_UNSIGNED) || event->value.id <= INT64_MAX)
        return ct_pb_number(out, CT_PF_ANNOTATION_INTEGER, event->value.id);

    /* As text, since Perfetto would show a number from 2^63 up as negative. */
    char *digits = ct_pb_open(out, CT_PF_ANNOTATION_TEXT);

    return ct_pb_close(digits, ct_put_u64(digits, event->value.id));
}

char *ct_pf_annotate_true(char *out, const char *key)
{
    char *annotation = ct_pb_open(out, CT_PF_EVENT_ANNOTATION);

    out = ct_pb_ascii(annotation, CT_PF_ANNOTATION_KEY, key);
    return ct_pb_close(annotation, ct_pb_number(out, CT_PF_ANNOTATION_BOOL, true));
}

char *ct_pf_annotate_hex(char *out, const char *key, uint64_t id)
{
    char *annotation = ct_pb_open(out, CT_PF_EVENT_ANNOTATION);
    char *digits =
        ct_pb_open(ct_pb_ascii(annotation, CT_PF_ANNOTATION_KEY, key), CT_PF_ANNOTATION_TEXT);

    return ct_pb_close(annotation, ct_pb_close(digits, ct_put_hex(digits, id)));
}

char *ct_pf_annotate_string(char *out, const char *key, const char *text)
{
    char *annotation = ct_pb_open(out, CT_PF_EVENT_ANNOTATION);

    out = ct_pb_ascii(annotation, CT_PF_ANNOTATION_KEY, key);
    return ct_pb_close(annotation, ct_pb_string(out, CT_PF_ANNOTATION_TEXT, text));
}

char *ct_pf_annotate_value(char *out, const char *key, const struct ct_event *event)
{
    char *annotation = ct_pb_open(out, CT_PF_EVENT_ANNOTATION);

    return ct_pb_close(annotation,
                       put_value(ct_pb_ascii(annotation, CT_PF_ANNOTATION_KEY, key), event));
}

void ct_pf_reserve_key(struct ct_span_arguments *arguments, uint32_t depth, const char *key)
{
    ct_span_arguments_add(arguments, depth, ct_pf_key_hash(key), 0, SIZE_MAX, &(unsigned){0});
}

/* Perfetto keeps one value for each key, so a key's second use is "key#2". */
static char *put_key(char *out, const struct ct_pf_site *site, const char *name, unsigned repeats)
{
    if (!repeats)
        return ct_pb_number(out, CT_PF_ANNOTATION_KEY_IID, site->iid);

    char *key = ct_pb_open(out, CT_PF_ANNOTATION_KEY);

    out = ct_put_utf8(key, name, strlen(name));
    return ct_pb_close(key, ct_put_u64(CT_PUT_LITERAL(out, "#"), repeats + 1));
}

bool ct_pf_keep_argument(struct ct_span_arguments *arguments, uint32_t depth,
                         const struct ct_pf_site *site, const struct ct_event *event)
{
    const char *name = ct_site(event->site)->name;
    size_t room = CT_UTF8_GROWTH * (strlen(name) + event->length) + FRAMING_MAX;
    unsigned repeats = strcmp(name, "cut") == 0; /* the span's end may need that key */
    char *out = ct_span_arguments_add(arguments, depth, site->key_hash, room,
                                      CT_SPAN_ARGUMENT_BYTES, &repeats);

    if (!out)
        return false;

    char *annotation = ct_pb_open(out, CT_PF_EVENT_ANNOTATION);

    out = put_value(put_key(annotation, site, name, repeats), event);
    ct_buffer_end_at(&arguments->encoded, ct_pb_close(annotation, out));
    return true;
}
