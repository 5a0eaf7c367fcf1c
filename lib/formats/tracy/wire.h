/*
 * Encodes the items of Tracy's protocol into one uncompressed frame. A tick is a nanosecond since
 * the capture's time zero. Text may be any bytes, up to CT_TRACY_TEXT_MAX of them.
 */
#pragma once

#include "base/compiler.h"
#include "base/text.h"
#include "formats/tracy/protocol.h"
#include "stream/event.h"
#include "stream/site.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "integers go out as they lie in memory");

#define CT_TRACY_TEXT_MAX (CT_TEXT_MAX + 2 * CT_SITE_TEXT_MAX + 256)
#define CT_TRACY_ITEM_MAX (CT_UTF8_GROWTH * CT_TRACY_TEXT_MAX + 64)
#define CT_TRACY_FRAME_MAX (128 * CT_KIB)
#define CT_TRACY_WELCOME_MAX 1179

/* The viewer asserts that this tick is not 0. It marks a main frame, so none is earlier. */
#define CT_TRACY_START_UP_END 1

struct ct_tracy_wire {
    char *end;
    uint64_t tick;   /* what the next delta counts from */
    uint32_t thread; /* whose zones and messages these are; 0 at first */
    struct ct_tracy_protocol protocol;
    /* Called when the frame is full, and returns when it is not. It may add replies. */
    void (*make_room)(struct ct_tracy_wire *wire);
    char frame[CT_TRACY_FRAME_MAX];
};

#define CT_TRACY_PUT(out, type, value) ct_put(out, &(type){(type)(value)}, sizeof(type))

/* Until `end` reaches this, the frame has room for any one call of this file. */
static inline const char *ct_tracy_full_mark(const struct ct_tracy_wire *wire)
{
    return wire->frame + CT_TRACY_FRAME_MAX - CT_TRACY_ITEM_MAX;
}

static inline bool ct_tracy_is_full(const struct ct_tracy_wire *wire)
{
    return wire->end >= ct_tracy_full_mark(wire);
}

/*
 * The id and time delta of a zone's edge, that is, its begin or end. `ids` has the item's id, and
 * then those of its 32-bit and 16-bit forms. With those, each form counts from where the next
 * shorter one ends.
 */
CT_INLINE char *ct_tracy_put_edge(char *out, const uint8_t *ids, uint64_t delta, bool short_forms)
{
    const uint64_t bias_32 = UINT64_C(1) << 16;
    const uint64_t bias_64 = bias_32 + (UINT64_C(1) << 32);

    if (short_forms && CT_LIKELY(delta < bias_32))
        return CT_TRACY_PUT(CT_TRACY_PUT(out, uint8_t, ids[2]), uint16_t, delta);
    if (short_forms && delta < bias_64)
        return CT_TRACY_PUT(CT_TRACY_PUT(out, uint8_t, ids[1]), uint32_t, delta - bias_32);
    if (short_forms && (int64_t)delta > 0)
        delta -= bias_64;
    return CT_TRACY_PUT(CT_TRACY_PUT(out, uint8_t, ids[0]), uint64_t, delta);
}

static inline bool ct_tracy_has_short_edges(const struct ct_tracy_wire *wire)
{
    return wire->protocol.constant[CT_TRACY_ZONE_BEGIN_16] != 0;
}

/* The status byte and the welcome, which precede all frames. Returns the new end. */
char *ct_tracy_put_welcome(char *out, const struct ct_tracy_protocol *protocol,
                           const struct ct_process *process);

void ct_tracy_send_thread(struct ct_tracy_wire *wire, uint32_t thread);
void ct_tracy_send_begin(struct ct_tracy_wire *wire, uint64_t tick, uint64_t location);
void ct_tracy_send_end(struct ct_tracy_wire *wire, uint64_t tick);

/* A begin that carries its own source location: that of the site, under this name. */
void ct_tracy_send_inline_begin(struct ct_tracy_wire *wire, uint64_t tick,
                                const struct ct_site *site, struct ct_strview name);

/* These go to the innermost zone. `item` is ZONE_TEXT or ZONE_NAME. */
void ct_tracy_send_zone_text(struct ct_tracy_wire *wire, enum ct_tracy_constant item,
                             struct ct_strview text);
void ct_tracy_send_zone_color(struct ct_tracy_wire *wire, enum ct_level level);

void ct_tracy_send_message(struct ct_tracy_wire *wire, uint64_t tick, enum ct_level level,
                           struct ct_strview text);
void ct_tracy_send_literal(struct ct_tracy_wire *wire, uint64_t tick, enum ct_level level,
                           uint64_t key);
void ct_tracy_send_app_info(struct ct_tracy_wire *wire, struct ct_strview text);

void ct_tracy_send_plot_config(struct ct_tracy_wire *wire, uint64_t key);
/* The counter's value must be finite. */
void ct_tracy_send_point(struct ct_tracy_wire *wire, uint64_t tick, uint64_t key,
                         const struct ct_event *counter);
void ct_tracy_send_frame_mark(struct ct_tracy_wire *wire, uint64_t tick, uint64_t key);
/* An item that is nothing but its id. */
void ct_tracy_send_bare(struct ct_tracy_wire *wire, enum ct_tracy_constant item);

/* Replies to queries. They do not call make_room, so the frame must not be full. */
void ct_tracy_reply_name(struct ct_tracy_wire *wire, enum ct_tracy_constant item, uint64_t key,
                         const char *name);
void ct_tracy_reply_group(struct ct_tracy_wire *wire, uint32_t thread, int32_t group);
/* `keys` are those of its name, function and file. */
void ct_tracy_reply_location(struct ct_tracy_wire *wire, const uint64_t keys[3], uint32_t line);
void ct_tracy_reply_no_source(struct ct_tracy_wire *wire, uint32_t request);
