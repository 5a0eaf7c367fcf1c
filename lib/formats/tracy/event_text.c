#include "formats/tracy/event_text.h"

#include "formats/value_text.h"
#include "stream/flow_matcher.h"

static char *put_key(char *out, const char *key)
{
    return CT_PUT_LITERAL(stpcpy(out, key), "=");
}

static char *put_event_text(char *out, const struct ct_event *event)
{
    return event->length ? ct_put(out, event->value.text, CT_MIN(event->length, CT_TEXT_MAX)) : out;
}

/* Tracy's messages have no location, and no level before 0.14, so the text includes both. */
static char *put_log(char *out, const struct ct_event *event, const struct ct_site *site)
{
    const char *slash = strrchr(site->file, '/');

    out = put_event_text(CT_PUT_LITERAL(stpcpy(out, ct_level_name(event->flags)), ": "), event);
    if (!*site->file)
        return out;
    out = stpcpy(CT_PUT_LITERAL(out, " ("), slash ? slash + 1 : site->file);
    return CT_PUT_LITERAL(ct_put_u64(CT_PUT_LITERAL(out, ":"), site->line), ")");
}

/* "NAME: KEY=VALUE KEY=VALUE", or "NAME: TEXT" if the only field is text. */
static char *put_generic_instant(char *out, const struct ct_event *event)
{
    struct ct_field_value fields[CT_FIELDS_MAX];
    size_t count = ct_event_fields(event, fields);

    out = stpcpy(out, ct_kinds[event->kind].name);
    if (count)
        out = CT_PUT_LITERAL(out, ": ");
    if (count == 1 && (fields[0].as_arg.flags & CT_TEXT))
        return put_event_text(out, &fields[0].as_arg);
    return ct_put_event_fields(out, fields, count);
}

static char *put_message(char *out, const struct ct_event *event)
{
    const struct ct_site *site = ct_site(event->site);

    if (event->kind == CT_ARG || event->kind == CT_COUNTER)
        return ct_put_event_value(put_key(out, site->name), event);
    if (event->kind == CT_LOG)
        return put_log(out, event, site);
    if (ct_event_is(event, CT_GENERIC_INSTANT))
        return put_generic_instant(out, event);
    if (ct_event_is(event, CT_FLOW_MARKER)) {
        out = stpcpy(CT_PUT_LITERAL(stpcpy(out, site->name), ": "), ct_flow_role(event));
        return ct_put_hex(CT_PUT_LITERAL(out, " flow="), event->value.id);
    }
    return event->flags & CT_TEXT ? put_event_text(out, event) : stpcpy(out, site->name);
}

static struct ct_strview text_up_to(const struct ct_tracy_scratch *scratch, const char *end)
{
    return (struct ct_strview){scratch->text, (size_t)(end - scratch->text)};
}

struct ct_strview ct_tracy_event_text(struct ct_tracy_scratch *scratch,
                                      const struct ct_event *event)
{
    return text_up_to(scratch, put_message(scratch->text, event));
}

enum ct_level ct_tracy_level_of(const struct ct_event *event)
{
    if (event->kind == CT_LOG)
        return event->flags < CT_LEVEL_COUNT ? event->flags : CT_ERROR;
    return ct_event_is(event, CT_GENERIC_INSTANT) ? ct_kinds[event->kind].level : CT_INFO;
}

struct ct_strview ct_tracy_hex_text(struct ct_tracy_scratch *scratch, const char *key, uint64_t id)
{
    return text_up_to(scratch, ct_put_hex(put_key(scratch->text, key), id));
}

struct ct_strview ct_tracy_u64_text(struct ct_tracy_scratch *scratch, const char *key,
                                    uint64_t count)
{
    return text_up_to(scratch, ct_put_u64(put_key(scratch->text, key), count));
}
