#include "merge/flow_id_conflicts.h"

#include "base/alloc.h"
#include "stream/kinds.h"

#define NOTES_MAX (2 * (uint64_t)CT_FLOWS_MAX)

struct claim {
    uint64_t begin; /* see begin_key() */
    uint64_t time;  /* of the begin; once taken, of the end that took it */
    uint64_t rival; /* once taken: the begin that this end would otherwise have been for, or 0 */
    bool crowded;   /* another process had a flow with the id when it began */
};

/* `process` has begun the id again; or, if `begin` is set, has taken that flow from `owner`. */
struct ct_flow_id_conflicts_note {
    uint64_t id, process, owner, begin, time;
};

void ct_flow_id_conflicts_init(struct ct_flow_id_conflicts *conflicts)
{
    *conflicts = (struct ct_flow_id_conflicts){.open = CT_HASH_TABLE_OF(struct claim),
                                               .taken = CT_HASH_TABLE_OF(struct claim),
                                               .renamed = CT_HASH_TABLE_OF(uint64_t)};
    ct_flow_matcher_init(&conflicts->flows);
}

void ct_flow_id_conflicts_end_search(struct ct_flow_id_conflicts *conflicts)
{
    ct_hash_table_free(&conflicts->open);
    ct_hash_table_free(&conflicts->taken);
    ct_free(conflicts->notes);
    conflicts->notes = NULL;
}

void ct_flow_id_conflicts_free(struct ct_flow_id_conflicts *conflicts)
{
    ct_flow_id_conflicts_end_search(conflicts);
    ct_free(conflicts->processes);
    ct_hash_table_free(&conflicts->conflicting);
    ct_hash_table_free(&conflicts->renamed);
    ct_flow_matcher_free(&conflicts->flows);
}

static uint64_t begin_key(const struct ct_event *begin, uint64_t process)
{
    return ct_hash(ct_hash(begin->value.id ^ process) + begin->time) | 1;
}

static bool note_track(struct ct_flow_id_conflicts *conflicts, const struct ct_event *event)
{
    if (!CT_RESERVE(conflicts->processes, conflicts->track_count, event->track + 1))
        return false;
    conflicts->processes[event->track] =
        ((const struct ct_track *)event->value.payload)->process.key;
    return true;
}

static void forget(struct ct_hash_table *table, uint64_t id, uint64_t process)
{
    void *value = ct_hash_table_find(table, id, process);

    if (value)
        ct_hash_table_remove(table, value);
}

static struct claim *remember(struct ct_hash_table *table, uint64_t id, uint64_t process)
{
    if (table->count == CT_FLOWS_MAX)
        ct_hash_table_remove(table, ct_hash_table_oldest(table));
    return ct_hash_table_add(table, id, process);
}

/* Most flows that are taken are never asked for, so the table of them is made only on demand. */
static bool jot(struct ct_flow_id_conflicts *conflicts, struct ct_flow_id_conflicts_note note)
{
    if (!conflicts->notes && !(conflicts->notes = ct_alloc(NOTES_MAX * sizeof note)))
        return false;
    conflicts->notes[conflicts->noted++ % NOTES_MAX] = note;
    return true;
}

static bool catch_up(struct ct_flow_id_conflicts *conflicts)
{
    if (conflicts->noted - conflicts->applied > NOTES_MAX) {
        conflicts->applied = conflicts->noted - NOTES_MAX;
        ct_hash_table_clear(&conflicts->taken);
    }
    for (; conflicts->applied < conflicts->noted; conflicts->applied++) {
        const struct ct_flow_id_conflicts_note *note =
            &conflicts->notes[conflicts->applied % NOTES_MAX];
        struct claim *claim = ct_hash_table_find(&conflicts->taken, note->id, note->process);
        uint64_t rival = claim ? claim->begin : 0;

        if (claim)
            ct_hash_table_remove(&conflicts->taken, claim);
        if (note->begin == 0)
            continue;
        if (!(claim = remember(&conflicts->taken, note->id, note->owner)))
            return false;
        *claim = (struct claim){.begin = note->begin, .time = note->time, .rival = rival};
    }
    return true;
}

