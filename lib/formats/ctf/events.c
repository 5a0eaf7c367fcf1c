#include "formats/ctf/events.h"

#include <limits.h>
#include <stdio.h>

#include "base/text.h"
#include "chunk/varint.h"
#include "stream/kinds.h"
#include "stream/site.h"

/* Each end has the id after that of its begin. Generic kinds have higher ids; see generic_id(). */
enum id {
    THREAD_NAME,
    THREAD_END,
    SPAN_BEGIN,
    SPAN_END,
    ASYNC_BEGIN,
    ASYNC_END,
    FIBER_ENTER,
    FIBER_LEAVE,
    FIBER_SPAN_BEGIN,
    FIBER_SPAN_END,
    OFF_CPU_BEGIN,
    OFF_CPU_END,
    CUT,
    BUDGET,
    NUMBER_ARG,
    TEXT_ARG,
    COUNTER,
    INSTANT,
    FRAME,
    FLOW_BEGIN,
    FLOW_STEP,
    FLOW_END,
    LOG,
    ID_COUNT
};

/* A leading underscore keeps a field such as `integer` from being a keyword. Readers drop it. */
#define LANE "int32_t _lane; "
#define NAME "string _name; "
#define ID "hex64_t _id; "
#define NUMBER                                                                                     \
    "enum : uint8_t { \"integer\" = 0, \"real\" = 1, \"uinteger\" = 2, \"text\" = 4 } _type; "     \
    "int64_t _integer; uint64_t _uinteger; double_t _real; "
#define LEVEL "enum : uint8_t { \"debug\", \"info\", \"warn\", \"error\" } _level; "

_Static_assert(CT_REAL == 1 && CT_UNSIGNED == 2 && CT_TEXT == 4, "the values of _type");

static const struct {
    const char *name, *fields;
} declarations[ID_COUNT] = {
    [THREAD_NAME] = {"thread_name", LANE NAME "string _process; string _host; "},
    [THREAD_END] = {"thread_end", LANE NAME},
    [SPAN_BEGIN] = {"span_begin", NAME},
    [SPAN_END] = {"span_end", NAME},
    [ASYNC_BEGIN] = {"async_begin", LANE NAME ID},
    [ASYNC_END] = {"async_end", LANE NAME ID},
    [FIBER_ENTER] = {"fiber_enter", LANE NAME ID},
    [FIBER_LEAVE] = {"fiber_leave", LANE NAME ID},
    [FIBER_SPAN_BEGIN] = {"fiber_span_begin", LANE NAME},
    [FIBER_SPAN_END] = {"fiber_span_end", LANE NAME},
    [OFF_CPU_BEGIN] = {"off_cpu_begin", LANE NAME},
    [OFF_CPU_END] = {"off_cpu_end", LANE NAME},
    [CUT] = {"cut", LANE NAME},
    [BUDGET] = {"budget", LANE NAME "uint64_t _budget_ns; "},
    /* A number has no `text`: for an empty string, Babeltrace 2.0.4 prints an earlier event's. */
    [NUMBER_ARG] = {"arg", LANE NAME NUMBER},
    [TEXT_ARG] = {"arg", LANE NAME NUMBER "string _text; "},
    [COUNTER] = {"counter", LANE NAME NUMBER},
    [INSTANT] = {"instant", LANE NAME},
    [FRAME] = {"frame", LANE NAME},
    [FLOW_BEGIN] = {"flow_begin", LANE NAME ID},
    [FLOW_STEP] = {"flow_step", LANE NAME ID},
    [FLOW_END] = {"flow_end", LANE NAME ID},
    [LOG] = {"log",
             LANE NAME LEVEL "string _message; string _file; uint32_t _line; string _function; "},
};

/* The bits of a generic kind's first word that say which of its fields are present. */
static unsigned condition_bits(unsigned kind)
{
    unsigned bits = 0;

    for (const struct ct_field *field = ct_kinds[kind].fields; field && field->name; field++)
        bits |= field->only_if;
    return bits;
}

/* A CTF event has fixed fields, so a generic kind has an id for each set of them that can occur. */
static unsigned generic_id(unsigned kind, unsigned conditions)
{
    return kind << CHAR_BIT | conditions;
}

