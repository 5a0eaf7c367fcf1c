/* The exported function for each macro. */
#include <cactus_trace/cactus_trace.h>
#include <string.h>

#include "base/text.h"
#include "record/labels.h"
#include "record/ring_text.h"
#include "record/slow_path.h"
#include "stream/site.h"

_Static_assert(CT_RECORD_TEXT_MAX == CACTUS_TRACE_TEXT_MAX, "the stated length is the real one");

static const struct cactus_trace_site_ unnamed = {"(unnamed)", "", "", "", 0};

const struct cactus_trace_label *cactus_trace_label_get(const char *name, const char *category,
                                                        const char *file, const char *function,
                                                        uint32_t line)
{
    /* With the name that the drain gives to no category, so that the two share one site. */
    uint32_t site = ct_site_intern(&(struct ct_site){name ? name : unnamed.name,
                                                     category && *category ? category : "default",
                                                     file, function, .line = line});

    cactus_trace_load_module_(); /* in a static link, the caller may be an earlier constructor */
    return ct_label_of(site);
}

#define AT(label)                                                                                  \
    ((label) ? (struct cactus_trace_marker_){&(label)->unit, &(label)->site}                       \
             : (struct cactus_trace_marker_){&cactus_trace_here_, &unnamed})

void cactus_trace_begin(const struct cactus_trace_label *label)
{
    cactus_trace_begin_(AT(label), CACTUS_TRACE_IS_BEGIN_, 0);
}

void cactus_trace_begin_dynamic(const struct cactus_trace_label *label, const char *text)
{
    cactus_trace_begin_(AT(label), CACTUS_TRACE_IS_BEGIN_DYNAMIC_, cactus_trace_address_(text));
}

void(cactus_trace_begin_budget)(const struct cactus_trace_label *label, uint64_t ns)
{
    cactus_trace_begin_(AT(label), CACTUS_TRACE_IS_BEGIN_BUDGET_, ns);
}

void(cactus_trace_begin_deadline)(const struct cactus_trace_label *label, uint64_t release_ns,
                                  uint64_t budget_ns)
{
    cactus_trace_begin_deadline_(AT(label), CACTUS_TRACE_IS_BEGIN_BUDGET_, release_ns, budget_ns);
}

void cactus_trace_span_at(const struct cactus_trace_label *label, uint64_t begin_ns,
                          uint64_t end_ns)
{
    cactus_trace_span_at_(AT(label), begin_ns, end_ns);
}

void cactus_trace_next(const struct cactus_trace_label *label)
{
    cactus_trace_begin_(AT(label), CACTUS_TRACE_IS_NEXT_, 0);
}

void cactus_trace_arg_int(const struct cactus_trace_label *label, int64_t value)
{
    cactus_trace_signed_(AT(label), CACTUS_TRACE_IS_ARG_, value);
}

void cactus_trace_arg_uint(const struct cactus_trace_label *label, uint64_t value)
{
    cactus_trace_unsigned_(AT(label), CACTUS_TRACE_IS_ARG_, value);
}

void cactus_trace_arg_double(const struct cactus_trace_label *label, double value)
{
    cactus_trace_real_(AT(label), CACTUS_TRACE_IS_ARG_, value);
}

void cactus_trace_arg_string(const struct cactus_trace_label *label, const char *value)
{
    cactus_trace_string_(AT(label), CACTUS_TRACE_IS_ARG_, value);
}

void cactus_trace_counter_int(const struct cactus_trace_label *label, int64_t value)
{
    cactus_trace_signed_(AT(label), CACTUS_TRACE_IS_COUNTER_, value);
}

void cactus_trace_counter_uint(const struct cactus_trace_label *label, uint64_t value)
{
    cactus_trace_unsigned_(AT(label), CACTUS_TRACE_IS_COUNTER_, value);
}

void cactus_trace_counter_double(const struct cactus_trace_label *label, double value)
{
    cactus_trace_real_(AT(label), CACTUS_TRACE_IS_COUNTER_, value);
}

void cactus_trace_instant(const struct cactus_trace_label *label)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_INSTANT_, 0);
}

void cactus_trace_instant_dynamic(const struct cactus_trace_label *label, const char *text)
{
    cactus_trace_instant_dynamic_(AT(label), text);
}

void cactus_trace_frame(const struct cactus_trace_label *label)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_FRAME_, 0);
}

void cactus_trace_flow_begin(const struct cactus_trace_label *label, uint64_t id)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_FLOW_BEGIN_, id);
}

void cactus_trace_flow_step(const struct cactus_trace_label *label, uint64_t id)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_FLOW_STEP_, id);
}

void cactus_trace_flow_end(const struct cactus_trace_label *label, uint64_t id)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_FLOW_END_, id);
}

void cactus_trace_async_begin(const struct cactus_trace_label *label, uint64_t id)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_ASYNC_BEGIN_, id);
}

void cactus_trace_async_end(const struct cactus_trace_label *label, uint64_t id)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_ASYNC_END_, id);
}

void cactus_trace_fiber_enter(const struct cactus_trace_label *label, uint64_t id)
{
    cactus_trace_fiber_(AT(label).site, id);
}

void cactus_trace_fiber_leave(void)
{
    CACTUS_TRACE_FIBER_LEAVE();
}

void cactus_trace_end(void)
{
    CACTUS_TRACE_END();
}

void cactus_trace_log(const struct cactus_trace_label *label, int level, const char *text)
{
    if (cactus_trace_log_gate_(AT(label).unit, level))
        ct_record_plain_log(AT(label).site, level, text);
}

uint64_t(cactus_trace_flow_id)(void)
{
    return cactus_trace_flow_id();
}

void(cactus_trace_snapshot)(const char *reason)
{
    cactus_trace_snapshot(reason);
}

/* The function does not know its caller's category, so it tells whether tracing is on at all. */
bool(cactus_trace_is_on)(void)
{
    return cactus_trace_is_on_(&cactus_trace_module_.unit);
}