static bool contest(struct ct_flow_id_conflicts *conflicts, uint64_t begin)
{
    return begin == 0 || ct_hash_table_add(&conflicts->conflicting, begin, 0);
}

/*
 * An end whose process has nothing open. If a flow of that process was taken, this was its true
 * end, unless the id has been begun again since, as a reply would.
 */
static bool watch_stranger(struct ct_flow_id_conflicts *conflicts, const struct ct_event *end,
                           uint64_t process)
{
    struct claim *other = ct_hash_table_find_any(&conflicts->open, end->value.id);
    struct ct_flow_id_conflicts_note note = {
        .id = end->value.id, .process = process, .time = end->time};

    if (!other || other->crowded) {
        if (!catch_up(conflicts))
            return false;

        struct claim *taken = ct_hash_table_find(&conflicts->taken, note.id, process);

        if (taken && (!other || other->time < taken->time)) {
            if (!contest(conflicts, taken->begin) || !contest(conflicts, taken->rival))
                return false;
            note.time = taken->time;
            ct_hash_table_remove(&conflicts->taken, taken);
        }
    }
    if (!other)
        return true;
    note.owner = ct_hash_table_scope(other);
    note.begin = other->begin;
    ct_hash_table_remove(&conflicts->open, other);
    return jot(conflicts, note);
}

static bool watch(struct ct_flow_id_conflicts *conflicts, const struct ct_event *marker)
{
    uint64_t process = conflicts->processes[marker->track];
    uint64_t id = marker->value.id;
    struct claim *own = ct_hash_table_find(&conflicts->open, id, process);

    if (own)
        ct_hash_table_remove(&conflicts->open, own);
    if (marker->kind == CT_FLOW_END)
        return own || watch_stranger(conflicts, marker, process);

    struct claim claim = {.begin = begin_key(marker, process), .time = marker->time};

    claim.crowded = ct_hash_table_find_any(&conflicts->open, id) != NULL;
    if (!(own = remember(&conflicts->open, id, process)))
        return false;
    *own = claim;
    return jot(conflicts, (struct ct_flow_id_conflicts_note){.id = id, .process = process});
}

bool ct_flow_id_conflicts_find(struct ct_flow_id_conflicts *conflicts,
                               const struct ct_event *events, size_t count)
{
    for (const struct ct_event *event = events; event < events + count; event++) {
        if (event->kind == CT_TRACK && !note_track(conflicts, event))
            return false;
        if ((event->kind == CT_FLOW_BEGIN || event->kind == CT_FLOW_END) &&
            !watch(conflicts, event))
            return false;
    }
    return true;
}

static bool settle(struct ct_flow_id_conflicts *conflicts, struct ct_event *marker)
{
    uint64_t process = conflicts->processes[marker->track];
    uint64_t id = marker->value.id;
    uint64_t *renamed;

    if (marker->kind == CT_FLOW_BEGIN) {
        uint64_t key = begin_key(marker, process);

        forget(&conflicts->renamed, id, process);
        if (ct_hash_table_find(&conflicts->conflicting, key, 0)) {
            if (!(renamed = ct_hash_table_add(&conflicts->renamed, id, process)))
                return false;
            *renamed = key;
        }
    }
    renamed = ct_hash_table_find(&conflicts->renamed, id, process);

    /* A step in another process still belongs to it, unless some other flow has the id. */
    if (!renamed && !ct_flow_matcher_match(&conflicts->flows, marker, process) &&
        marker->kind == CT_FLOW_STEP)
        renamed = ct_hash_table_find_any(&conflicts->renamed, id);
    if (renamed)
        marker->value.id = *renamed;
    if (renamed && marker->kind == CT_FLOW_END)
        ct_hash_table_remove(&conflicts->renamed, renamed);
    return true;
}

bool ct_flow_id_conflicts_resolve(struct ct_flow_id_conflicts *conflicts, struct ct_event *events,
                                  size_t count)
{
    for (size_t i = 0; conflicts->conflicting.count && i < count; i++) {
        struct ct_event *event = &events[i];

        if (event->kind == CT_TRACK && !note_track(conflicts, event))
            return false;
        if (ct_event_is(event, CT_FLOW_MARKER) && !settle(conflicts, event))
            return false;
    }
    return true;
}
