#include "formats/tracy/event_text.h"

#include "base/number.h"
#include "stream/overrun.h"

static char *put_word(char *out, const char *word)
{
    return ct_put(out, word, strlen(word));
}

static char *put_key(char *out, const char *key)
{
    return CT_PUT_LITERAL(put_word(out, key), "=");
}

static char *put_count(char *out, const char *key, uint64_t count)
{
    return ct_put_u64(put_key(CT_PUT_LITERAL(out, " "), key), count);
}

static char *put_own_text(char *out, const struct ct_event *event)
{
    return event->length ? ct_put(out, event->value.text, CT_MIN(event->length, CT_TEXT_MAX)) : out;
}

static char *put_value(char *out, const struct ct_event *event)
{
    if (event->flags & CT_TEXT)
        return put_own_text(out, event);
    if (event->flags & CT_REAL)
        return ct_put_double(out, event->value.real);
    if (event->flags & CT_UNSIGNED)
        return ct_put_u64(out, event->value.id);
    return ct_put_i64(out, event->value.integer);
}

/* A message has no place of its own in Tracy, and before 0.14 no level. */
static char *put_log(char *out, const struct ct_event *event, const struct ct_site *site)
{
    const char *slash = strrchr(site->file, '/');

    out = put_own_text(CT_PUT_LITERAL(put_word(out, ct_level_name(event->flags)), ": "), event);
    if (!*site->file)
        return out;
    out = put_word(CT_PUT_LITERAL(out, " ("), slash ? slash + 1 : site->file);
    return CT_PUT_LITERAL(ct_put_u64(CT_PUT_LITERAL(out, ":"), site->line), ")");
}

static char *put_overrun(char *out, const struct ct_overrun *overrun, const char *span)
{
    struct ct_figure figures[CT_OVERRUN_FIGURES_MAX];
    size_t count = ct_overrun_figures(overrun, figures);

    out = put_word(CT_PUT_LITERAL(out, CT_OVERRUN_NAME ": span="), span);
    for (size_t i = 0; i < count; i++)
        out = put_count(out, figures[i].name, figures[i].value);
    if (overrun->flags & CT_STILL_OPEN)
        out = CT_PUT_LITERAL(out, " still_open=true");
    return out;
}

static char *put_message(char *out, const struct ct_event *event)
{
    static const char *const roles[] = {": begin flow=", ": step flow=", ": end flow="};
    const struct ct_site *site = ct_site(event->site);
    const struct ct_loss *loss = event->value.payload;

    switch (event->kind) {
    case CT_ARG:
    case CT_COUNTER:
        return put_value(put_key(out, site->name), event);
    case CT_FLOW_BEGIN:
    case CT_FLOW_STEP:
    case CT_FLOW_END:
        out = put_word(put_word(out, site->name), roles[event->kind - CT_FLOW_BEGIN]);
        return ct_put_hex(out, event->value.id);
    case CT_LOG:
        return put_log(out, event, site);
    case CT_DROPPED:
        out = put_count(CT_PUT_LITERAL(out, CT_DROPPED_NAME ":"), "spans", loss->spans);
        return put_count(out, "events", loss->events);
    case CT_OVERRUN:
        return put_overrun(out, event->value.payload, site->name);
    case CT_SNAPSHOT:
        return put_own_text(CT_PUT_LITERAL(out, CT_SNAPSHOT_NAME ": "), event);
    default:
        return event->flags & CT_TEXT ? put_own_text(out, event) : put_word(out, site->name);
    }
}

static struct ct_strview up_to(const struct ct_tracy_words *words, const char *end)
{
    return (struct ct_strview){words->text, (size_t)(end - words->text)};
}

struct ct_strview ct_tracy_describe(struct ct_tracy_words *words, const struct ct_event *event)
{
    return up_to(words, put_message(words->text, event));
}

enum ct_level ct_tracy_level_of(const struct ct_event *event)
{
    if (event->kind == CT_LOG)
        return event->flags < CT_LEVEL_COUNT ? event->flags : CT_ERROR;
    if (event->kind == CT_OVERRUN)
        return CT_ERROR;
    return event->kind == CT_DROPPED || event->kind == CT_SNAPSHOT ? CT_WARN : CT_INFO;
}

struct ct_strview ct_tracy_word_id(struct ct_tracy_words *words, const char *key, uint64_t id)
{
    return up_to(words, ct_put_hex(put_key(words->text, key), id));
}

struct ct_strview ct_tracy_word_count(struct ct_tracy_words *words, const char *key, uint64_t count)
{
    return up_to(words, ct_put_u64(put_key(words->text, key), count));
}

struct ct_strview ct_tracy_word_series(struct ct_tracy_words *words, const char *prefix,
                                       uint32_t site, uint32_t thread)
{
    char *out = put_word(put_word(words->text, prefix), ct_site(site)->name);

    if (thread)
        out = CT_PUT_LITERAL(ct_put_u64(CT_PUT_LITERAL(out, " (thread "), thread), ")");
    return up_to(words, out);
}
