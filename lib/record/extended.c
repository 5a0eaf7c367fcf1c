#include "record/extended.h"

#include <string.h>

#include "record/clock.h"
#include "record/producer.h"
#include "record/ring_text.h"
#include "stream/kinds.h"

static bool write_record(struct ct_producer *self, const struct cactus_trace_site_ *site,
                         uint8_t kind, const void *value, size_t count)
{
    const struct ct_kind_info *info = &ct_kinds[kind];
    bool timed = info->traits & CT_TIMED;
    bool has_text = info->value_type == CT_VALUE_TEXT;
    uint64_t length_word = has_text ? ct_measure_text(value, SIZE_MAX) : 0;
    size_t words = 2 + timed + (has_text ? ct_stored_text_words(length_word) : count);

    /* A trigger of the flight recorder is most wanted just when the ring is full. */
    bool urgent = (info->traits & CT_TRIGGER) && self->losing;
    uint64_t *out = ct_producer_room(self, words, urgent ? CT_URGENT : CT_NEW);

    if (!out)
        return false;
    out[0] = (uintptr_t)site + CT_IS_EXTENDED;
    out[1] = ct_extended_header(kind, words);
    if (timed)
        out[2] = ct_tick();
    if (has_text)
        ct_store_text(out + 2 + timed, value, length_word);
    else if (count)
        memcpy(out + 2 + timed, value, count * sizeof *out);
    ct_producer_publish(self, out + words);
    return true;
}

void ct_record_words(uintptr_t gate, const struct cactus_trace_site_ *site, uint8_t kind,
                     const void *value, size_t count)
{
    bool opens_span = ct_kinds[kind].traits & CT_GENERIC_SPAN;
    bool is_span = opens_span || kind == CT_SPAN_AT;
    bool muted = gate == CACTUS_TRACE_GATE_MUTED_;

    if (gate == CACTUS_TRACE_GATE_OFF_ || ct_producers_are_paused() || (muted && !opens_span))
        return;

    struct ct_producer *self = ct_producer_enter();

    if (!self) {
        if (!muted)
            ct_producer_lose_nested(is_span);
        return;
    }
    if (muted || !write_record(self, site, kind, value, count)) {
        if (opens_span)
            ct_ring_gap_add_begin(&self->gap, CT_BY_HAND, !muted);
        if (!muted)
            ct_producer_lose(self, is_span);
    }
    ct_producer_leave(self);
}

void ct_record_extended(uintptr_t gate, const struct cactus_trace_site_ *site, uint8_t kind,
                        const void *value)
{
    ct_record_words(gate, site, kind, value, ct_kinds[kind].words);
}

void ct_record_span_at(uintptr_t gate, const struct cactus_trace_site_ *site, uint64_t begin,
                       uint64_t end)
{
    ct_record_extended(gate, site, CT_SPAN_AT, (const uint64_t[]){begin, end});
}
