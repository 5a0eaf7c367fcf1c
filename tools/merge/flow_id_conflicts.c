#include "merge/flow_id_conflicts.h"

#include "base/alloc.h"
#include "cli/xalloc.h"
#include "stream/kinds.h"

#define CHANGES_MAX (2 * (uint64_t)CT_FLOWS_MAX)

/* A flow that was ended by another process than its owner, which began it. */
struct taken_flow {
    uint64_t key;
    uint64_t time;      /* of that end */
    uint64_t alternate; /* a taken flow of the ending process, which the end may be for; or 0 */
};

/* `process` has begun the id; or, if `key` is set, has ended that flow of `owner`. */
struct ct_flow_change {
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
static void log_change(struct ct_flow_id_conflicts *conflicts, struct ct_flow_change change)
{
    if (!conflicts->changes)
        conflicts->changes = ct_xalloc(CHANGES_MAX * sizeof change);
    conflicts->changes[conflicts->logged++ % CHANGES_MAX] = change;
}

static void apply_changes(struct ct_flow_id_conflicts *conflicts)
{
    struct ct_hash_table *table = &conflicts->taken;

    if (conflicts->logged - conflicts->applied > CHANGES_MAX) {
        conflicts->applied = conflicts->logged - CHANGES_MAX;
        ct_hash_table_clear(table);
    }
    while (conflicts->applied < conflicts->logged) {
        struct ct_flow_change change = conflicts->changes[conflicts->applied++ % CHANGES_MAX];
        struct taken_flow *taken = ct_hash_table_find(table, change.id, change.process);
        uint64_t alternate = taken ? taken->key : 0;

        if (taken)
            ct_hash_table_remove(table, taken);
        if (change.key == 0)
            continue;
        if (table->count == CT_FLOWS_MAX)
            ct_hash_table_remove(table, ct_hash_table_oldest(table));
        taken = ct_allocated(ct_hash_table_add(table, change.id, change.owner, sizeof *taken));
        *taken = (struct taken_flow){change.key, change.time, alternate};
    }
}

/*
 * An end whose process has no flow in flight with its id; `other` is another process's, or NULL.
 * If a flow of this process was taken, this is its true end, unless `other` was begun after that,
 * as a reply would be.
 */
static void check_foreign_end(struct ct_flow_id_conflicts *conflicts, const struct ct_event *end,
                              uint64_t process, struct ct_flow *other)
{
    struct ct_flow_change change = {.id = end->value.id, .process = process, .time = end->time};

    /* If `other` was alone with the id when it began, any flow was taken before that. */
    if (!other || other->note) {
        apply_changes(conflicts);

        struct taken_flow *taken = ct_hash_table_find(&conflicts->taken, change.id, process);

        if (taken && (!other || other->begin_time < taken->time)) {
            CT_REQUIRE_MEMORY(ct_hash_table_add(&conflicts->conflicting, taken->key, 0, 0));
            if (taken->alternate)
                CT_REQUIRE_MEMORY(
                    ct_hash_table_add(&conflicts->conflicting, taken->alternate, 0, 0));
            change.time = taken->time;
            ct_hash_table_remove(&conflicts->taken, taken);
        }
    }
    if (!other)
        return;
    change.owner = ct_flow_process(other);
    change.key = flow_key(change.id, change.owner, other->begin_time);
    ct_flow_matcher_remove(&conflicts->flows, other);
    log_change(conflicts, change);
}

static void check_marker(struct ct_flow_id_conflicts *conflicts, struct ct_event *marker)
{
    uint64_t process = conflicts->processes[marker->track];
    uint64_t id = marker->value.id;
    struct ct_flow *flow;

    if (marker->kind == CT_FLOW_END) {
        flow = ct_flow_matcher_find(&conflicts->flows, id, process);
        if (flow && ct_flow_process(flow) == process)
            ct_flow_matcher_remove(&conflicts->flows, flow);
        else
            check_foreign_end(conflicts, marker, process, flow);
    } else if (marker->kind == CT_FLOW_BEGIN) {
        flow = ct_allocated(ct_flow_matcher_match(&conflicts->flows, marker, process));
        /* The note says that another process had a flow in flight with this id. */
        flow->note = ct_flow_matcher_oldest(&conflicts->flows, id) != flow;
        log_change(conflicts, (struct ct_flow_change){.id = id, .process = process});
    }
}

static void resolve_marker(struct ct_flow_id_conflicts *conflicts, struct ct_event *marker)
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
        if (is_renamed)
            flow = ct_allocated(ct_flow_matcher_match(&conflicts->renamed, marker, process));
    }
    /* A step in another process belongs to the renamed flow, unless some other flow has the id. */
    if (!is_renamed && !ct_flow_matcher_match(&conflicts->flows, marker, process))
        is_renamed = flow && marker->kind == CT_FLOW_STEP;
    if (is_renamed)
        marker->value.id = flow_key(id, ct_flow_process(flow), flow->begin_time);
    if (is_renamed && marker->kind == CT_FLOW_END)
        ct_flow_matcher_remove(&conflicts->renamed, flow);
}

void ct_flow_id_conflicts_apply(struct ct_flow_id_conflicts *conflicts, struct ct_event *events,
                                size_t count)
{
    if (conflicts->searched && conflicts->conflicting.count == 0)
        return;
    for (struct ct_event *event = events; event < events + count; event++) {
        if (event->kind == CT_TRACK) {
            const struct ct_track *track = event->value.payload;

            CT_XRESERVE(conflicts->processes, conflicts->track_count, event->track + 1);
            conflicts->processes[event->track] = track->process.key;
        } else if (ct_event_is(event, CT_FLOW_MARKER)) {
            (conflicts->searched ? resolve_marker : check_marker)(conflicts, event);
        }
    }
}
