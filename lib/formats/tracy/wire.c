#include "formats/tracy/wire.h"

#include <stdio.h>

#include "base/time.h"

#if defined(__x86_64__)
#define ARCHITECTURE 2
#elif defined(__arm__)
#define ARCHITECTURE 3
#else
#define ARCHITECTURE 4
#endif

#define CPU_DESCRIPTION_BYTES 16
#define HOST_INFO_BYTES 1024
#define SHORT_STRING_LIMIT 256

static const uint32_t level_colors[CT_LEVEL_COUNT] = {0x909090, 0, 0xffb000, 0xff4040};

char *ct_tracy_put_welcome(char *out, const struct ct_tracy_protocol *protocol,
                           const struct ct_process *process)
{
    memset(out, 0, CT_TRACY_WELCOME_MAX);
    out = CT_TRACY_PUT(out, uint8_t, CT_TRACY_WELCOME);
    out = CT_TRACY_PUT(out, double, 1.0); /* ns per tick */
    out += sizeof(int64_t);               /* start-up begins at tick 0 */
    out = CT_TRACY_PUT(out, int64_t, CT_TRACY_START_UP_END);
    out += protocol->constant[CT_TRACY_HAS_DELAY] * sizeof(uint64_t);
    out = CT_TRACY_PUT(out, uint64_t, 1); /* resolution */
    out = CT_TRACY_PUT(out, uint64_t, ct_time_of(CLOCK_REALTIME) / CT_SECOND);
    out += sizeof(uint64_t); /* no executable time, so the viewer asks for no source files */
    out = CT_TRACY_PUT(out, uint64_t, process->pid);
    out += sizeof(int64_t) + 1; /* no sampling period, no flags */
    out = CT_TRACY_PUT(out, uint8_t, ARCHITECTURE) + CPU_DESCRIPTION_BYTES;
    out = ct_put(out, process->name, sizeof process->name);
    snprintf(out, HOST_INFO_BYTES, "Host: %s\nClient: cactus_trace\n", process->host);
    return out + HOST_INFO_BYTES;
}

static char *room(struct ct_tracy_wire *wire)
{
    if (CT_UNLIKELY(ct_tracy_is_full(wire)))
        wire->make_room(wire);
    return wire->end;
}

static char *put_id(char *out, const struct ct_tracy_wire *wire, enum ct_tracy_constant item)
{
    return CT_TRACY_PUT(out, uint8_t, wire->protocol.constant[item]);
}

static char *start_item(struct ct_tracy_wire *wire, enum ct_tracy_constant item)
{
    return put_id(room(wire), wire, item);
}

static uint64_t advance(struct ct_tracy_wire *wire, uint64_t tick)
{
    uint64_t delta = tick - wire->tick;

    wire->tick = tick;
    return delta;
}

/* The viewer wants UTF-8, and would stop at a NUL. */
static char *put_text(char *out, const char *text, size_t length)
{
    char *end = ct_put_utf8(out, text, length);

    while ((out = memchr(out, '\0', (size_t)(end - out))))
        *out = ' ';
    return end;
}

static char *put_c_string(char *out, const char *text)
{
    return put_text(out, text, strlen(text));
}

/* Fills in the 16-bit length that was left open at `field`. */
static char *close_length(char *field, char *end)
{
    CT_TRACY_PUT(field, uint16_t, end - field - 2);
    return end;
}

/* A string item, which carries the text of the item after it. */
static char *put_string(char *out, const struct ct_tracy_wire *wire, struct ct_strview text)
{
    char *end = put_text(out + 3, text.text, text.length);
    size_t length = (size_t)(end - out - 3);

    if (!wire->protocol.constant[CT_TRACY_STRING_8])
        return close_length(put_id(out, wire, CT_TRACY_STRING), end);
    if (length >= SHORT_STRING_LIMIT) {
        CT_TRACY_PUT(put_id(out, wire, CT_TRACY_STRING), uint16_t, length - SHORT_STRING_LIMIT);
        return end;
    }
    memmove(CT_TRACY_PUT(put_id(out, wire, CT_TRACY_STRING_8), uint8_t, length), out + 3, length);
    return end - 1;
}

static char *put_color(char *out, uint32_t color)
{
    return ct_put(out, &color, 3);
}

void ct_tracy_send_thread(struct ct_tracy_wire *wire, uint32_t thread)
{
    if (wire->thread == thread)
        return;
    wire->end = CT_TRACY_PUT(start_item(wire, CT_TRACY_THREAD_CONTEXT), uint32_t, thread);
    wire->thread = thread;
    wire->tick = 0;
}

static char *put_edge(struct ct_tracy_wire *wire, enum ct_tracy_constant item, uint64_t tick)
{
    char *out = room(wire);

    return ct_tracy_put_edge(out, &wire->protocol.constant[item], advance(wire, tick),
                             ct_tracy_has_short_edges(wire));
}

void ct_tracy_send_begin(struct ct_tracy_wire *wire, uint64_t tick, uint64_t location)
{
    wire->end = CT_TRACY_PUT(put_edge(wire, CT_TRACY_ZONE_BEGIN, tick), uint64_t, location);
}

void ct_tracy_send_end(struct ct_tracy_wire *wire, uint64_t tick)
{
    wire->end = put_edge(wire, CT_TRACY_ZONE_END, tick);
}

