/* Private: the API under CACTUS_TRACE_DISABLE. Arguments count as used, but are not evaluated. */
#ifndef CACTUS_TRACE_DISABLED_H
#define CACTUS_TRACE_DISABLED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "format_check.h"

#ifdef __cplusplus
#define CACTUS_TRACE_CONSTANT_(name) name
#else
#define CACTUS_TRACE_CONSTANT_(name) "" name
#endif

#define CACTUS_TRACE_USE_(a, b)                                                                    \
    do {                                                                                           \
        if (0) {                                                                                   \
            (void)(a);                                                                             \
            (void)(b);                                                                             \
        }                                                                                          \
    } while (0)

#define CACTUS_TRACE_SCOPE(name) CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), 0)
#define CACTUS_TRACE_FUNCTION() CACTUS_TRACE_USE_(0, 0)
#define CACTUS_TRACE_SCOPE_DYNAMIC(text) CACTUS_TRACE_USE_(text, 0)
#define CACTUS_TRACE_SCOPE_BUDGET(name, ns) CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), ns)
#define CACTUS_TRACE_SCOPE_DEADLINE(name, release_ns, budget_ns)                                   \
    CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), ((void)(release_ns), budget_ns))
#define CACTUS_TRACE_SPAN_AT(name, begin_ns, end_ns)                                               \
    CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), ((void)(begin_ns), end_ns))
#define CACTUS_TRACE_BEGIN(name) CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), 0)
#define CACTUS_TRACE_NEXT(name) CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), 0)
#define CACTUS_TRACE_END() CACTUS_TRACE_USE_(0, 0)
#define CACTUS_TRACE_ARG(name, value) CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), value)
#define CACTUS_TRACE_COUNTER(name, value) CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), value)
#define CACTUS_TRACE_INSTANT(name) CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), 0)
#define CACTUS_TRACE_INSTANT_DYNAMIC(text) CACTUS_TRACE_USE_(text, 0)
#define CACTUS_TRACE_FRAME(name) CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), 0)
#define CACTUS_TRACE_FLOW_BEGIN(name, id) CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), id)
#define CACTUS_TRACE_FLOW_STEP(name, id) CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), id)
#define CACTUS_TRACE_FLOW_END(name, id) CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), id)
#define CACTUS_TRACE_ASYNC_BEGIN(name, id) CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), id)
#define CACTUS_TRACE_ASYNC_END(name, id) CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), id)
#define CACTUS_TRACE_FIBER_ENTER(name, id) CACTUS_TRACE_USE_(CACTUS_TRACE_CONSTANT_(name), id)
#define CACTUS_TRACE_FIBER_LEAVE() CACTUS_TRACE_USE_(0, 0)
#define CACTUS_TRACE_LOG(level, ...)                                                               \
    CACTUS_TRACE_USE_(level, CACTUS_TRACE_CHECK_FORMAT_(__VA_ARGS__))

#define CACTUS_TRACE_NOTHING_ static inline __attribute__((always_inline, unused))

struct cactus_trace_label;

CACTUS_TRACE_NOTHING_ int cactus_trace_init(const struct cactus_trace_options *options)
{
    (void)options;
    return 0;
}

CACTUS_TRACE_NOTHING_ void cactus_trace_shutdown(void)
{
}

CACTUS_TRACE_NOTHING_ int cactus_trace_thread_register(const char *name, size_t ring_bytes)
{
    (void)name;
    (void)ring_bytes;
    return 0;
}

CACTUS_TRACE_NOTHING_ int cactus_trace_flush(void)
{
    return 0;
}

CACTUS_TRACE_NOTHING_ int cactus_trace_start(void)
{
    return 0;
}

CACTUS_TRACE_NOTHING_ int cactus_trace_stop(void)
{
    return 0;
}

CACTUS_TRACE_NOTHING_ int cactus_trace_set_categories(const char *categories)
{
    (void)categories;
    return 0;
}

CACTUS_TRACE_NOTHING_ const char *cactus_trace_error(void)
{
    return "";
}

CACTUS_TRACE_NOTHING_ void
cactus_trace_set_message_handler(void (*handler)(const char *message, void *context), void *context)
{
    (void)handler;
    (void)context;
}

CACTUS_TRACE_NOTHING_ const char *cactus_trace_version(void)
{
    return "";
}

CACTUS_TRACE_NOTHING_ uint64_t cactus_trace_flow_id(void)
{
    return 1;
}

CACTUS_TRACE_NOTHING_ void cactus_trace_snapshot(const char *reason)
{
    (void)reason;
}

CACTUS_TRACE_NOTHING_ bool cactus_trace_is_on(void)
{
    return false;
}

CACTUS_TRACE_NOTHING_ const struct cactus_trace_label *
cactus_trace_label_get(const char *name, const char *category, const char *file,
                       const char *function, uint32_t line)
{
    (void)name;
    (void)category;
    (void)file;
    (void)function;
    (void)line;
#ifdef __cplusplus
    return nullptr;
#else
    return NULL;
#endif
}

#define cactus_trace_begin(label) CACTUS_TRACE_USE_(label, 0)
#define cactus_trace_begin_dynamic(label, text) CACTUS_TRACE_USE_(label, text)
#define cactus_trace_begin_budget(label, ns) CACTUS_TRACE_USE_(label, ns)
#define cactus_trace_begin_deadline(label, release_ns, budget_ns)                                  \
    CACTUS_TRACE_USE_(label, ((void)(release_ns), budget_ns))
#define cactus_trace_span_at(label, begin_ns, end_ns)                                              \
    CACTUS_TRACE_USE_(label, ((void)(begin_ns), end_ns))
#define cactus_trace_next(label) CACTUS_TRACE_USE_(label, 0)
#define cactus_trace_end() CACTUS_TRACE_USE_(0, 0)
#define cactus_trace_arg_int(label, value) CACTUS_TRACE_USE_(label, value)
#define cactus_trace_arg_uint(label, value) CACTUS_TRACE_USE_(label, value)
#define cactus_trace_arg_double(label, value) CACTUS_TRACE_USE_(label, value)
#define cactus_trace_arg_string(label, value) CACTUS_TRACE_USE_(label, value)
#define cactus_trace_counter_int(label, value) CACTUS_TRACE_USE_(label, value)
#define cactus_trace_counter_uint(label, value) CACTUS_TRACE_USE_(label, value)
#define cactus_trace_counter_double(label, value) CACTUS_TRACE_USE_(label, value)
#define cactus_trace_instant(label) CACTUS_TRACE_USE_(label, 0)
#define cactus_trace_instant_dynamic(label, text) CACTUS_TRACE_USE_(label, text)
#define cactus_trace_frame(label) CACTUS_TRACE_USE_(label, 0)
#define cactus_trace_flow_begin(label, id) CACTUS_TRACE_USE_(label, id)
#define cactus_trace_flow_step(label, id) CACTUS_TRACE_USE_(label, id)
#define cactus_trace_flow_end(label, id) CACTUS_TRACE_USE_(label, id)
#define cactus_trace_async_begin(label, id) CACTUS_TRACE_USE_(label, id)
#define cactus_trace_async_end(label, id) CACTUS_TRACE_USE_(label, id)
#define cactus_trace_fiber_enter(label, id) CACTUS_TRACE_USE_(label, id)
#define cactus_trace_fiber_leave() CACTUS_TRACE_USE_(0, 0)
#define cactus_trace_log(label, level, text) CACTUS_TRACE_USE_(label, ((void)(level), text))

#endif