static const char *type_of(const struct ct_field *field)
{
    switch (field->type) {
    case CT_TYPE_UNSIGNED:
    case CT_TYPE_TRUE:
        return "uint64_t";
    case CT_TYPE_SIGNED:
        return "int64_t";
    case CT_TYPE_REAL:
        return "double_t";
    default:
        return "string";
    }
}

#define DECLARATION_START "event { name = \"cactus_trace:%s\"; id = %u; fields := struct { %s"
#define DECLARATION_END "}; };\n"

static char *put_generic_declaration(char *out, unsigned kind, unsigned conditions)
{
    const char *name = ct_kinds[kind].name, *dot = strchr(name, '.');

    out +=
        sprintf(out, DECLARATION_START, dot ? dot + 1 : name, generic_id(kind, conditions), LANE);
    for (const struct ct_field *field = ct_kinds[kind].fields; field && field->name; field++)
        if (!field->only_if || (conditions & field->only_if))
            out += sprintf(out, "%s _%s; ", type_of(field), field->name);
    return CT_PUT_LITERAL(out, DECLARATION_END);
}

char *ct_ctf_put_declarations(char *out)
{
    for (unsigned id = 0; id < ID_COUNT; id++)
        out += sprintf(out, DECLARATION_START DECLARATION_END, declarations[id].name, id,
                       declarations[id].fields);
    for (unsigned kind = 0; kind < CT_KIND_LIMIT; kind++) {
        const unsigned bits = condition_bits(kind);

        for (unsigned conditions = 0; conditions <= bits; conditions++)
            if ((ct_kinds[kind].traits & CT_GENERIC_INSTANT) && !(conditions & ~bits))
                out = put_generic_declaration(out, kind, conditions);
    }
    return out;
}

static uint8_t *store_text(uint8_t *out, const char *text, size_t length)
{
    return (uint8_t *)ct_put_utf8_string((char *)out, text, length);
}

/* Names are short and nearly always ASCII, which this copies without measuring them first. */
CT_INLINE uint8_t *store_string(uint8_t *out, const char *text)
{
    while ((signed char)*text > 0)
        *out++ = (uint8_t)*text++;
    if (*text)
        return store_text(out, text, strlen(text));
    *out = '\0';
    return out + 1;
}

/* Stores the header, the context and any `lane`, and leaves room for the size before them. */
CT_INLINE uint8_t *begin_record(uint8_t *record, unsigned id, const struct ct_ctf_event *item)
{
    uint8_t *out = ct_store_fixed(record + sizeof(uint16_t), id, 2);

    out = ct_store_fixed(out, item->time, 8);
    out = ct_store_fixed(out, (uint32_t)item->thread->process.pid, 4);
    out = ct_store_fixed(out, (uint32_t)item->thread->tid, 4);
    out = store_string(out, item->thread->name);
    if (id == SPAN_BEGIN || id == SPAN_END)
        return out;
    return ct_store_fixed(out,
                          item->track->kind == CT_THREAD_TRACK ? 0 : (uint32_t)item->track->tid, 4);
}

CT_INLINE uint8_t *end_record(uint8_t *record, uint8_t *end)
{
    const uint16_t size = (uint16_t)((size_t)(end - record) - sizeof size);

    memcpy(record, &size, sizeof size);
    return end;
}

/* begin_record(), and then the field `name`. */
CT_INLINE uint8_t *begin_named_record(uint8_t *record, enum id id, const struct ct_ctf_event *item)
{
    const struct ct_event *named = item->begin;
    uint8_t *out = begin_record(record, id, item);

    if ((named->kind == CT_BEGIN || named->kind == CT_INSTANT) && (named->flags & CT_TEXT))
        return store_text(out, named->value.text, named->length);
    return store_string(out, ct_site(named->site)->name);
}

static enum id begin_id(const struct ct_ctf_event *item)
{
    if (item->track->kind == CT_RANGE_LANE)
        return ASYNC_BEGIN;
    if (item->track->kind == CT_SCHED_LANE)
        return OFF_CPU_BEGIN;
    if (item->begin->flags & CT_ID)
        return FIBER_ENTER;
    return item->track->kind == CT_FIBER_LANE ? FIBER_SPAN_BEGIN : SPAN_BEGIN;
}

