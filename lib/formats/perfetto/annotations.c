#include "formats/perfetto/annotations.h"

#include "base/number.h"

#define KEYS_MAX 256
#define FRAMING_MAX 128 /* tags, lengths and numbers around a key and its text */

/* Perfetto would show a number from 2^63 up as negative. */
static char *put_unsigned(char *out, uint64_t value)
{
    if (value <= INT64_MAX)
        return ct_pb_number(out, CT_PF_ANNOTATION_INTEGER, value);

    char *digits = ct_pb_open(out, CT_PF_ANNOTATION_TEXT);

    return ct_pb_close(digits, ct_put_u64(digits, value));
}

static char *put_value(char *out, const struct ct_event *event)
{
    if (event->flags & CT_TEXT)
        return ct_pb_text(out, CT_PF_ANNOTATION_TEXT, event->value.text, event->length);
    if (event->flags & CT_REAL)
        return ct_pb_real(out, CT_PF_ANNOTATION_REAL, event->value.real);
    if (event->flags & CT_UNSIGNED)
        return put_unsigned(out, event->value.id);
    return ct_pb_number(out, CT_PF_ANNOTATION_INTEGER, (uint64_t)event->value.integer);
}

char *ct_pf_annotate_true(char *out, const char *key)
{
    char *annotation = ct_pb_open(out, CT_PF_EVENT_ANNOTATION);

    out = ct_pb_ascii(annotation, CT_PF_ANNOTATION_KEY, key);
    return ct_pb_close(annotation, ct_pb_number(out, CT_PF_ANNOTATION_BOOL, true));
}

char *ct_pf_annotate_u64(char *out, const char *key, uint64_t count)
{
    char *annotation = ct_pb_open(out, CT_PF_EVENT_ANNOTATION);

    return ct_pb_close(annotation,
                       put_unsigned(ct_pb_ascii(annotation, CT_PF_ANNOTATION_KEY, key), count));
}

char *ct_pf_annotate_hex(char *out, const char *key, uint64_t id)
{
    char *annotation = ct_pb_open(out, CT_PF_EVENT_ANNOTATION);
    char *digits =
        ct_pb_open(ct_pb_ascii(annotation, CT_PF_ANNOTATION_KEY, key), CT_PF_ANNOTATION_TEXT);

    return ct_pb_close(annotation, ct_pb_close(digits, ct_put_hex(digits, id)));
}

char *ct_pf_annotate_text(char *out, const char *key, const char *text, size_t length)
{
    char *annotation = ct_pb_open(out, CT_PF_EVENT_ANNOTATION);

    out = ct_pb_ascii(annotation, CT_PF_ANNOTATION_KEY, key);
    return ct_pb_close(annotation, ct_pb_text(out, CT_PF_ANNOTATION_TEXT, text, length));
}

char *ct_pf_annotate_string(char *out, const char *key, const char *text)
{
    return ct_pf_annotate_text(out, key, text, strlen(text));
}

char *ct_pf_annotate_value(char *out, const char *key, const struct ct_event *event)
{
    char *annotation = ct_pb_open(out, CT_PF_EVENT_ANNOTATION);

    return ct_pb_close(annotation,
                       put_value(ct_pb_ascii(annotation, CT_PF_ANNOTATION_KEY, key), event));
}

/* Where the span's own arguments start. */
static size_t first_of(const struct ct_pf_arguments *arguments, uint32_t depth)
{
    size_t first = arguments->count;

    while (first && arguments->kept[first - 1].depth == depth)
        first--;
    return first;
}

static bool push(struct ct_pf_arguments *arguments, uint32_t depth, uint64_t key_hash)
{
    if (!CT_RESERVE(arguments->kept, arguments->capacity, arguments->count + 1))
        return false;
    arguments->kept[arguments->count++] =
        (struct ct_pf_argument){key_hash, arguments->text.length, depth};
    return true;
}

void ct_pf_arguments_reserve(struct ct_pf_arguments *arguments, uint32_t depth, const char *key)
{
    push(arguments, depth, ct_pf_key_hash(key));
}

/* Perfetto keeps one value for each key, so a key's second use is "key#2". */
static char *put_key(char *out, const struct ct_pf_site *site, const char *name, unsigned earlier)
{
    if (!earlier)
        return ct_pb_number(out, CT_PF_ANNOTATION_KEY_IID, site->iid);

    char *key = ct_pb_open(out, CT_PF_ANNOTATION_KEY);

    out = ct_put_utf8(key, name, strlen(name));
    return ct_pb_close(key, earlier ? ct_put_u64(CT_PUT_LITERAL(out, "#"), earlier + 1) : out);
}

bool ct_pf_arguments_keep(struct ct_pf_arguments *arguments, uint32_t depth,
                          const struct ct_pf_site *site, const struct ct_event *event)
{
    const char *name = ct_site(event->site)->name;
    size_t first = first_of(arguments, depth);
    size_t count = arguments->count - first;
    unsigned earlier = strcmp(name, "cut") == 0; /* its end may yet bring that key */

    if (depth == 0 || count >= KEYS_MAX ||
        (count && arguments->text.length - arguments->kept[first].start >= CT_PF_SPAN_TEXT_MAX))
        return false;
    for (size_t i = first; i < arguments->count; i++)
        earlier += arguments->kept[i].key_hash == site->key_hash;

    char *room = ct_buffer_room(&arguments->text,
                                CT_UTF8_GROWTH * (strlen(name) + event->length) + FRAMING_MAX);

    if (!room || !push(arguments, depth, site->key_hash))
        return false;

    char *annotation = ct_pb_open(room, CT_PF_EVENT_ANNOTATION);
    char *end = ct_pb_close(annotation, put_value(put_key(annotation, site, name, earlier), event));

    ct_buffer_end_at(&arguments->text, end);
    return true;
}

char *ct_pf_arguments_take(char *out, struct ct_pf_arguments *arguments, uint32_t depth)
{
    size_t first = first_of(arguments, depth);

    if (first == arguments->count)
        return out;

    size_t start = arguments->kept[first].start;

    if (start < arguments->text.length)
        out = ct_put(out, arguments->text.data + start, arguments->text.length - start);
    arguments->text.length = start;
    arguments->count = first;
    return out;
}

void ct_pf_arguments_clear(struct ct_pf_arguments *arguments)
{
    arguments->count = 0;
    arguments->text.length = 0;
}

void ct_pf_arguments_free(struct ct_pf_arguments *arguments)
{
    ct_free(arguments->kept);
    ct_buffer_free(&arguments->text);
}
