#include "analysis/evidence.h"

#include <string.h>

#include "causes/explainer.h"
#include "cli/xalloc.h"
#include "table/human_text.h"

#define ADVANCE_PERIOD (20 * CT_MS)

static enum ct_site_role look_up_role(const struct ct_site *site)
{
    static const char *const texts[CT_ROLE_COUNT] = {
        [CT_ROLE_LOOP] = CT_CATEGORY_LOOP,
        [CT_ROLE_LOCK] = CT_CATEGORY_LOCK,
        [CT_ROLE_ALLOCATION] = CT_CATEGORY_ALLOCATION,
        [CT_ROLE_CALL] = CT_CATEGORY_CALL,
        [CT_ROLE_SLEEP] = CT_CATEGORY_SLEEP,
        [CT_ROLE_WAKE] = CT_ARG_WAKE,
        [CT_ROLE_RUNNABLE] = CT_ARG_RUNNABLE,
        [CT_ROLE_WATCHED] = CT_ARG_WATCHED,
        [CT_ROLE_UNAVAILABLE] = CT_ARG_UNAVAILABLE,
        [CT_ROLE_PREEMPTED_BY] = CT_ARG_PREEMPTED_BY,
        [CT_ROLE_PREEMPTED_BY_PID] = CT_ARG_PREEMPTED_BY_PID,
        [CT_ROLE_STACK] = CT_ARG_STACK,
        [CT_ROLE_BYTES] = CT_ARG_BYTES,
        [CT_ROLE_ADDRESS] = CT_ARG_ADDRESS,
        [CT_ROLE_HOLDER] = CT_ARG_HOLDER,
        [CT_ROLE_HOLDER_TID] = CT_ARG_HOLDER_TID,
        [CT_ROLE_HOLDER_CALL] = CT_ARG_HOLDER_CALL,
        [CT_ROLE_HOLDER_STACK] = CT_ARG_HOLDER_STACK,
        [CT_ROLE_HOLDER_PREEMPTED] = CT_ARG_HOLDER_PREEMPTED,
        [CT_ROLE_INVERSION] = CT_ARG_INVERSION,
    };

    for (enum ct_site_role role = CT_ROLE_LOOP; role < CT_ROLE_COUNT; role++)
        if (strcmp(role < CT_ROLE_WAKE ? site->category : site->name, texts[role]) == 0)
            return role;
    return CT_ROLE_NONE;
}

enum ct_site_role ct_site_role(struct ct_analysis *analysis, uint32_t site)
{
    CT_XRESERVE(analysis->site_roles, analysis->role_capacity, site + 1);
    if (analysis->site_roles[site] == CT_ROLE_NOT_LOOKED_UP)
        analysis->site_roles[site] = (uint8_t)look_up_role(ct_site(site));
    return analysis->site_roles[site];
}

void ct_evidence_start(struct ct_analysis *analysis)
{
    if (analysis->explainer)
        return;
    if (!analysis->findings)
        analysis->findings = ct_findings_new();
    analysis->explainer = ct_explainer_new(analysis->findings);
}

static struct ct_strview text_of(const struct ct_event *event)
{
    return event->flags & CT_TEXT || event->kind != CT_ARG
               ? (struct ct_strview){event->value.text, event->length}
               : ct_strview(NULL);
}

/* A wrapped function's span has "()" after its name. */
static const char *intern_name(struct ct_strview name)
{
    const bool is_function = name.length > 2 && memcmp(name.text + name.length - 2, "()", 2) == 0;

    name.length -= is_function ? 2 : 0;
    return ct_intern(ct_sentence_of("%.*s", CT_STRVIEW_FORMAT(name)).text);
}

static const struct ct_call_stack *stack_of(struct ct_analysis *analysis,
                                            const struct ct_event *event)
{
    return ct_symbols_read_stack(analysis->findings->symbols, text_of(event));
}

static uint64_t number_of(const struct ct_event *event)
{
    return event->flags & (CT_TEXT | CT_REAL) ? 0 : event->value.id;
}

static void add_to_preemptor(struct ct_preemptor *preemptor, const struct ct_event *event,
                             enum ct_site_role role)
{
    if (role == CT_ROLE_PREEMPTED_BY)
        preemptor->name = intern_name(text_of(event));
    else if (role == CT_ROLE_PREEMPTED_BY_PID)
        preemptor->pid = (int32_t)number_of(event);
}

