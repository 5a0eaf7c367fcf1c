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

CT_EVENT(thread_name, CT_TIME_TID CT_NAME_FIELD)

/* Each field makes a tracepoint slower, so what few spans have is in tracepoints of its own. */
CT_SPAN_EVENT(span_begin)
CT_SPAN_EVENT(span_end)
CT_EVENT(cut, CT_COMMON_FIELDS)
CT_EVENT(budget, CT_COMMON_FIELDS CT_U64_FIELD(budget_ns, item->span_value))
CT_EVENT(arg, CT_COMMON_FIELDS CT_NUMBER_FIELDS lttng_ust_field_string(text, item->text))

CT_EVENT(async_begin, CT_COMMON_FIELDS CT_ID_FIELD(item->span_value))
CT_EVENT(async_end, CT_COMMON_FIELDS CT_ID_FIELD(item->span_value))
CT_EVENT(fiber_enter, CT_COMMON_FIELDS CT_ID_FIELD(item->span_value))
CT_EVENT(fiber_leave, CT_COMMON_FIELDS CT_ID_FIELD(item->span_value))
CT_EVENT(fiber_span_begin, CT_COMMON_FIELDS)
CT_EVENT(fiber_span_end, CT_COMMON_FIELDS)
CT_EVENT(off_cpu_begin, CT_COMMON_FIELDS)
CT_EVENT(off_cpu_end, CT_COMMON_FIELDS)

CT_EVENT(counter, CT_COMMON_FIELDS CT_NUMBER_FIELDS)
CT_EVENT(instant, CT_COMMON_FIELDS)
CT_EVENT(frame, CT_COMMON_FIELDS)

CT_EVENT(flow_begin, CT_COMMON_FIELDS CT_ID_FIELD(item->event->value.id))
CT_EVENT(flow_step, CT_COMMON_FIELDS CT_ID_FIELD(item->event->value.id))
CT_EVENT(flow_end, CT_COMMON_FIELDS CT_ID_FIELD(item->event->value.id))

CT_EVENT(log, CT_COMMON_FIELDS
    lttng_ust_field_enum(cactus_trace, level, uint8_t, level, item->event->flags)
    lttng_ust_field_string(message, item->text)
    lttng_ust_field_string(file, item->file)
    lttng_ust_field_integer(uint32_t, line, item->line)
    lttng_ust_field_string(function, item->function))

CT_EVENT(dropped, CT_TIME_TID_LANE
    lttng_ust_field_string(name, item->kind_name)
    CT_U64_FIELD(spans, ct_loss_of(item)->spans)
    CT_U64_FIELD(events, ct_loss_of(item)->events))

CT_EVENT(overrun, CT_COMMON_FIELDS
    CT_U64_FIELD(budget_ns, ct_overrun_of(item)->budget)
    CT_U64_FIELD(elapsed_ns, ct_overrun_of(item)->elapsed)
    CT_FLAG_FIELD(still_open, ct_overrun_of(item)->flags & CT_STILL_OPEN)
    CT_FLAG_FIELD(has_cause, ct_overrun_of(item)->flags & CT_HAS_CAUSE)
    CT_U64_FIELD(preempted_ns, ct_overrun_of(item)->preempted)
    CT_U64_FIELD(blocked_ns, ct_overrun_of(item)->blocked)
    CT_U64_FIELD(page_faults, ct_overrun_of(item)->page_faults))

CT_EVENT(snapshot, CT_TIME_TID_LANE
    lttng_ust_field_string(name, item->kind_name)
    lttng_ust_field_string(reason, item->text))

/* Every generic instant that has no tracepoint of its own. */
CT_EVENT(event, CT_TIME_TID_LANE
    lttng_ust_field_string(name, item->kind_name)
    lttng_ust_field_string(arguments, item->arguments))
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
