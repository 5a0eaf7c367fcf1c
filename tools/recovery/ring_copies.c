#include "recovery/ring_copies.h"

#include "record/extended.h"
#include "record/printf_format.h"
#include "record/producer.h"
#include "record/ring_text.h"
#include "stream/kinds.h"

/* Ticks after the checkpoint, some hours' worth. A record from later than that is damaged. */
#define TICKS_MAX (INT64_C(1) << (CT_SCALE_BITS - 1))

/* The checks below take the words that are left, and give a length in words, or 0 for damage. */
static size_t text_words(const uint64_t *at, size_t left)
{
    bool fits = left && (*at & CT_TEXT_LENGTH_MASK) <= CT_RECORD_TEXT_MAX &&
                ct_stored_text_words(*at) <= left;

    return fits ? ct_stored_text_words(*at) : 0;
}

static size_t log_words(const uint64_t *record, size_t left)
{
    const uint64_t header = left > 2 ? record[2] : 0;
    size_t words = 3;

    if (ct_log_follows_format(header))
        return words + (header >> 32);
    for (uint64_t i = 0; i < header >> 32; i++) {
        if (i == CT_LOG_ARGUMENTS || words >= left)
            return 0;

        size_t argument =
            ct_log_texts(header) >> i & 1 ? text_words(record + words, left - words) : 1;

        if (argument == 0)
            return 0;
        words += argument;
    }
    return words;
}

static size_t extended_words(const uint64_t *record, size_t left)
{
    const size_t words = left > 1 ? ct_extended_words(record) : 0;

    if (words < 2 || words > left)
        return 0;

    const struct ct_kind_info *info = &ct_kinds[ct_extended_kind(record)];
    const size_t start = 2 + ((info->traits & CT_TIMED) != 0);

    if (words < start + info->words)
        return 0;
    return info->value_type != CT_VALUE_TEXT || text_words(record + start, words - start) ? words
                                                                                          : 0;
}

static size_t gap_words(const uint64_t *record, size_t left)
{
    const uint8_t *bytes = (const uint8_t *)(record + 1);

    for (size_t at = offsetof(struct ct_ring_gap, left_fiber);
         left >= CT_RING_GAP_WORDS && at <= offsetof(struct ct_ring_gap, begins_were_lost); at++)
        if (bytes[at] > true)
            return 0;
    return CT_RING_GAP_WORDS;
}

/* Of a record that is no end, no caller word and no wrap. The result may exceed `left`. */
static size_t record_words(const uint64_t *record, size_t left)
{
    const unsigned code = *record % CACTUS_TRACE_KINDS_;
    const unsigned traits = ct_record_types[code].traits;
    const size_t start = traits & CT_RECORD_TICK ? 2 : 1;

    switch (code) {
    case CACTUS_TRACE_IS_LOG_:
        return log_words(record, left);
    case CT_IS_EXTENDED:
        return extended_words(record, left);
    case CT_IS_GAP:
        return gap_words(record, left);
    case CT_IS_FIBER_ENTER:
        return CT_FIBER_ENTRY_WORDS;
    default:
        break;
    }
    if (!(traits & CT_RECORD_TEXT))
        return start + ((traits & CT_RECORD_VALUE) != 0);

    const size_t text = left > start ? text_words(record + start, left - start) : 0;

    return text ? start + text : 0;
}

struct walk {
    const struct ct_box_contents *box;
    int64_t latest; /* ticks after the checkpoint */
};

static bool note_ticks(struct walk *walk, int64_t after_checkpoint)
{
    if (after_checkpoint < TICKS_MAX)
        walk->latest = CT_MAX(walk->latest, after_checkpoint);
    return after_checkpoint < TICKS_MAX;
}

static bool note_tick_of(struct walk *walk, const uint64_t *record)
{
    const uint64_t base = walk->box->checkpoint->clock.tick;
    const unsigned code = *record % CACTUS_TRACE_KINDS_;

    if (ct_is_end(*record))
        return note_ticks(walk, (int64_t)(*record - base * 4) >> 2);
    if (code == CT_IS_EXTENDED && (ct_kinds[ct_extended_kind(record)].traits & CT_TIMED))
        return note_ticks(walk, (int64_t)(record[2] - base));
    return !(ct_record_types[code].traits & CT_RECORD_TICK) ||
           note_ticks(walk, (int64_t)(record[1] - base));
}

/* Checks a record, with any caller word before it, and gives it its site here. */
static size_t adopt_record(struct walk *walk, uint64_t *at, size_t left)
{
    const size_t caller = ct_is_caller_word(*at);
    uint64_t *record = at + caller;

    if (left == caller)
        return 0;
    if (ct_is_end(*record))
        return note_tick_of(walk, record) ? caller + 1 : 0;

    const unsigned code = *record % CACTUS_TRACE_KINDS_;
    const uint64_t address = ct_site_address(*record);
    const size_t words = record_words(record, left - caller);

    if ((caller && ct_record_types[code].kind != CT_BEGIN) || code == CT_IS_WRAP || words == 0 ||
        words > left - caller || !note_tick_of(walk, record))
        return 0;
    if (address || code == CACTUS_TRACE_IS_LOG_)
        *record = (uintptr_t)ct_box_site(walk->box, address) + code;
    return caller + words;
}