static void add_to_call(struct ct_analysis *analysis, struct ct_wrapped_call *call,
                        const struct ct_event *event, enum ct_site_role role)
{
    switch (role) {
    case CT_ROLE_STACK:
        call->stack = stack_of(analysis, event);
        break;
    case CT_ROLE_BYTES:
        call->bytes = number_of(event);
        break;
    case CT_ROLE_ADDRESS:
        call->address = number_of(event);
        break;
    case CT_ROLE_HOLDER:
        call->holder.name = intern_name(text_of(event));
        break;
    case CT_ROLE_HOLDER_TID:
        call->holder.tid = (int32_t)number_of(event);
        break;
    case CT_ROLE_HOLDER_CALL:
        call->holder.call = intern_name(text_of(event));
        break;
    case CT_ROLE_HOLDER_STACK:
        call->holder.stack = stack_of(analysis, event);
        break;
    case CT_ROLE_HOLDER_PREEMPTED:
        call->holder.preempted = number_of(event);
        break;
    case CT_ROLE_INVERSION:
        call->holder.is_inversion = number_of(event);
        break;
    default:
        add_to_preemptor(&call->holder.preemptor, event, role);
    }
}

static void add_to_tick(struct ct_analysis_track *track, struct ct_open_span *span,
                        const struct ct_event *event, enum ct_site_role role)
{
    if (role == CT_ROLE_RUNNABLE) {
        span->runnable = number_of(event);
    } else if (role == CT_ROLE_WATCHED) {
        track->has_watched = ct_watch_parse(text_of(event), &track->watched);
        track->unavailable = 0;
    } else if (role == CT_ROLE_UNAVAILABLE) {
        ct_watch_parse(text_of(event), &track->unavailable);
    } else {
        add_to_preemptor(&span->preemptor, event, role);
    }
}

void ct_evidence_add_argument(struct ct_analysis *analysis, struct ct_analysis_track *track,
                              const struct ct_event *event, enum ct_site_role role)
{
    struct ct_open_span *span = CT_SPAN_TOP(*track);

    if (track->is_sched_lane) {
        add_to_preemptor(&track->preemptor, event, role);
    } else if (track->call.cause) {
        add_to_call(analysis, &track->call, event, role);
    } else if ((span->flags & CT_BUDGET) && role <= CT_ROLE_PREEMPTED_BY_PID) {
        ct_evidence_start(analysis);
        add_to_tick(track, span, event, role);
    }
}

/* Up to `time`, the thread was in that span and in none inside it. */
static void add_span_time(struct ct_analysis *analysis, struct ct_analysis_track *track,
                          const struct ct_open_span *span, uint64_t time)
{
    if (span && track->thread->kind != CT_RANGE_LANE && !(span->flags & CT_HAS_NO_MARKER))
        CT_EXPLAINER_ADD(analysis->explainer, track->thread->pid, track->thread->tid, CT_LIST_SPANS,
                         ((struct ct_span_item){{CT_MAX(track->last_edge, span->start), time},
                                                span->series->name}));
    track->last_edge = time;
}

void ct_evidence_begin_span(struct ct_analysis *analysis, struct ct_analysis_track *track,
                            const struct ct_event *begin)
{
    const enum ct_site_role role = ct_site_role(analysis, begin->site);

    if (track->call.cause) /* a signal handler's span, which is taken for a part of the call */
        return;
    if (!ct_is_wrapped_call(role)) {
        add_span_time(analysis, track, CT_SPAN_TOP(*track), begin->time);
        return;
    }
    track->call_depth = track->depth;
    track->call = (struct ct_wrapped_call){
        role == CT_ROLE_LOCK         ? CT_CAUSE_LOCK
        : role == CT_ROLE_ALLOCATION ? CT_CAUSE_ALLOCATION
                                     : CT_CAUSE_CALL,
        role == CT_ROLE_SLEEP, .function = intern_name(ct_strview(ct_site(begin->site)->name))};
}

void ct_evidence_end_span(struct ct_analysis *analysis, struct ct_analysis_track *track,
                          const struct ct_open_span *span, const struct ct_event *end)
{
    if (!track->call.cause) {
        add_span_time(analysis, track, span, end->time);
    } else if (track->depth == track->call_depth) {
        CT_EXPLAINER_ADD(analysis->explainer, track->thread->pid, track->thread->tid, CT_LIST_CALLS,
                         ((struct ct_call_item){{span->start, end->time}, .call = track->call}));
        track->call.cause = CT_CAUSE_UNKNOWN;
    }
}

/* A trace of an earlier release does not say what was watched, but has a lane if `sched` was. */
static unsigned watched_on(const struct ct_analysis_track *track,
                           const struct ct_analysed_thread *thread)
{
    const unsigned watched = track->has_watched ? track->watched : CT_WATCH_SCHED;

    return thread->has_sched_lane ? watched : watched & ~(unsigned)CT_WATCH_BY_KERNEL;
}

