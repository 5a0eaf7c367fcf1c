/* The fields that tracepoints share. In a CT_EVENT, `item` is the struct ct_lttng_event. */
#pragma once

#include "formats/lttng/plugin_interface.h"

/* clang-format off */
#define CT_EVENT(event_name, ...)                                                                  \
    LTTNG_UST_TRACEPOINT_EVENT(cactus_trace, event_name,                                           \
                               LTTNG_UST_TP_ARGS(const struct ct_lttng_event *, item),               \
                               LTTNG_UST_TP_FIELDS(__VA_ARGS__))

#define CT_SPAN_EVENT(event_name)                                                                  \
    LTTNG_UST_TRACEPOINT_EVENT(cactus_trace, event_name,                                           \
        LTTNG_UST_TP_ARGS(uint64_t, when, int32_t, thread, const char *, span),                    \
        LTTNG_UST_TP_FIELDS(lttng_ust_field_integer(uint64_t, time, when)                          \
                            lttng_ust_field_integer(int32_t, tid, thread)                          \
                            lttng_ust_field_string(name, span)))

#define CT_U64_FIELD(field, value) lttng_ust_field_integer(uint64_t, field, value)
#define CT_FLAG_FIELD(field, value) lttng_ust_field_integer(uint8_t, field, (value) != 0)
#define CT_ID_FIELD(value) lttng_ust_field_integer_hex(uint64_t, id, value)

#define CT_TIME_TID                                                                                  \
    lttng_ust_field_integer(uint64_t, time, item->event->time)                                       \
    lttng_ust_field_integer(int32_t, tid, item->tid)
#define CT_TIME_TID_LANE CT_TIME_TID lttng_ust_field_integer(int32_t, lane, item->lane)
#define CT_NAME_FIELD lttng_ust_field_string(name, item->name)
#define CT_COMMON_FIELDS CT_TIME_TID_LANE CT_NAME_FIELD

#define CT_NUMBER_FIELDS                                                                                  \
    lttng_ust_field_enum(cactus_trace, type, uint8_t, type, ct_type_of(item))                        \
    lttng_ust_field_integer(int64_t, integer, ct_type_of(item) ? 0 : item->event->value.integer)       \
    CT_U64_FIELD(uinteger, ct_type_of(item) == CT_UNSIGNED ? item->event->value.id : 0)              \
    lttng_ust_field_float(double, real, ct_real_of(item))
/* clang-format on */

static inline uint8_t ct_type_of(const struct ct_lttng_event *item)
{
    return item->event->flags & (CT_REAL | CT_UNSIGNED | CT_TEXT);
}

/* Given for integers too, so that one field serves a plot of any counter. */
static inline double ct_real_of(const struct ct_lttng_event *item)
{
    switch (ct_type_of(item)) {
    case CT_REAL:
        return item->event->value.real;
    case CT_UNSIGNED:
        return (double)item->event->value.id;
    case CT_TEXT:
        return 0;
    default:
        return (double)item->event->value.integer;
    }
}

static inline const struct ct_loss *ct_loss_of(const struct ct_lttng_event *item)
{
    return item->event->value.payload;
}

static inline const struct ct_overrun *ct_overrun_of(const struct ct_lttng_event *item)
{
    return item->event->value.payload;
}
