/* The only code that is linked with LTTng-UST: it picks the tracepoint for each event. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "formats/lttng/plugin/provider.h"

#define FIRE(name) lttng_ust_tracepoint(cactus_trace, name, item)

/* Fires the first tracepoint for a begin, and the second for an end. */
#define FIRE_EDGE(begin, end)                                                                      \
    do {                                                                                           \
        if (item->event->kind == CT_BEGIN)                                                         \
            FIRE(begin);                                                                           \
        else                                                                                       \
            FIRE(end);                                                                             \
    } while (0)

#define FIRE_FOR(kind, name)                                                                       \
    case kind:                                                                                     \
        FIRE(name);                                                                                \
        break

static void fire_plain_spans(const struct ct_lttng_span *spans, size_t count)
{
    for (const struct ct_lttng_span *span = spans; span < spans + count; span++) {
        if (span->is_end)
            lttng_ust_tracepoint(cactus_trace, span_end, span->time, span->tid, span->name);
        else
            lttng_ust_tracepoint(cactus_trace, span_begin, span->time, span->tid, span->name);
    }
}

static void fire_span(const struct ct_lttng_event *item)
{
    struct ct_lttng_span plain = {item->event->time, item->name, item->tid,
                                  item->event->kind == CT_END};

    if (item->track_kind == CT_RANGE_LANE)
        FIRE_EDGE(async_begin, async_end);
    else if (item->track_kind == CT_SCHED_LANE)
        FIRE_EDGE(off_cpu_begin, off_cpu_end);
    else if (item->span_flags & CT_ID)
        FIRE_EDGE(fiber_enter, fiber_leave);
    else if (item->track_kind == CT_FIBER_LANE)
        FIRE_EDGE(fiber_span_begin, fiber_span_end);
    else
        fire_plain_spans(&plain, 1);
    if (item->event->flags & CT_CUT)
        FIRE(cut);
    if (item->event->flags & CT_BUDGET)
        FIRE(budget);
}

static void fire(const struct ct_lttng_event *item)
{
    switch (item->event->kind) {
        FIRE_FOR(CT_TRACK, thread_name);
        FIRE_FOR(CT_ARG, arg);
        FIRE_FOR(CT_COUNTER, counter);
        FIRE_FOR(CT_INSTANT, instant);
        FIRE_FOR(CT_FRAME, frame);
        FIRE_FOR(CT_FLOW_BEGIN, flow_begin);
        FIRE_FOR(CT_FLOW_STEP, flow_step);
        FIRE_FOR(CT_FLOW_END, flow_end);
        FIRE_FOR(CT_LOG, log);
        FIRE_FOR(CT_DROPPED, dropped);
        FIRE_FOR(CT_OVERRUN, overrun);
        FIRE_FOR(CT_SNAPSHOT, snapshot);
    case CT_BEGIN:
    case CT_END:
        fire_span(item);
        break;
    default:
        if (item->kind_name)
            FIRE(event);
    }
}

static bool wants_names(void)
{
    return lttng_ust_tracepoint_enabled(cactus_trace, thread_name);
}

__attribute__((visibility("default"))) const struct ct_lttng_plugin cactus_trace_lttng_plugin = {
    .interface = CT_LTTNG_INTERFACE,
    .wants_names = wants_names,
    .fire = fire,
    .fire_plain_spans = fire_plain_spans,
};
