/* The only code that is linked with LTTng-UST: it picks the tracepoint for each event. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "formats/lttng/plugin/provider.h"

#define FIRE(name) lttng_ust_tracepoint(cactus_trace, name, item)

static void fire_begin(const struct ct_lttng_event *item)
{
    if (item->track_kind == CT_RANGE_LANE)
        FIRE(async_begin);
    else if (item->track_kind == CT_SCHED_LANE)
        FIRE(off_cpu_begin);
    else if (item->span_flags & CT_ID)
        FIRE(fiber_enter);
    else if (item->track_kind == CT_FIBER_LANE)
        FIRE(fiber_span_begin);
    else
        lttng_ust_tracepoint(cactus_trace, span_begin, item->event->time, item->tid, item->name);
    if (item->event->flags & CT_CUT)
        FIRE(cut);
    if (item->span_flags & CT_BUDGET)
        FIRE(budget);
}

static void fire_end(const struct ct_lttng_event *item)
{
    if (item->track_kind == CT_RANGE_LANE)
        FIRE(async_end);
    else if (item->track_kind == CT_SCHED_LANE)
        FIRE(off_cpu_end);
    else if (item->span_flags & CT_ID)
        FIRE(fiber_leave);
    else if (item->track_kind == CT_FIBER_LANE)
        FIRE(fiber_span_end);
    else
        lttng_ust_tracepoint(cactus_trace, span_end, item->event->time, item->tid, item->name);
    if (item->event->flags & CT_CUT)
        FIRE(cut);
}

static void fire(const struct ct_lttng_event *item)
{
    switch (item->event->kind) {
    case CT_BEGIN:
        fire_begin(item);
        break;
    case CT_END:
        fire_end(item);
        break;
    case CT_TRACK:
        FIRE(thread_name);
        break;
    case CT_ARG:
        FIRE(arg);
        break;
    case CT_COUNTER:
        FIRE(counter);
        break;
    case CT_INSTANT:
        FIRE(instant);
        break;
    case CT_FRAME:
        FIRE(frame);
        break;
    case CT_FLOW_BEGIN:
        FIRE(flow_begin);
        break;
    case CT_FLOW_STEP:
        FIRE(flow_step);
        break;
    case CT_FLOW_END:
        FIRE(flow_end);
        break;
    case CT_LOG:
        FIRE(log);
        break;
    case CT_DROPPED:
        FIRE(dropped);
        break;
    case CT_OVERRUN:
        FIRE(overrun);
        break;
    case CT_SNAPSHOT:
        FIRE(snapshot);
        break;
    default:
        if (item->kind_name)
            FIRE(event);
        break;
    }
}

static void fire_plain_spans(const struct ct_lttng_span *spans, size_t count)
{
    for (const struct ct_lttng_span *span = spans; span < spans + count; span++) {
        if (span->is_end)
            lttng_ust_tracepoint(cactus_trace, span_end, span->time, span->tid, span->name);
        else
            lttng_ust_tracepoint(cactus_trace, span_begin, span->time, span->tid, span->name);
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