static const char *name_of(struct ct_analysed_thread *thread)
{
    if (!thread->interned_name)
        thread->interned_name =
            ct_intern(*thread->name ? thread->name : ct_sentence_of("thread %d", thread->tid).text);
    return thread->interned_name;
}

void ct_evidence_add_tick(struct ct_analysis *analysis, struct ct_analysis_track *track,
                          const struct ct_open_span *span, const struct ct_event *end)
{
    struct ct_analysed_thread *thread =
        span->flags & CT_HAS_NO_MARKER ? ct_lane_owner(analysis, track, end) : track->thread;
    const uint64_t elapsed = ct_span_elapsed(span, end);
    const bool is_unfinished = end->flags & CT_CUT;
    const bool never_began = span->flags & CT_NEVER_BEGAN;
    const uint64_t from = span->start - CT_MIN((uint64_t)CT_MAX(span->wake, 0), span->start);

    ct_explainer_add_tick(
        analysis->explainer,
        (struct ct_tick){
            .when = {from, ct_span_is_after_loop(span, end) ? span->start : end->time},
            .id = {span->series->name, name_of(thread), thread->pid, thread->tid,
                   analysis->findings->file, analysis->origin,
                   never_began ? end->time : span->start},
            .late = elapsed - CT_MIN(span->budget, elapsed),
            .known_from = analysis->start,
            .runnable = span->runnable,
            .preemptor = span->preemptor,
            .watched = watched_on(track, thread),
            .unavailable = track->unavailable,
            .is_miss = ct_span_is_miss(span, end),
            .is_unfinished = is_unfinished,
            .never_began = never_began,
            .has_deadline =
                span->budget != CT_NO_DEADLINE && !((span->flags & CT_CUT) && !track->has_watched),
        });
}

void ct_evidence_add_off_cpu(struct ct_analysis *analysis, struct ct_analysis_track *lane,
                             const struct ct_analysed_thread *owner,
                             struct ct_off_cpu_interval interval)
{
    CT_EXPLAINER_ADD(analysis->explainer, owner->pid, owner->tid, CT_LIST_OFF_CPU,
                     ((struct ct_off_cpu_item){
                         {interval.start, interval.end}, interval.preempted, lane->preemptor}));
    lane->preemptor = (struct ct_preemptor){0};
}

void ct_evidence_add_instant(struct ct_analysis *analysis, const struct ct_analysed_thread *owner,
                             const struct ct_event *event)
{
    const struct ct_stretch now = {event->time, event->time};

    if (event->kind == CT_PAGE_FAULTS) {
        CT_EXPLAINER_ADD(
            analysis->explainer, owner->pid, owner->tid, CT_LIST_FAULTS,
            ((struct ct_faults_item){now, *(const struct ct_page_faults *)event->value.payload}));
    } else if (event->kind == CT_STOLEN) {
        const struct ct_stolen *stolen = event->value.payload;

        CT_EXPLAINER_ADD(analysis->explainer, owner->pid, owner->tid, CT_LIST_STOLEN,
                         ((struct ct_stolen_item){{now.to - CT_MIN(stolen->within, now.to), now.to},
                                                  stolen->stolen}));
    } else {
        CT_EXPLAINER_ADD(analysis->explainer, owner->pid, owner->tid,
                         event->kind == CT_SAMPLE ? CT_LIST_SAMPLES : CT_LIST_FAULT_SAMPLES,
                         ((struct ct_sample_item){now, stack_of(analysis, event)}));
    }
}

static uint64_t needed_from(const struct ct_open_span *span)
{
    return span->flags & CT_BUDGET
               ? span->start - CT_MIN((uint64_t)CT_MAX(span->wake, 0), span->start)
               : CT_NEVER;
}

void ct_evidence_advance(struct ct_analysis *analysis, uint64_t time)
{
    uint64_t from = CT_NEVER;

    if (time < analysis->advanced_to + ADVANCE_PERIOD)
        return;
    analysis->advanced_to = time;
    for (const struct ct_analysis_track *track = analysis->tracks;
         track && track < analysis->tracks + analysis->track_capacity; track++) {
        from = CT_MIN(from, needed_from(&track->missing));
        for (size_t depth = 0; depth < track->depth; depth++)
            from = CT_MIN(from, needed_from(&track->open[depth]));
    }
    ct_explainer_advance(analysis->explainer, time, from);
}
