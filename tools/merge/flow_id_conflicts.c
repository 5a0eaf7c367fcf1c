#include "merge/flow_id_conflicts.h"

#include "base/alloc.h"
#include "stream/kinds.h"

#define CHANGES_MAX (2 * (uint64_t)CT_FLOWS_MAX)

/* A flow that was ended by another process than its owner, which began it. */
struct taken_flow {
    uint64_t key;
    uint64_t time;      /* of that end */
    uint64_t alternate; /* a taken flow of the ending process, which the end may be for; or 0 */
};

/* `process` has begun the id; or, if `key` is set, has ended that flow of `owner`. */
struct ct_taken_change {
    uint64_t id, process, owner, key, time;
};

void ct_flow_id_conflicts_end_search(struct ct_flow_id_conflicts *conflicts)
{
    ct_flow_matcher_free(&conflicts->flows);
    ct_hash_table_free(&conflicts->taken);
    ct_free(conflicts->changes);
    conflicts->changes = NULL;
    conflicts->searched = true;
    conflicts->renamed.limit = SIZE_MAX;
}

void ct_flow_id_conflicts_free(struct ct_flow_id_conflicts *conflicts)
{
    ct_flow_id_conflicts_end_search(conflicts);
    ct_free(conflicts->processes);
    ct_hash_table_free(&conflicts->conflicting);
    ct_flow_matcher_free(&conflicts->renamed);
    *conflicts = (struct ct_flow_id_conflicts){0};
}

/* Identifies a flow in both passes, and becomes its new id. Never 0. */
static uint64_t flow_key(uint64_t id, uint64_t process, uint64_t begin_time)
{
    return ct_hash(ct_hash(id ^ process) + begin_time) | 1;
}

/* Every flow between processes is taken, and few are ever looked up, so `taken` is kept lazily. */
static bool log_change(struct ct_flow_id_conflicts *conflicts, struct ct_taken_change change)
{
    if (!conflicts->changes && !(conflicts->changes = ct_alloc(CHANGES_MAX * sizeof change)))
        return false;
    conflicts->changes[conflicts->logged++ % CHANGES_MAX] = change;
    return true;
}

static bool apply_changes(struct ct_flow_id_conflicts *conflicts)
{
    struct ct_hash_table *table = &conflicts->taken;

    if (conflicts->logged - conflicts->applied > CHANGES_MAX) {
        conflicts->applied = conflicts->logged - CHANGES_MAX;
        ct_hash_table_clear(table);
    }
    while (conflicts->applied < conflicts->logged) {
        struct ct_taken_change change = conflicts->changes[conflicts->applied++ % CHANGES_MAX];
        struct taken_flow *taken = ct_hash_table_find(table, change.id, change.process);
        uint64_t alternate = taken ? taken->key : 0;

        if (taken)
            ct_hash_table_remove(table, taken);
        if (change.key == 0)
            continue;
        if (table->count == CT_FLOWS_MAX)
            ct_hash_table_remove(table, ct_hash_table_oldest(table));
        if (!(taken = ct_hash_table_add(table, change.id, change.owner, sizeof *taken)))
            return false;
        *taken = (struct taken_flow){change.key, change.time, alternate};
    }
    return true;
}

static bool add_conflict(struct ct_flow_id_conflicts *conflicts, uint64_t key)
{
    return key == 0 || ct_hash_table_add(&conflicts->conflicting, key, 0, 0);
}

/*
 * An end whose process has no flow in flight with its id; `other` is another process's, or NULL.
 * If a flow of this process was taken, this is its true end, unless `other` was begun after that,
 * as a reply would be.
 */
static bool check_foreign_end(struct ct_flow_id_conflicts *conflicts, const struct ct_event *end,
                              uint64_t process, struct ct_flow *other)
{
    struct ct_taken_change change = {.id = end->value.id, .process = process, .time = end->time};

    /* If `other` was alone with the id when it began, any flow was taken before that. */
    if (!other || other->note) {
        if (!apply_changes(conflicts))
            return false;

        struct taken_flow *taken = ct_hash_table_find(&conflicts->taken, change.id, process);

        if (taken && (!other || other->begin_time < taken->time)) {
            if (!add_conflict(conflicts, taken->key) || !add_conflict(conflicts, taken->alternate))
                return false;
            change.time = taken->time;
            ct_hash_table_remove(&conflicts->taken, taken);
        }
    }
    if (!other)
        return true;
    change.owner = ct_flow_process(other);
    change.key = flow_key(change.id, change.owner, other->begin_time);
    ct_flow_matcher_remove(&conflicts->flows, other);
    return log_change(conflicts, change);
}

static bool check_marker(struct ct_flow_id_conflicts *conflicts, const struct ct_event *marker)
{
    uint64_t process = conflicts->processes[marker->track];
    uint64_t id = marker->value.id;
    struct ct_flow *flow;

    if (marker->kind == CT_FLOW_STEP)
        return true;
    if (marker->kind == CT_FLOW_END) {
        flow = ct_flow_matcher_find(&conflicts->flows, id, process);
        if (!flow || ct_flow_process(flow) != process)
            return check_foreign_end(conflicts, marker, process, flow);
        ct_flow_matcher_remove(&conflicts->flows, flow);
        return true;
    }
    if (!(flow = ct_flow_matcher_match(&conflicts->flows, marker, process)))
        return false;
    /* The note says that another process had a flow in flight with this id. */
    flow->note = ct_flow_matcher_oldest(&conflicts->flows, id) != flow;
    return log_change(conflicts, (struct ct_taken_change){.id = id, .process = process});
}

static bool resolve_marker(struct ct_flow_id_conflicts *conflicts, struct ct_event *marker)
{
    uint64_t process = conflicts->processes[marker->track];
    uint64_t id = marker->value.id;
    struct ct_flow *flow = ct_flow_matcher_find(&conflicts->renamed, id, process);
    bool is_renamed = flow && ct_flow_process(flow) == process;

    if (marker->kind == CT_FLOW_BEGIN) {
        if (is_renamed)
            ct_flow_matcher_remove(&conflicts->renamed, flow);
        is_renamed =
            ct_hash_table_find(&conflicts->conflicting, flow_key(id, process, marker->time), 0);
        if (is_renamed && !(flow = ct_flow_matcher_match(&conflicts->renamed, marker, process)))
            return false;
    }
    /* A step in another process belongs to the renamed flow, unless some other flow has the id. */
    if (!is_renamed && !ct_flow_matcher_match(&conflicts->flows, marker, process))
        is_renamed = flow && marker->kind == CT_FLOW_STEP;
    if (is_renamed)
        marker->value.id = flow_key(id, ct_flow_process(flow), flow->begin_time);
    if (is_renamed && marker->kind == CT_FLOW_END)
        ct_flow_matcher_remove(&conflicts->renamed, flow);
    return true;
}

bool ct_flow_id_conflicts_apply(struct ct_flow_id_conflicts *conflicts, struct ct_event *events,
                                size_t count)
{
    if (conflicts->searched && conflicts->conflicting.count == 0)
        return true;
    for (struct ct_event *event = events; event < events + count; event++) {
        if (event->kind == CT_TRACK) {
            const struct ct_track *track = event->value.payload;

            if (!CT_RESERVE(conflicts->processes, conflicts->track_count, event->track + 1))
                return false;
            conflicts->processes[event->track] = track->process.key;
        } else if (ct_event_is(event, CT_FLOW_MARKER) &&
                   !(conflicts->searched ? resolve_marker(conflicts, event)
                                         : check_marker(conflicts, event))) {
            return false;
        }
    }
    return true;
}
