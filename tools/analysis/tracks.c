/* Ties tracks, whose numbers come and go, to the threads and lanes that figures refer to. */
#include "analysis/tracks.h"
#include "analysis/sched_lane.h"
#include "base/alloc.h"
#include "base/text.h"

#define THREADS_MAX 32768

static struct ct_analysed_thread *add_thread(struct ct_analysis *analysis)
{
    if (!CT_RESERVE(analysis->threads, analysis->thread_capacity, analysis->thread_count + 1))
        return NULL;

    struct ct_analysed_thread *thread = ct_alloc(sizeof *thread);

    if (thread) {
        analysis->threads[analysis->thread_count++] = thread;
        thread->number = (uint32_t)analysis->thread_count;
    }
    return thread;
}

static struct ct_analysed_thread *other_threads(struct ct_analysis *analysis)
{
    struct ct_analysed_thread *thread = analysis->thread_count > THREADS_MAX
                                            ? analysis->threads[THREADS_MAX]
                                            : add_thread(analysis);

    if (thread)
        ct_text_set(thread->name, sizeof thread->name, "(other threads)");
    return thread;
}

static struct ct_analysed_thread *find_or_add_thread(struct ct_analysis *analysis,
                                                     const struct ct_track *info)
{
    uint64_t id = (uint64_t)(uint32_t)info->process.pid << 32 | (uint32_t)info->tid;
    struct ct_analysed_thread **entry =
        ct_hash_table_find(&analysis->threads_by_id, id, info->process.key);

    if (!entry && analysis->thread_count >= THREADS_MAX)
        return other_threads(analysis);

    struct ct_analysed_thread *thread = entry ? *entry : add_thread(analysis);

    if (!thread ||
        (!entry && !(entry = ct_hash_table_add(&analysis->threads_by_id, id, info->process.key))))
        return NULL;
    thread->pid = info->process.pid;
    thread->tid = info->tid;
    thread->kind = info->kind;
    ct_text_set(thread->name, sizeof thread->name, info->name);
    ct_text_set(thread->process_name, sizeof thread->process_name, info->process.name);
    analysis->several_processes |= thread->pid != analysis->threads[0]->pid;
    return *entry = thread;
}

void ct_track_declare(struct ct_analysis *analysis, const struct ct_event *event)
{
    const struct ct_track *info = event->value.payload;
    struct ct_analysed_thread *thread = find_or_add_thread(analysis, info);

    if (!ct_check_memory(analysis, thread && CT_RESERVE(analysis->tracks, analysis->track_capacity,
                                                        event->track + 1)))
        return;

    struct ct_analysis_track *track = &analysis->tracks[event->track];
    enum ct_grouping grouping = analysis->options.grouping;

    if (track->thread)
        return;
    track->thread = thread;
    track->epoch = ++analysis->epochs;
    track->is_sched_lane = info->kind == CT_SCHED_LANE;
    track->owner = NULL;
    track->scope = grouping == CT_BY_THREAD    ? thread->number
                   : grouping == CT_BY_PROCESS ? (uint32_t)thread->pid
                                               : 0;
}

void ct_track_retire(struct ct_analysis_track *track)
{
    if (track->thread) {
        ct_free(track->thread->off_cpu);
        track->thread->off_cpu = NULL;
        track->thread->off_cpu_count = track->thread->off_cpu_capacity = 0;
    }
    track->thread = NULL;
    track->depth = track->inner_count = 0;
}

static struct ct_analysed_thread *owner_by_name(const struct ct_analysis *analysis,
                                                const struct ct_analysed_thread *lane)
{
    struct ct_analysed_thread *owner = NULL;

    for (size_t i = 0; i < analysis->track_capacity; i++) {
        struct ct_analysed_thread *thread = analysis->tracks[i].thread;

        if (!thread || thread->pid != lane->pid || thread->kind != CT_THREAD_TRACK ||
            !ct_sched_lane_is_named_after(lane->name, thread->name))
            continue;
        if (owner)
            return NULL; /* better no reason than another thread's */
        owner = thread;
    }
    return owner;
}

struct ct_analysed_thread *ct_sched_lane_owner(struct ct_analysis *analysis,
                                               struct ct_analysis_track *lane,
                                               const struct ct_event *event)
{
    if (event->thread != event->track && event->thread < analysis->track_capacity &&
        analysis->tracks[event->thread].thread)
        lane->owner = analysis->tracks[event->thread].thread;
    else if (!lane->owner)
        lane->owner = owner_by_name(analysis, lane->thread);
    return lane->owner ? lane->owner : lane->thread;
}
