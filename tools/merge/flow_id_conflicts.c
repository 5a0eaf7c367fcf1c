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

void ct_flow_id_conflicts_init(struct ct_flow_id_conflicts *referee)
{
    *referee = (struct ct_flow_id_conflicts){.open = CT_HASH_TABLE_OF(struct claim),
                                             .taken = CT_HASH_TABLE_OF(struct claim),
                                             .renamed = CT_HASH_TABLE_OF(uint64_t)};
    ct_flow_matcher_init(&referee->flows);
}

void ct_flow_id_conflicts_stop_watching(struct ct_flow_id_conflicts *referee)
{
    ct_hash_table_free(&referee->open);
    ct_hash_table_free(&referee->taken);
    ct_free(referee->notes);
    referee->notes = NULL;
}

void ct_flow_id_conflicts_free(struct ct_flow_id_conflicts *referee)
{
    ct_flow_id_conflicts_stop_watching(referee);
    ct_free(referee->processes);
    ct_hash_table_free(&referee->contested);
    ct_hash_table_free(&referee->renamed);
    ct_flow_matcher_free(&referee->flows);
}

static uint64_t begin_key(const struct ct_event *begin, uint64_t process)
{
    return ct_hash(ct_hash(begin->value.id ^ process) + begin->time) | 1;
}

static bool note_track(struct ct_flow_id_conflicts *referee, const struct ct_event *event)
{
    if (!CT_RESERVE(referee->processes, referee->track_count, event->track + 1))
        return false;
    referee->processes[event->track] = ((const struct ct_track *)event->value.payload)->process.key;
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
static bool jot(struct ct_flow_id_conflicts *referee, struct ct_flow_id_conflicts_note note)
{
    if (!referee->notes && !(referee->notes = ct_alloc(NOTES_MAX * sizeof note)))
        return false;
    referee->notes[referee->noted++ % NOTES_MAX] = note;
    return true;
}

static bool catch_up(struct ct_flow_id_conflicts *referee)
{
    if (referee->noted - referee->applied > NOTES_MAX) {
        referee->applied = referee->noted - NOTES_MAX;
        ct_hash_table_clear(&referee->taken);
    }
    for (; referee->applied < referee->noted; referee->applied++) {
        const struct ct_flow_id_conflicts_note *note =
            &referee->notes[referee->applied % NOTES_MAX];
        struct claim *claim = ct_hash_table_find(&referee->taken, note->id, note->process);
        uint64_t rival = claim ? claim->begin : 0;

        if (claim)
            ct_hash_table_remove(&referee->taken, claim);
        if (note->begin == 0)
            continue;
        if (!(claim = remember(&referee->taken, note->id, note->owner)))
            return false;
        *claim = (struct claim){.begin = note->begin, .time = note->time, .rival = rival};
    }
    return true;
}

static bool contest(struct ct_flow_id_conflicts *referee, uint64_t begin)
{
    return begin == 0 || ct_hash_table_add(&referee->contested, begin, 0);
}

/*
 * An end whose process has nothing open. If a flow of that process was taken, this was its true
 * end, unless the id has been begun again since, as a reply would.
 */
static bool watch_stranger(struct ct_flow_id_conflicts *referee, const struct ct_event *end,
                           uint64_t process)
{
    struct claim *other = ct_hash_table_find_any(&referee->open, end->value.id);
    struct ct_flow_id_conflicts_note note = {
        .id = end->value.id, .process = process, .time = end->time};

    if (!other || other->crowded) {
        if (!catch_up(referee))
            return false;

        struct claim *taken = ct_hash_table_find(&referee->taken, note.id, process);

        if (taken && (!other || other->time < taken->time)) {
            if (!contest(referee, taken->begin) || !contest(referee, taken->rival))
                return false;
            note.time = taken->time;
            ct_hash_table_remove(&referee->taken, taken);
        }
    }
    if (!other)
        return true;
    note.owner = ct_hash_table_scope(other);
    note.begin = other->begin;
    ct_hash_table_remove(&referee->open, other);
    return jot(referee, note);
}

static bool watch(struct ct_flow_id_conflicts *referee, const struct ct_event *marker)
{
    uint64_t process = referee->processes[marker->track];
    uint64_t id = marker->value.id;
    struct claim *own = ct_hash_table_find(&referee->open, id, process);

    if (own)
        ct_hash_table_remove(&referee->open, own);
    if (marker->kind == CT_FLOW_END)
        return own || watch_stranger(referee, marker, process);

    struct claim claim = {.begin = begin_key(marker, process), .time = marker->time};

    claim.crowded = ct_hash_table_find_any(&referee->open, id) != NULL;
    if (!(own = remember(&referee->open, id, process)))
        return false;
    *own = claim;
    return jot(referee, (struct ct_flow_id_conflicts_note){.id = id, .process = process});
}

bool ct_flow_id_conflicts_watch(struct ct_flow_id_conflicts *referee, const struct ct_event *events,
                                size_t count)
{
    for (const struct ct_event *event = events; event < events + count; event++) {
        if (event->kind == CT_TRACK && !note_track(referee, event))
            return false;
        if ((event->kind == CT_FLOW_BEGIN || event->kind == CT_FLOW_END) && !watch(referee, event))
            return false;
    }
    return true;
}

static bool settle(struct ct_flow_id_conflicts *referee, struct ct_event *marker)
{
    uint64_t process = referee->processes[marker->track];
    uint64_t id = marker->value.id;
    uint64_t *renamed;

    if (marker->kind == CT_FLOW_BEGIN) {
        uint64_t key = begin_key(marker, process);

        forget(&referee->renamed, id, process);
        if (ct_hash_table_find(&referee->contested, key, 0)) {
            if (!(renamed = ct_hash_table_add(&referee->renamed, id, process)))
                return false;
            *renamed = key;
        }
    }
    renamed = ct_hash_table_find(&referee->renamed, id, process);

    /* A step in another process still belongs to it, unless some other flow has the id. */
    if (!renamed && !ct_flow_matcher_match(&referee->flows, marker, process) &&
        marker->kind == CT_FLOW_STEP)
        renamed = ct_hash_table_find_any(&referee->renamed, id);
    if (renamed)
        marker->value.id = *renamed;
    if (renamed && marker->kind == CT_FLOW_END)
        ct_hash_table_remove(&referee->renamed, renamed);
    return true;
}

bool ct_flow_id_conflicts_settle(struct ct_flow_id_conflicts *referee, struct ct_event *events,
                                 size_t count)
{
    for (size_t i = 0; referee->contested.count && i < count; i++) {
        struct ct_event *event = &events[i];

        if (event->kind == CT_TRACK && !note_track(referee, event))
            return false;
        if (ct_event_is(event, CT_FLOW_MARKER) && !settle(referee, event))
            return false;
    }
    return true;
}