void ct_tracy_send_inline_begin(struct ct_tracy_wire *wire, uint64_t tick,
                                const struct ct_site *site, struct ct_strview name)
{
    char *size = CT_TRACY_PUT(start_item(wire, CT_TRACY_INLINE_LOCATION), uint64_t, 0);
    char *out = CT_TRACY_PUT(size + 2, uint32_t, 0); /* no color */

    out = CT_TRACY_PUT(out, uint32_t, site->line);
    out = CT_TRACY_PUT(put_c_string(out, site->function), char, 0);
    out = CT_TRACY_PUT(put_c_string(out, site->file), char, 0);
    out = close_length(size, put_text(out, name.text, name.length));
    out = put_id(out, wire, CT_TRACY_ZONE_BEGIN_INLINE);
    wire->end = CT_TRACY_PUT(out, uint64_t, advance(wire, tick));
}

void ct_tracy_send_zone_text(struct ct_tracy_wire *wire, enum ct_tracy_constant item,
                             struct ct_strview text)
{
    wire->end = put_id(put_string(room(wire), wire, text), wire, item);
}

void ct_tracy_send_zone_color(struct ct_tracy_wire *wire, enum ct_level level)
{
    wire->end = put_color(start_item(wire, CT_TRACY_ZONE_COLOR), level_colors[level]);
}

/*
 * The high half is the severity, where Tracy has one below our lowest. The low half is the source,
 * with 0 for the user's program.
 */
static uint8_t severity(enum ct_level level)
{
    return (uint8_t)((level + 1) << 4);
}

void ct_tracy_send_message(struct ct_tracy_wire *wire, uint64_t tick, enum ct_level level,
                           struct ct_strview text)
{
    uint32_t color = level_colors[level];
    char *out = put_string(room(wire), wire, text);

    out = put_id(out, wire, color ? CT_TRACY_MESSAGE_COLOR : CT_TRACY_MESSAGE);
    out = CT_TRACY_PUT(out, uint64_t, tick);
    if (color)
        out = put_color(out, color);
    if (wire->protocol.constant[CT_TRACY_HAS_SEVERITY])
        out = CT_TRACY_PUT(out, uint8_t, severity(level));
    wire->end = out;
}

void ct_tracy_send_literal(struct ct_tracy_wire *wire, uint64_t tick, enum ct_level level,
                           uint64_t key)
{
    char *out = CT_TRACY_PUT(start_item(wire, CT_TRACY_MESSAGE_LITERAL), uint64_t, tick);

    if (wire->protocol.constant[CT_TRACY_HAS_SEVERITY])
        key = key << 8 | severity(level);
    wire->end = CT_TRACY_PUT(out, uint64_t, key);
}

void ct_tracy_send_app_info(struct ct_tracy_wire *wire, struct ct_strview text)
{
    char *out = put_id(put_string(room(wire), wire, text), wire, CT_TRACY_APP_INFO);

    wire->end = CT_TRACY_PUT(out, uint64_t, 0);
}

void ct_tracy_send_plot_config(struct ct_tracy_wire *wire, uint64_t key)
{
    static const uint8_t plain_numbers_in_filled_steps[] = {0, 1, 1, 0, 0, 0, 0};
    char *out = CT_TRACY_PUT(start_item(wire, CT_TRACY_PLOT_CONFIG), uint64_t, key);

    wire->end = ct_put(out, plain_numbers_in_filled_steps, sizeof plain_numbers_in_filled_steps);
}

void ct_tracy_send_point(struct ct_tracy_wire *wire, uint64_t tick, uint64_t key,
                         const struct ct_event *counter)
{
    bool real = counter->flags & (CT_REAL | CT_UNSIGNED);
    char *out = start_item(wire, real ? CT_TRACY_PLOT_REAL : CT_TRACY_PLOT_INTEGER);

    out = CT_TRACY_PUT(CT_TRACY_PUT(out, uint64_t, key), uint64_t, advance(wire, tick));
    if (counter->flags & CT_UNSIGNED)
        wire->end = CT_TRACY_PUT(out, double, counter->value.id);
    else
        wire->end = ct_put(out, &counter->value, sizeof counter->value);
}

void ct_tracy_send_frame_mark(struct ct_tracy_wire *wire, uint64_t tick, uint64_t key)
{
    char *out = CT_TRACY_PUT(start_item(wire, CT_TRACY_FRAME_MARK), uint64_t,
                             CT_MAX(tick, CT_TRACY_START_UP_END));

    wire->end = CT_TRACY_PUT(out, uint64_t, key);
}

void ct_tracy_send_bare(struct ct_tracy_wire *wire, enum ct_tracy_constant item)
{
    wire->end = start_item(wire, item);
}

void ct_tracy_reply_name(struct ct_tracy_wire *wire, enum ct_tracy_constant item, uint64_t key,
                         const char *name)
{
    char *length = CT_TRACY_PUT(put_id(wire->end, wire, item), uint64_t, key);

    wire->end = close_length(length, put_c_string(length + 2, name));
}

void ct_tracy_reply_group(struct ct_tracy_wire *wire, uint32_t thread, int32_t group)
{
    char *out = CT_TRACY_PUT(put_id(wire->end, wire, CT_TRACY_GROUP_HINT), uint32_t, thread);

    wire->end = CT_TRACY_PUT(out, int32_t, group);
}

void ct_tracy_reply_location(struct ct_tracy_wire *wire, const uint64_t keys[3], uint32_t line)
{
    char *out = ct_put(put_id(wire->end, wire, CT_TRACY_REPLY_LOCATION), keys, 3 * sizeof *keys);

    wire->end = put_color(CT_TRACY_PUT(out, uint32_t, line), 0);
}

void ct_tracy_reply_no_source(struct ct_tracy_wire *wire, uint32_t request)
{
    wire->end = CT_TRACY_PUT(put_id(wire->end, wire, CT_TRACY_REPLY_NO_SOURCE), uint32_t, request);
}