/* Moves the head back to the first damaged record. Returns true if there is none. */
static bool adopt_records(struct walk *walk, struct ct_ring *ring)
{
    for (uint64_t *at = ring->tail; at != ring->head;) {
        const bool wraps = ring->head < at;

        if (wraps && *at == CT_IS_WRAP) {
            at = ring->data;
            continue;
        }

        /* The ring's last word is kept for CT_IS_WRAP. */
        const size_t left = (size_t)((wraps ? ring->end - 1 : ring->head) - at);
        const size_t words = left ? adopt_record(walk, at, left) : 0;

        if (words == 0) {
            ring->head = at;
            return false;
        }
        at += words;
    }
    return true;
}

static const struct ct_saved_ring *find_saved(const struct ct_box_contents *box, uint64_t address,
                                              uint32_t generation)
{
    for (size_t i = 0; i < box->checkpoint->ring_count; i++)
        if (box->rings[i].address == address && box->rings[i].generation == generation)
            return &box->rings[i];
    return NULL;
}

/* The word of the copy that was at that address, or NULL. */
static uint64_t *word_at(const struct ct_ring *ring, uint64_t data_address, uint64_t address)
{
    const uint64_t offset = address - data_address;

    return offset % sizeof(uint64_t) == 0 && offset < ring->bytes ? ring->data + offset / 8 : NULL;
}

/* Takes only plain numbers from `stored`, whose pointers are the dead process's. */
static struct ct_ring *copy_ring(struct ct_box_contents *box, const struct ct_box_extent *extent,
                                 const struct ct_ring *stored, uint64_t start)
{
    const uint64_t data = (uintptr_t)stored->data;
    const uint64_t bytes = ((uintptr_t)stored->end - data) / sizeof(uint64_t) * sizeof(uint64_t);
    struct ct_ring *ring = ct_box_alloc(box, sizeof *ring, _Alignof(struct ct_ring));

    if (!ring || !(ring->data = ct_box_copy(box, extent, data - extent->address, bytes)))
        return NULL;
    ring->bytes = bytes;
    ring->end = ring->data + bytes / sizeof(uint64_t);
    ring->moved_by = (uint32_t)((uintptr_t)ring->data - data);
    ring->head = word_at(ring, data, (uintptr_t)stored->head);
    ring->tail = word_at(ring, data, start);
    ring->full = stored->full;
    ring->nested = stored->nested;
    ring->state = stored->state;
    ring->tid = stored->tid;
    memcpy(ring->name, stored->name, sizeof ring->name - 1);
    box->damage += !ring->head || !ring->tail;
    return ring->head && ring->tail ? ring : NULL;
}

/* The copy has no ring if the extent holds nothing to be read. */
static struct ct_ring_copy read_ring(struct walk *walk, struct ct_box_contents *box,
                                     const struct ct_box_extent *extent)
{
    const struct ct_ring *stored = ct_box_copy(box, extent, 0, sizeof *stored);
    struct ct_ring_copy copy = {.address = extent->address};

    if (!stored || (stored->state != CT_RING_OWNED && stored->state != CT_RING_RELEASED))
        return copy;
    copy.saved = find_saved(box, extent->address, stored->generation);
    copy.next_address = (uintptr_t)stored->next;
    if (copy.saved ? copy.saved->flags & CT_SAVED_FINISHED
                   : stored->head == stored->tail && !stored->next)
        return copy;
    copy.ring =
        copy_ring(box, extent, stored, copy.saved ? copy.saved->at : (uintptr_t)stored->tail);
    if (copy.ring) {
        box->damage += !adopt_records(walk, copy.ring);
        copy.ring->seen = (struct ct_ring_snapshot){NULL, copy.ring->full, copy.ring->head};
    }
    return copy;
}

/* No ring gets two that lead to it, so no thread's rings form a cycle. */
static void link_to_next(const struct ct_ring_copies *copies, const struct ct_ring_copy *copy)
{
    for (size_t i = 0; i < copies->count && !copy->ring->seen.next; i++) {
        const struct ct_ring_copy *next = &copies->items[i];

        if (next->address == copy->next_address && !next->saved && !next->ring->previous) {
            copy->ring->seen.next = next->ring;
            next->ring->previous = copy->ring;
        }
    }
}

struct ct_ring_copies ct_ring_copies_read(struct ct_box_contents *box)
{
    struct ct_ring_copies copies = {
        .items = ct_box_alloc(box, box->extent_count * sizeof *copies.items, sizeof(uint64_t))};
    struct walk walk = {.box = box};

    box->damage += !copies.items;
    for (size_t i = 0; copies.items && i < box->extent_count; i++) {
        if (box->extents[i].kind != CT_EXTENT_RING)
            continue;
        copies.items[copies.count] = read_ring(&walk, box, &box->extents[i]);
        copies.count += copies.items[copies.count].ring != NULL;
    }
    for (size_t i = 0; i < copies.count; i++)
        link_to_next(&copies, &copies.items[i]);
    copies.last_tick = box->checkpoint->clock.tick + (uint64_t)walk.latest;
    return copies;
}
