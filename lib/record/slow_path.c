/*
 * Records spans and single events where the inline code cannot: at the ring's end, with the ring
 * full, in a muted category, on the vDSO clock, or with text.
 */
#include "record/slow_path.h"

#include "record/clock.h"
#include "record/extended.h"
#include "record/producer.h"
#include "record/ring_text.h"

const struct cactus_trace_calls_ ct_slow_path_calls = {
    .record = ct_record,
    .fiber = ct_record_fiber,
    .log_numbers = ct_record_log_numbers,
    .log = ct_record_log,
    .flow_id = cactus_trace_fresh_id_,
};

static bool write_record(struct ct_producer *self, uintptr_t site_and_code, uint64_t value)
{
    unsigned traits = ct_record_types[site_and_code % CACTUS_TRACE_KINDS_].traits;
    const char *text = (const char *)value; /* NOLINT(performance-no-int-to-ptr) */
    uint64_t length_word = traits & CT_RECORD_TEXT ? ct_measure_text(text, SIZE_MAX) : 0;
    uint64_t *out = ct_producer_room(self, 2 + ct_stored_text_words(length_word), CT_NEW);

    if (!out)
        return false;
    *out++ = site_and_code;
    if (traits & CT_RECORD_TICK)
        *out++ = traits & CT_RECORD_FENCED ? ct_fenced_tick() : ct_tick();
    if (traits & CT_RECORD_TEXT)
        out = ct_store_text(out, text, length_word);
    else if (traits & CT_RECORD_VALUE)
        *out++ = value;
    ct_producer_publish(self, out);
    return true;
}

static void write_end(struct ct_producer *self, unsigned code)
{
    if (ct_ring_gap_absorb_end(&self->gap, ct_record_types[code].ended_by))
        return;

    uint64_t *out = ct_producer_room(self, 1, CT_CLOSING);

    if (out) {
        *out = ct_tick() * 4 + code;
        ct_producer_publish(self, out + 1);
        return;
    }
    self->after_omitted_phase = NULL;
    self->gap.has_phase = self->gap.phase_was_lost = false;
    /* With no ring, the span can only have been recorded if it is a fiber's, on another thread. */
    self->gap.ends += self->ring || self->in_fiber;
}

/*
 * An omitted CACTUS_TRACE_NEXT still has to end the span before it, so it leaves a short record.
 * Further ones right after it need none, unless a lost one follows one that was only muted.
 */
static void omit_phase(struct ct_producer *self, bool lost)
{
    if (self->gap.begins) {
        self->gap.begins_were_lost |= lost;
        return;
    }
    if (self->after_omitted_phase && self->after_omitted_phase == cactus_trace_thread_.next &&
        (self->omitted_phase_was_lost || !lost))
        return;

    uint64_t *out = self->gap.has_phase ? NULL : ct_producer_room(self, 2, CT_CLOSING);

    if (!out) {
        self->gap.has_phase = true;
        self->gap.phase_was_lost |= lost;
        return;
    }
    out[0] = lost ? CT_IS_LOST_NEXT : CT_IS_MUTED_NEXT;
    out[1] = ct_tick();
    self->after_omitted_phase = out + 2;
    self->omitted_phase_was_lost = lost;
    ct_producer_publish(self, out + 2);
}

static void omit(struct ct_producer *self, const struct ct_record_type *type, bool lost)
{
    if (type->traits & CT_RECORD_PHASE)
        omit_phase(self, lost);
    else if (type->kind == CT_BEGIN)
        ct_ring_gap_add_begin(&self->gap, type->ended_by, lost);
    if (lost)
        ct_producer_lose(self, type->kind == CT_BEGIN);
}

static void record_end(unsigned code)
{
    struct ct_producer *self = ct_producer_enter();

    /* A signal handler that finds the ring busy has lost the begin too, and counted that. */
    if (self) {
        write_end(self, code);
        ct_producer_leave(self);
    }
}

/* Any record but an end or a snapshot. */
static void record(uintptr_t site_and_code, uint64_t value, bool muted)
{
    unsigned code = site_and_code % CACTUS_TRACE_KINDS_;
    const struct ct_record_type *type = &ct_record_types[code];
    bool is_span = type->kind == CT_BEGIN;

    /* Muted spans still count for the nesting, and a range may have begun before the muting. */
    if (muted && !is_span && code != CACTUS_TRACE_IS_ASYNC_END_)
        return;

    struct ct_producer *self = ct_producer_enter();

    if (!self) {
        if (!muted)
            ct_producer_lose_nested(is_span);
        return;
    }
    if (muted && !is_span)
        write_record(self, site_and_code - code + CT_IS_MUTED_ASYNC_END, value);
    else if (muted || !write_record(self, site_and_code, value))
        omit(self, type, !muted);
    ct_producer_leave(self);
}

void ct_record(uintptr_t gate, uintptr_t site_and_code, uint64_t value)
{
    if (ct_producers_are_paused())
        return;
    if (ct_is_end(site_and_code))
        record_end((unsigned)site_and_code);
    else if (site_and_code % CACTUS_TRACE_KINDS_ != CACTUS_TRACE_IS_SNAPSHOT_)
        record(site_and_code, value, gate == CACTUS_TRACE_GATE_MUTED_);
    else /* in any category. NOLINTNEXTLINE(performance-no-int-to-ptr) */
        ct_record_extended(CACTUS_TRACE_GATE_SLOW_, NULL, CT_SNAPSHOT, (const char *)value);
}
