/*
 * The tracepoints of the provider cactus_trace; docs/lttng.md describes them. Users' filters and
 * scripts depend on these names. LTTng-UST includes this file once for each thing it generates.
 */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER cactus_trace
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "formats/lttng/plugin/provider.h"

#if !defined(CT_FORMATS_LTTNG_PLUGIN_PROVIDER_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define CT_FORMATS_LTTNG_PLUGIN_PROVIDER_H

#include <lttng/tracepoint.h>

#include "formats/lttng/plugin/fields.h"

/* clang-format off */
LTTNG_UST_TRACEPOINT_ENUM(cactus_trace, type, LTTNG_UST_TP_ENUM_VALUES(
    lttng_ust_field_enum_value("integer", 0)
    lttng_ust_field_enum_value("real", CT_REAL)
    lttng_ust_field_enum_value("uinteger", CT_UNSIGNED)
    lttng_ust_field_enum_value("text", CT_TEXT)))

LTTNG_UST_TRACEPOINT_ENUM(cactus_trace, level, LTTNG_UST_TP_ENUM_VALUES(
    lttng_ust_field_enum_value("debug", CT_DEBUG)
    lttng_ust_field_enum_value("info", CT_INFO)
    lttng_ust_field_enum_value("warn", CT_WARN)
    lttng_ust_field_enum_value("error", CT_ERROR)))

CT_EVENT(thread_name, CT_ORIGIN CT_NAME)

/* Every field makes a tracepoint dearer, so what only few spans have follows separately. */
CT_SPAN_EVENT(span_begin)
CT_SPAN_EVENT(span_end)
CT_EVENT(cut, CT_COMMON)
CT_EVENT(budget, CT_COMMON CT_COUNT_FIELD(budget_ns, it->span_value))
CT_EVENT(arg, CT_COMMON CT_NUMBER lttng_ust_field_string(text, it->text))

CT_EVENT(async_begin, CT_COMMON CT_ID_FIELD(it->span_value))
CT_EVENT(async_end, CT_COMMON CT_ID_FIELD(it->span_value))
CT_EVENT(fiber_enter, CT_COMMON CT_ID_FIELD(it->span_value))
CT_EVENT(fiber_leave, CT_COMMON CT_ID_FIELD(it->span_value))
CT_EVENT(fiber_span_begin, CT_COMMON)
CT_EVENT(fiber_span_end, CT_COMMON)
CT_EVENT(off_cpu_begin, CT_COMMON)
CT_EVENT(off_cpu_end, CT_COMMON)

CT_EVENT(counter, CT_COMMON CT_NUMBER)
CT_EVENT(instant, CT_COMMON)
CT_EVENT(frame, CT_COMMON)

CT_EVENT(flow_begin, CT_COMMON CT_ID_FIELD(it->event->value.id))
CT_EVENT(flow_step, CT_COMMON CT_ID_FIELD(it->event->value.id))
CT_EVENT(flow_end, CT_COMMON CT_ID_FIELD(it->event->value.id))

CT_EVENT(log, CT_COMMON
    lttng_ust_field_enum(cactus_trace, level, uint8_t, level, it->event->flags)
    lttng_ust_field_string(message, it->text)
    lttng_ust_field_string(file, it->file)
    lttng_ust_field_integer(uint32_t, line, it->line)
    lttng_ust_field_string(function, it->function))

CT_EVENT(dropped, CT_PLACE
    lttng_ust_field_string(name, it->kind_name)
    CT_COUNT_FIELD(spans, ct_loss_of(it)->spans)
    CT_COUNT_FIELD(events, ct_loss_of(it)->events))

CT_EVENT(overrun, CT_COMMON
    CT_COUNT_FIELD(budget_ns, ct_overrun_of(it)->budget)
    CT_COUNT_FIELD(elapsed_ns, ct_overrun_of(it)->elapsed)
    CT_FLAG_FIELD(still_open, ct_overrun_of(it)->flags & CT_STILL_OPEN)
    CT_FLAG_FIELD(has_cause, ct_overrun_of(it)->flags & CT_HAS_CAUSE)
    CT_COUNT_FIELD(preempted_ns, ct_overrun_of(it)->preempted)
    CT_COUNT_FIELD(blocked_ns, ct_overrun_of(it)->blocked)
    CT_COUNT_FIELD(page_faults, ct_overrun_of(it)->page_faults))

CT_EVENT(snapshot, CT_PLACE
    lttng_ust_field_string(name, it->kind_name)
    lttng_ust_field_string(reason, it->text))

/* Every generic instant that has no tracepoint of its own. */
CT_EVENT(event, CT_PLACE
    lttng_ust_field_string(name, it->kind_name)
    lttng_ust_field_string(arguments, it->arguments))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
