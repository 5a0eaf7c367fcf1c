/*
 * Records the entering and leaving of fibers, in such a way that a full ring never gives one
 * fiber's span to another.
 */
#include "base/hash_table.h"
#include "record/clock.h"
#include "record/extended.h"
#include "record/producer.h"
#include "record/slow_path.h"

static uint32_t *loss_count(uint64_t id)
{
    return &ct_producers.fiber_losses[ct_hash(id) % CT_FIBER_BUCKETS];
}

/*
 * A gap belongs to one thread's ring, but the fiber may go on in another. So the loss is counted
 * instead, and the drain cuts the fiber's spans when its next entry carries a new count. Relaxed:
 * the program's own handing over of the fiber orders this before that entry.
 */
static void discard_fiber_gap(struct ct_producer *self)
{
    if (!ct_ring_gap_is_balanced(&self->gap))
        __atomic_fetch_add(loss_count(self->entry.id), 1, __ATOMIC_RELAXED);
    self->gap = (struct ct_ring_gap){0};
}

static bool write_leave(struct ct_producer *self)
{
    uint64_t *out = ct_producer_room(self, 2, self->entry_is_pending ? CT_NEW : CT_CLOSING);

    if (!out)
        return false;
    out[0] = CT_IS_FIBER_LEAVE;
    out[1] = ct_tick();
    ct_producer_publish(self, out + 2);
    return true;
}

static void leave(struct ct_producer *self)
{
    bool was_in_fiber = self->in_fiber;

    self->in_fiber = false;
    if (write_leave(self))
        return;
    if (!was_in_fiber) {
        /* A fiber that was entered before the window owns all that is in the gap. */
        if (!self->knows_fibers)
            self->gap = (struct ct_ring_gap){.left_fiber = true};
        return;
    }
    discard_fiber_gap(self);
    if (self->entry_is_pending) {
        self->entry_is_pending = false;
        self->gap = self->before_entry;
        ct_producer_lose(self, true);
    } else if (!write_leave(self)) {
        self->gap.left_fiber = true;
    }
}

/* An entry that has to wait for room keeps only its site's name. */
static void enter(struct ct_producer *self, const struct cactus_trace_site_ *site, uint64_t id,
                  const char *name)
{
    const uint64_t length_word = ct_measure_text(name, SIZE_MAX);
    uint64_t *out = ct_producer_room(
        self, CT_FIBER_ENTRY_WORDS + (name ? ct_run_time_name_words(length_word) : 0), CT_NEW);

    self->in_fiber = true;
    self->entry = (struct ct_fiber_entry){
        .site = site,
        .tick = ct_fenced_tick(),
        .id = id,
        .loss_count = __atomic_load_n(loss_count(id), __ATOMIC_RELAXED),
    };
    if (out) {
        out = ct_fiber_entry_put(out, &self->entry);
        ct_producer_publish(self, name ? ct_store_run_time_name(out, name, length_word) : out);
        return;
    }
    self->entry_is_pending = true;
    self->entry_unloads = __atomic_load_n(&ct_producers.unloads, __ATOMIC_RELAXED);
    self->before_entry = self->gap;
    self->gap = (struct ct_ring_gap){0};
}

void ct_record_named_fiber(const struct cactus_trace_site_ *site, uint64_t id, const char *name)
{
    if (ct_producers_are_paused())
        return;

    struct ct_producer *self = ct_producer_enter();

    if (!self) {
        if (site)
            ct_producer_lose_nested(true);
        return;
    }
    self->after_omitted_phase = NULL;
    if (!site || self->in_fiber)
        leave(self);
    if (site)
        enter(self, site, id, name);
    self->knows_fibers = true;
    ct_producer_leave(self);
}

void ct_record_fiber(const struct cactus_trace_site_ *site, uint64_t id)
{
    ct_record_named_fiber(site, id, NULL);
}