static uint8_t *store_span(uint8_t *record, const struct ct_ctf_event *item)
{
    const struct ct_event *event = item->event, *begin = item->begin;
    const enum id id = begin_id(item);
    uint8_t *out = begin_named_record(record, id + (event->kind == CT_END), item);

    if (id == ASYNC_BEGIN || id == FIBER_ENTER)
        out = ct_store_fixed(out, begin->flags & CT_ID ? begin->value.id : 0, 8);
    out = end_record(record, out);
    if (event->flags & CT_CUT)
        out = end_record(out, begin_named_record(out, CUT, item));
    if (event->flags & CT_BUDGET)
        out = end_record(out,
                         ct_store_fixed(begin_named_record(out, BUDGET, item), event->value.id, 8));
    return out;
}

/* `real` is given for integers too, so that one field serves a plot of any counter. */
static uint8_t *store_number(uint8_t *out, const struct ct_event *event)
{
    const uint8_t type = event->flags & (CT_REAL | CT_UNSIGNED | CT_TEXT);
    const bool is_signed = type == 0;
    struct ct_event nearest = {0};

    if (type == CT_REAL)
        nearest.value.real = event->value.real;
    else if (is_signed)
        nearest.value.real = (double)event->value.integer;
    else if (type != CT_TEXT)
        nearest.value.real = (double)event->value.id;
    *out++ = type;
    out = ct_store_fixed(out, is_signed ? event->value.id : 0, 8);
    out = ct_store_fixed(out, type == CT_UNSIGNED ? event->value.id : 0, 8);
    return ct_store_fixed(out, nearest.value.id, 8);
}

static uint8_t *store_log(uint8_t *out, const struct ct_event *event)
{
    const struct ct_site *site = ct_site(event->site);

    *out++ = event->flags;
    out = store_text(out, event->value.text, event->length);
    out = ct_store_fixed(store_string(out, site->file), site->line, 4);
    return store_string(out, site->function);
}

static uint8_t *store_generic(uint8_t *record, const struct ct_ctf_event *item)
{
    const struct ct_event *event = item->event;
    const unsigned bits = condition_bits(event->kind);
    const unsigned conditions = bits ? (unsigned)*(const uint64_t *)event->value.payload & bits : 0;
    uint8_t *out = begin_record(record, generic_id(event->kind, conditions), item);
    struct ct_field_value fields[CT_FIELDS_MAX];

    for (size_t i = 0, count = ct_event_fields(event, fields); i < count; i++) {
        const struct ct_event *field = &fields[i].as_arg;

        out = field->flags & CT_TEXT ? store_text(out, field->value.text, field->length)
                                     : ct_store_fixed(out, field->value.id, 8);
    }
    return out;
}

/* For the kinds that take one record. Returns the end of its fields. */
static uint8_t *store_point(uint8_t *record, const struct ct_ctf_event *item)
{
    const struct ct_event *event = item->event;
    uint8_t *out;

    switch (event->kind) {
    case CT_TRACK:
        out = store_string(begin_record(record, THREAD_NAME, item), item->track->name);
        return store_string(store_string(out, item->track->process.name),
                            item->track->process.host);
    case CT_TRACK_END:
        return store_string(begin_record(record, THREAD_END, item), item->track->name);
    case CT_ARG:
        if (!(event->flags & CT_TEXT))
            return store_number(begin_named_record(record, NUMBER_ARG, item), event);
        out = store_number(begin_named_record(record, TEXT_ARG, item), event);
        return store_text(out, event->value.text, event->length);
    case CT_COUNTER:
        return store_number(begin_named_record(record, COUNTER, item), event);
    case CT_INSTANT:
        return begin_named_record(record, INSTANT, item);
    case CT_FRAME:
        return begin_named_record(record, FRAME, item);
    case CT_FLOW_BEGIN:
    case CT_FLOW_STEP:
    case CT_FLOW_END:
        out = begin_named_record(record, FLOW_BEGIN + (event->kind - CT_FLOW_BEGIN), item);
        return ct_store_fixed(out, event->value.id, 8);
    case CT_LOG:
        return store_log(begin_named_record(record, LOG, item), event);
    default:
        return store_generic(record, item);
    }
}

uint8_t *ct_ctf_store_records(uint8_t *out, const struct ct_ctf_event *item)
{
    if (item->event->kind == CT_BEGIN || item->event->kind == CT_END)
        return store_span(out, item);
    return end_record(out, store_point(out, item));
}
