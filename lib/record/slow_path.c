/* Spans and single events: on a wrap, a full ring, a muted category, the vDSO clock, or with text.
 */
#include <cactus_trace/inline.h>
#include <string.h>

#include "base/text.h"
#include "record/clock.h"
#include "record/producer.h"
#include "record/slow_path.h"

const struct cactus_trace_calls_ ct_slow_path_calls = {
    .record = ct_record,
    .fiber = ct_record_fiber,
    .log_numbers = ct_record_log_numbers,
    .log = ct_record_log,
    .flow_id = cactus_trace_fresh_id_,
};

uint64_t ct_measure_text(const char *text, size_t precision)
{
    if (!text)
        return CT_TEXT_IS_NULL;

    size_t length = strnlen(text, CT_MIN(precision, CT_RECORD_TEXT_MAX + 1));

    if (length <= CT_RECORD_TEXT_MAX)
        return length;
    return ct_text_fit(text, length, CT_RECORD_TEXT_MAX) | CT_TEXT_WAS_CUT;
}

uint64_t *ct_store_text(uint64_t *out, const void *text, uint64_t measure)
{
    size_t length = measure & CT_TEXT_LENGTH_MASK;

    *out++ = measure;
    if (length)
        memcpy(out, text, length);
    return out + ct_words_for(length);
}

static bool has_text(unsigned kind)
{
    return kind == CACTUS_TRACE_IS_SCOPE_DYNAMIC_ || kind == CACTUS_TRACE_IS_BEGIN_DYNAMIC_ ||
           kind == CACTUS_TRACE_IS_ARG_ + CACTUS_TRACE_TEXT_ || kind == CACTUS_TRACE_IS_SNAPSHOT_;
}

static bool put(struct ct_producer *self, uintptr_t site_and_kind, uint64_t value)
{
    unsigned kind = site_and_kind % CACTUS_TRACE_KINDS_;
    const char *text = (const char *)value; /* NOLINT(performance-no-int-to-ptr) */
    uint64_t measure = has_text(kind) ? ct_measure_text(text, SIZE_MAX) : 0;
    size_t words = 3 + ct_words_for(measure & CT_TEXT_LENGTH_MASK);

    /* A snapshot is most wanted just when the ring is full. */
    bool urgent = kind == CACTUS_TRACE_IS_SNAPSHOT_ && self->losing;
    uint64_t *out = ct_producer_room(self, words, urgent ? CT_URGENT : CT_NEW);

    if (!out)
        return false;
    *out++ = site_and_kind;
    if (cactus_trace_has_tick_(kind))
        *out++ = kind >= CACTUS_TRACE_IS_FLOW_STEP_ ? ct_fenced_tick() : ct_tick();
    if (has_text(kind))
        out = ct_store_text(out, text, measure);
    else if (cactus_trace_has_value_(kind))
        *out++ = value;
    ct_producer_publish(self, out);
    return true;
}

static void leave_out_begin(struct ct_producer *self, bool scope, bool muted)
{
    if (self->gap.begins < CT_GAP_KINDS)
        self->gap.scopes = self->gap.scopes << 1 | scope;
    self->gap.begins += self->gap.begins < UINT32_MAX;
    if (!muted) {
        self->gap.begins_were_lost = true;
        ct_producer_lose(self, true);
    }
}

/* Whether the end belongs to a span that was left out. The rules are those of the drain. */
static bool end_left_out(struct ct_ring_gap *gap, bool scope)
{
    if (gap->begins == 0)
        return false;
    if (gap->begins > CT_GAP_KINDS) {
        gap->begins--;
        return true;
    }

    uint32_t closed = !(gap->scopes & 1);
    bool found = true;

    if (scope) {
        /* A scope's end also closes the spans begun by hand inside it. */
        found = gap->scopes != 0;
        closed = found ? (uint32_t)__builtin_ctzll(gap->scopes) + 1 : gap->begins;
    }
    gap->scopes >>= closed;
    gap->begins -= closed;
    return found;
}

static void end(struct ct_producer *self, unsigned kind)
{
    if (end_left_out(&self->gap, kind == CACTUS_TRACE_IS_SCOPE_END_))
        return;

    uint64_t *out = ct_producer_room(self, 1, CT_CLOSING);

    if (out) {
        *out = ct_tick() * 4 + kind;
        ct_producer_publish(self, out + 1);
        return;
    }
    self->hidden_phase = NULL;
    self->gap.phase = 0;
    /* With no ring, only a fiber can have a span that was kept: on another thread. */
    self->gap.ends += self->ring || self->in_fiber;
}

/* Another phase that is left out needs no record, unless it is lost and the last was only muted. */
static void hide_phase(struct ct_producer *self, unsigned kind)
{
    if (self->hidden_phase && self->hidden_phase == cactus_trace_thread_.next &&
        self->hidden_kind >= kind)
        return;

    uint64_t *out = self->gap.phase ? NULL : ct_producer_room(self, 2, CT_CLOSING);

    if (!out) {
        self->gap.phase = (uint16_t)CT_MAX(self->gap.phase, kind);
        return;
    }
    out[0] = self->hidden_kind = kind;
    out[1] = ct_tick();
    self->hidden_phase = out + 2;
    ct_producer_publish(self, out + 2);
}

/* A phase that is left out ends the one before it, and then takes its place in the drain. */
static void leave_out_next(struct ct_producer *self, bool muted)
{
    if (self->gap.begins)
        self->gap.begins_were_lost |= !muted;
    else
        hide_phase(self, muted ? CT_IS_MUTED_NEXT : CT_IS_LOST_NEXT);
    if (!muted)
        ct_producer_lose(self, true);
}

void ct_record(uintptr_t gate, uintptr_t site_and_kind, uint64_t value)
{
    unsigned kind = site_and_kind % CACTUS_TRACE_KINDS_;
    bool is_end = kind % 2;
    bool is_span = !is_end && kind <= CACTUS_TRACE_IS_NEXT_;
    bool muted = gate == CACTUS_TRACE_GATE_MUTED_ && kind != CACTUS_TRACE_IS_SNAPSHOT_;

    if (ct_producers_are_paused())
        return;

    /* A range that began before its category was muted still needs its end. */
    if (muted && !is_end && !is_span && kind != CACTUS_TRACE_IS_ASYNC_END_)
        return;

    struct ct_producer *self = ct_producer_enter();

    if (!self) {
        if (!is_end && !muted)
            ct_producer_lose_nested(is_span);
        return;
    }
    if (is_end) {
        end(self, kind);
    } else if (muted && !is_span) {
        put(self, site_and_kind - kind + CT_IS_MUTED_ASYNC_END, value);
    } else if (muted || !put(self, site_and_kind, value)) {
        if (kind == CACTUS_TRACE_IS_NEXT_)
            leave_out_next(self, muted);
        else if (is_span)
            leave_out_begin(self, kind % 4 == CACTUS_TRACE_IS_SCOPE_, muted);
        else
            ct_producer_lose(self, false);
    }
    ct_producer_leave(self);
}
