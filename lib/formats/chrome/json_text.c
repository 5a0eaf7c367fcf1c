#include "formats/chrome/json_text.h"

#include <math.h>

#include "base/alloc.h"
#include "formats/value_text.h"

const struct ct_chrome_site *ct_chrome_site_prepare(struct ct_chrome_sites *sites, uint32_t number)
{
    const struct ct_site *site = ct_site(number);
    char text[4 * CT_JSON_GROWTH * CT_SITE_TEXT_MAX + 128];
    struct ct_chrome_site prepared;
    char *out = CT_PUT_LITERAL(text, "\"name\":");

    out = ct_json_put_string(out, site->name, strlen(site->name));
    prepared.name_end = (uint32_t)(out - text);
    out = ct_json_add_string(out, "cat", *site->category ? site->category : "default");
    prepared.category_end = (uint32_t)(out - text);
    out = CT_PUT_LITERAL(out, ",\"args\":{");
    if (*site->file)
        out = ct_json_add_u64(ct_json_add_string(out, "file", site->file), "line", site->line);
    if (*site->function)
        out = ct_json_add_string(out, "function", site->function);
    prepared.length = (uint32_t)(out - text);
    if (!CT_RESERVE(sites->prepared, sites->count, number + 1) ||
        !(prepared.text = ct_alloc(prepared.length + CT_JSON_BLOCK)))
        return NULL;
    memcpy(prepared.text, text, prepared.length);
    sites->prepared[number] = prepared;
    return &sites->prepared[number];
}

void ct_chrome_sites_free(struct ct_chrome_sites *sites)
{
    for (size_t i = 0; i < sites->count; i++)
        ct_free(sites->prepared[i].text);
    ct_free(sites->prepared);
}

void ct_json_time_cache_init(struct ct_json_time_cache *times)
{
    for (int i = 0; i < 1000; i++) {
        char *triple = times->triples[i];

        triple[0] = (char)('0' + i / 100);
        triple[1] = (char)('0' + i / 10 % 10);
        triple[2] = (char)('0' + i % 10);
        triple[3] = '.';
    }
}

char *ct_json_put_new_millisecond(char *out, struct ct_json_time_cache *times, uint64_t ns)
{
    uint64_t ms = ns / 1000000;

    times->start = ms * 1000000;
    times->length = ms ? (size_t)(ct_put_u64(times->digits, ms) - times->digits) : 0;
    return ct_put_micros(out, ns);
}

char *ct_json_put_string(char *out, const char *text, size_t length)
{
    *out = '"';
    out = ct_put_json(out + 1, text, length);
    *out = '"';
    return out + 1;
}

char *ct_json_put_key(char *out, const char *key)
{
    if (out[-1] != '{')
        *out++ = ',';
    *out++ = '"';
    return CT_PUT_LITERAL(ct_put(out, key, strlen(key)), "\":");
}

char *ct_json_add_u64(char *out, const char *key, uint64_t value)
{
    return ct_put_u64(ct_json_put_key(out, key), value);
}

char *ct_json_add_hex(char *out, const char *key, uint64_t id)
{
    out = CT_PUT_LITERAL(ct_json_put_key(out, key), "\"");
    return CT_PUT_LITERAL(ct_put_hex(out, id), "\"");
}

char *ct_json_add_string(char *out, const char *key, const char *text)
{
    return ct_json_put_string(ct_json_put_key(out, key), text, strlen(text));
}

static char *put_quoted_number(char *out, const struct ct_event *event)
{
    return CT_PUT_LITERAL(ct_put_event_value(CT_PUT_LITERAL(out, "\""), event), "\"");
}

char *ct_json_put_value(char *out, const struct ct_event *event)
{
    if (event->flags & CT_TEXT)
        return ct_json_put_string(out, event->value.text, event->length);
    if ((event->flags & CT_UNSIGNED) || ((event->flags & CT_REAL) && !isfinite(event->value.real)))
        return put_quoted_number(out, event);
    return ct_put_event_value(out, event);
}
