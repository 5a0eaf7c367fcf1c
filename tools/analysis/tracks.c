#include "analysis/tracks.h"

#include "analysis/lane_names.h"
#include "base/text.h"
#include "cli/xalloc.h"

static struct ct_analysed_thread *add_thread(struct ct_analysis *analysis)
{
    struct ct_analysed_thread *thread = ct_xalloc(sizeof *thread);

    CT_XRESERVE(analysis->threads, analysis->thread_capacity, analysis->thread_count + 1);
    analysis->threads[analysis->thread_count++] = thread;
    thread->number = (uint32_t)analysis->thread_count;
    return thread;
}

static struct ct_analysed_thread *overflow_thread(struct ct_analysis *analysis)
{
    struct ct_analysed_thread *thread = analysis->thread_count > CT_THREADS_MAX
                                            ? analysis->threads[CT_THREADS_MAX]
                                            : add_thread(analysis);

    analysis->has_other_threads = true;
    ct_text_set(thread->name, sizeof thread->name, CT_OTHER_THREADS);
    return thread;
}

/* Also updates the names of a thread that is known. */
static struct ct_analysed_thread *find_or_add_thread(struct ct_analysis *analysis,
                                                     const struct ct_track *info)
{
    uint64_t id = (uint64_t)(uint32_t)info->process.pid << 32 | (uint32_t)info->tid;
    struct ct_analysed_thread **entry =
        ct_hash_table_find(&analysis->threads_by_id, id, info->process.key);

    if (!entry && analysis->thread_count >= CT_THREADS_MAX)
        return overflow_thread(analysis);
    if (!entry) {
        entry = ct_allocated(
            ct_hash_table_add(&analysis->threads_by_id, id, info->process.key, sizeof(void *)));
        *entry = add_thread(analysis);
    }

    struct ct_analysed_thread *thread = *entry;

    thread->pid = info->process.pid;
    thread->tid = info->tid;
    thread->kind = info->kind;
    ct_text_set(thread->name, sizeof thread->name, info->name);
    thread->interned_name = NULL;
    ct_text_set(thread->process_name, sizeof thread->process_name, info->process.name);
    analysis->several_processes |= thread->pid != analysis->threads[0]->pid;
    return thread;
}

void ct_track_declare(struct ct_analysis *analysis, const struct ct_event *event)
{
    const struct ct_track *info = event->value.payload;
    struct ct_analysed_thread *thread = find_or_add_thread(analysis, info);

    CT_XRESERVE(analysis->tracks, analysis->track_capacity, event->track + 1);

    struct ct_analysis_track *track = &analysis->tracks[event->track];
    enum ct_grouping grouping = analysis->options.grouping;

    if (track->thread) /* a live track was only renamed */
        return;
    track->thread = thread;
    track->epoch = ++analysis->last_epoch;
    track->is_sched_lane = info->kind == CT_SCHED_LANE;
    track->owner = NULL;
    track->call.cause = CT_CAUSE_UNKNOWN;
    track->has_watched = false;
    track->last_edge = track->unavailable = 0;
    track->scope = grouping == CT_BY_THREAD    ? thread->number
                   : grouping == CT_BY_PROCESS ? (uint32_t)thread->pid
                                               : 0;
}

void ct_track_retire(struct ct_analysis *analysis, uint32_t number)
{
    struct ct_analysis_track *track = ct_analysis_track(analysis, number);

    if (!track)
        return;
    ct_free(track->thread->off_cpu);
    track->thread->off_cpu = NULL;
    track->thread->off_cpu_count = track->thread->off_cpu_capacity = 0;
    track->thread = NULL;
    track->depth = track->inner_count = 0;
}

/* NULL if several threads have the name: a guess could blame a span for another thread's wait. */
static struct ct_analysed_thread *owner_by_name(const struct ct_analysis *analysis,
                                                const struct ct_analysed_thread *lane)
{
    struct ct_analysed_thread *owner = NULL;

    for (size_t i = 0; i < analysis->track_capacity; i++) {
        struct ct_analysed_thread *thread = analysis->tracks[i].thread;

        if (!thread || thread->pid != lane->pid || thread->kind != CT_THREAD_TRACK ||
            !ct_lane_is_named_after(lane->name, thread->name))
            continue;
        if (owner)
            return NULL;
        owner = thread;
    }
    return owner;
}

struct ct_analysed_thread *ct_lane_owner(struct ct_analysis *analysis,
                                         struct ct_analysis_track *lane,
                                         const struct ct_event *event)
{
    const struct ct_analysis_track *recorder = ct_analysis_track(analysis, event->thread);

    if (recorder && recorder != lane)
        lane->owner = recorder->thread;
    else if (!lane->owner)
        lane->owner = owner_by_name(analysis, lane->thread);
    if (lane->owner && lane->is_sched_lane)
        lane->owner->has_sched_lane = true;
    return lane->owner ? lane->owner : lane->thread;
}

void ct_tracks_free(struct ct_analysis *analysis)
{
    for (size_t i = 0; i < analysis->track_capacity; i++) {
        CT_SPAN_STACK_FREE(analysis->tracks[i]);
        ct_free(analysis->tracks[i].inner);
    }
    for (size_t i = 0; i < analysis->thread_count; i++) {
        ct_free(analysis->threads[i]->off_cpu);
        ct_free(analysis->threads[i]);
    }
    ct_free(analysis->tracks);
    ct_free(analysis->threads);
    ct_hash_table_free(&analysis->threads_by_id);
}
