/*
 * Makes the record call that an entry of the call log describes. It calls the inline functions that
 * the macros expand to, since the site is chosen at run time and a scope here outlives its C block.
 */
#include <cactus_trace/cactus_trace.h>
#include <inttypes.h>
#include <stdio.h>

#include "proof/stress/stress.h"

#define SITE(name, category)                                                                       \
    {                                                                                              \
        name, category, __FILE__, "", 0                                                            \
    }

/* The odd ones are in the category that WITH_MUTING switches off. */
static const struct cactus_trace_site_ sites[] = {
    SITE("a", "quiet"),
    SITE("b", "noisy"),
    SITE("c", "quiet"),
    SITE("d", "noisy"),
};
static struct cactus_trace_unit_ units[] = {{.category = "quiet"}, {.category = "noisy"}};
static const struct cactus_trace_label *labels[CT_COUNT(sites)];

#define MARKER(call) ((struct cactus_trace_marker_){&units[(call)->site % 2], &sites[(call)->site]})

void prepare_sites(void)
{
    /* As in a large program, a toggle takes a while to get from one gate to the other. */
    static struct cactus_trace_unit_ others[500];

    cactus_trace_attach_(&units[0], CACTUS_TRACE_ABI_);
    for (size_t i = 0; i < CT_COUNT(others); i++)
        cactus_trace_attach_(&others[i], CACTUS_TRACE_ABI_);
    cactus_trace_attach_(&units[1], CACTUS_TRACE_ABI_);
    for (size_t i = 0; i < CT_COUNT(sites); i++)
        labels[i] = cactus_trace_label_get(sites[i].name, sites[i].category, NULL, NULL, 0);
}

const char *site_name(unsigned site)
{
    return sites[site].name;
}

static void begin_span(struct call *call, const char *text)
{
    const struct cactus_trace_label *label = labels[call->site];

    if (call->operation == SCOPE && call->variant == 0)
        call->scope_id =
            cactus_trace_begin_(MARKER(call), CACTUS_TRACE_IS_SCOPE_DYNAMIC_, (uintptr_t)text);
    else if (call->operation == SCOPE && call->variant == 1)
        call->scope_id =
            cactus_trace_begin_(MARKER(call), CACTUS_TRACE_IS_SCOPE_BUDGET_, call->value);
    else if (call->operation == SCOPE)
        call->scope_id = cactus_trace_begin_(MARKER(call), CACTUS_TRACE_IS_SCOPE_, 0);
    else if (call->variant == 0)
        cactus_trace_begin_dynamic(label, text);
    else if (call->variant == 1)
        cactus_trace_begin_budget(label, call->value);
    else
        cactus_trace_begin(label);
}

/*
 * In a program, a NEXT is never further out on the stack than the end of its scope. Here the two
 * come through different callers, so this makes sure of it.
 */
static CT_NOINLINE void next_phase(const struct call *call)
{
    void *padding = __builtin_alloca(8 * CT_KIB);

    cactus_trace_begin_(MARKER(call), CACTUS_TRACE_IS_NEXT_, 0);
    __asm__ volatile("" : : "r"(padding));
}

static void record_value(const struct call *call, const char *text)
{
    unsigned kind = call->operation == ARG ? CACTUS_TRACE_IS_ARG_ : CACTUS_TRACE_IS_COUNTER_;

    if (call->operation == ARG && call->variant == 0)
        cactus_trace_arg_string(labels[call->site], text);
    else if (call->variant == 1)
        cactus_trace_real_(MARKER(call), kind, (double)call->value);
    else if (call->variant == 2)
        cactus_trace_unsigned_(MARKER(call), kind, call->value);
    else
        cactus_trace_signed_(MARKER(call), kind, (int64_t)call->value);
}

static void record_log(const struct call *call, const char *text)
{
    if (call->variant == 0)
        CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%s", text);
    else if (call->variant == 1)
        cactus_trace_log(NULL, CACTUS_TRACE_WARN, text);
    else if (call->variant == 2)
        CACTUS_TRACE_LOG(CACTUS_TRACE_DEBUG, "%" PRIu64 " %d%d%d%d%d%d%d%d%d%d%d%d%d%d%d",
                         call->value, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2, 3, 4, 5);
    else
        CACTUS_TRACE_LOG(CACTUS_TRACE_ERROR, "%" PRIu64, call->value);
}

/*
 * The value in decimal, padded with spaces to a length that depends on it. Not by snprintf(), which
 * would take too many steps when signals.c runs a call one instruction at a time.
 */
static const char *text_of(uint64_t value, char text[320])
{
    size_t length = 20 + (value % 8 ? value % 11 : value % 300);

    __builtin_memset(text, ' ', length);
    text[length] = '\0';
    for (char *digit = text + 20; value; value /= 10)
        *--digit = (char)('0' + value % 10);
    return text;
}

void make_call(struct call *call)
{
    static const uint8_t kinds[OPERATION_COUNT] = {
        [INSTANT] = CACTUS_TRACE_IS_INSTANT_,       [FRAME] = CACTUS_TRACE_IS_FRAME_,
        [FLOW_BEGIN] = CACTUS_TRACE_IS_FLOW_BEGIN_, [FLOW_STEP] = CACTUS_TRACE_IS_FLOW_STEP_,
        [FLOW_END] = CACTUS_TRACE_IS_FLOW_END_,     [RANGE_BEGIN] = CACTUS_TRACE_IS_ASYNC_BEGIN_,
        [RANGE_END] = CACTUS_TRACE_IS_ASYNC_END_,
    };
    char buffer[320];
    bool has_text = call->variant == 0 || call->operation == LOG || call->operation == SNAPSHOT;
    const char *text = has_text ? text_of(call->value, buffer) : NULL;

    if (kinds[call->operation])
        cactus_trace_record_(MARKER(call), kinds[call->operation], call->value);
    else if (call->operation == SCOPE || call->operation == BEGIN)
        begin_span(call, text);
    else if (call->operation == NEXT)
        next_phase(call);
    else if (call->operation == END && call->parent->by_scope)
        cactus_trace_end_scope_(call->parent->scope_id);
    else if (call->operation == END)
        cactus_trace_end();
    else if (call->operation == ARG || call->operation == COUNTER)
        record_value(call, text);
    else if (call->operation == LOG)
        record_log(call, text);
    else if (call->operation == SNAPSHOT)
        cactus_trace_snapshot(text);
    else if (call->operation == FIBER_ENTER)
        CACTUS_TRACE_FIBER_ENTER(FIBER_NAME, call->value);
    else
        CACTUS_TRACE_FIBER_LEAVE();
}
