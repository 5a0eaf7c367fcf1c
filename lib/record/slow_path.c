/*
 * Records spans and single events where the header's routines cannot: at the ring's end, with the
 * ring full, in a muted category, on the vDSO clock, or with text.
 */
#include "record/slow_path.h"

#include "record/clock.h"
#include "record/extended.h"
#include "record/producer.h"
#include "record/ring_text.h"

/* Room for a record that follows `caller_word`, unless that is 0; or NULL. */
static uint64_t *room_after_caller(struct ct_producer *self, uint64_t caller_word, size_t words,
                                   enum ct_reserve_use use)
{
    uint64_t *out = ct_producer_room(self, words + (caller_word != 0), use);

    if (out && caller_word)
        *out++ = caller_word;
    return out;
}

/* What a record is made of, besides its first word. See `record_text` in abi.h. */
struct content {
    uint64_t value;
    const char *text;
    size_t text_size;
    bool has_name; /* the text is a run-time name, for a type that has no text */
};

/* Returns the record, or NULL if there is no room. */
static const uint64_t *write_record(struct ct_producer *self, uintptr_t site_and_code,
                                    const struct content *content, uint64_t caller_word)
{
    const unsigned traits = ct_record_types[site_and_code % CACTUS_TRACE_KINDS_].traits;
    const uint64_t length_word = (traits & CT_RECORD_TEXT) || content->has_name
                                     ? ct_measure_text(content->text, content->text_size)
                                     : 0;
    const size_t words = content->has_name ? 3 + ct_run_time_name_words(length_word)
                                           : 2 + ct_stored_text_words(length_word);
    uint64_t *const record = room_after_caller(self, caller_word, words, CT_NEW);
    uint64_t *out = record;

    if (!out)
        return NULL;
    *out++ = site_and_code;
    if (traits & CT_RECORD_TICK)
        *out++ = traits & CT_RECORD_FENCED ? ct_fenced_tick() : ct_tick();
    if (traits & CT_RECORD_TEXT)
        out = ct_store_text(out, content->text, length_word);
    else if (traits & CT_RECORD_VALUE)
        *out++ = content->value;
    if (content->has_name)
        out = ct_store_run_time_name(out, content->text, length_word);
    ct_producer_publish(self, out);
    return record;
}

static bool write_end(struct ct_producer *self, unsigned code, uint64_t caller_word)
{
    uint64_t *out = room_after_caller(self, caller_word, 1, CT_CLOSING);

    if (out) {
        *out = ct_tick() * 4 + code;
        ct_producer_publish(self, out + 1);
    }
    return out != NULL;
}

static void end_span(struct ct_producer *self, unsigned code, uint64_t caller_word)
{
    unsigned ended_by = ct_record_types[code].ended_by;

    if (ended_by == CT_BY_SCOPE && ct_ended_scope_id(caller_word)) {
        /* Its begin was recorded, so the gap's begins are of other spans, which may still run. */
        if (write_end(self, code, caller_word))
            return;
        ct_ring_gap_forget_begins(&self->gap);
    } else if (ct_ring_gap_absorb_end(&self->gap, ended_by)) {
        return;
    }
    if (write_end(self, code, caller_word))
        return;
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

static void record_end(unsigned code, uint64_t caller_word)
{
    struct ct_producer *self = ct_producer_enter();

    /* A signal handler that finds the ring busy has lost the begin too, and counted that. */
    if (self) {
        end_span(self, code, caller_word);
        ct_producer_leave(self);
    }
}

/* Any record but an end or a snapshot. Returns the id of a begin that was written, or else 0. */
static uint32_t record(uintptr_t site_and_code, const struct content *content, uint64_t caller_word,
                       bool muted)
{
    unsigned code = site_and_code % CACTUS_TRACE_KINDS_;
    const struct ct_record_type *type = &ct_record_types[code];
    bool is_span = type->kind == CT_BEGIN;
    const uint64_t *written = NULL;

    /* Muted spans still count for the nesting, and a range may have begun before the muting. */
    if (muted && !is_span && code != CACTUS_TRACE_IS_ASYNC_END_)
        return 0;

    struct ct_producer *self = ct_producer_enter();

    if (!self) {
        if (!muted)
            ct_producer_lose_nested(is_span);
        return 0;
    }
    if (muted && !is_span)
        write_record(self, site_and_code - code + CT_IS_MUTED_ASYNC_END, content, 0);
    else if (muted || !(written = write_record(self, site_and_code, content, caller_word)))
        omit(self, type, !muted);

    uint32_t id = written && is_span ? cactus_trace_scope_id_(written, written[1]) : 0;

    ct_producer_leave(self);
    return id;
}

uint32_t ct_record_span(uintptr_t gate, uintptr_t site_and_code, uint64_t value,
                        uint64_t caller_word)
{
    const struct content content = {value, (const char *)(uintptr_t)value, SIZE_MAX, false};

    if (ct_producers_are_paused())
        return 0;
    if (ct_is_end(site_and_code))
        record_end((unsigned)site_and_code, caller_word);
    else if (site_and_code % CACTUS_TRACE_KINDS_ != CACTUS_TRACE_IS_SNAPSHOT_)
        return record(site_and_code, &content, caller_word, gate == CACTUS_TRACE_GATE_MUTED_);
    else /* in any category */
        ct_record_extended(CACTUS_TRACE_GATE_SLOW_, NULL, CT_SNAPSHOT, content.text);
    return 0;
}

uint32_t ct_record_text(uintptr_t gate, uintptr_t site_and_code, uint64_t value, const char *text,
                        size_t size, uint64_t caller_word)
{
    const struct ct_record_type *type = &ct_record_types[site_and_code % CACTUS_TRACE_KINDS_];
    const struct content content = {value, text, size, !(type->traits & CT_RECORD_TEXT)};

    if (ct_producers_are_paused())
        return 0;
    return record(site_and_code, &content, type->kind == CT_BEGIN ? caller_word : 0,
                  gate == CACTUS_TRACE_GATE_MUTED_);
}

/* Only modules of ABI 1 call this. Their records have no caller word. */
void ct_record(uintptr_t gate, uintptr_t site_and_code, uint64_t value)
{
    ct_record_span(gate, site_and_code, value, 0);
}
