#include "record/record_types.h"

#define TICK CT_RECORD_TICK
#define FENCED CT_RECORD_FENCED
#define VALUE CT_RECORD_VALUE
#define TEXT CT_RECORD_TEXT
#define MERGED CT_RECORD_MERGED
#define PHASE CT_RECORD_PHASE

#define IS(name) CACTUS_TRACE_IS_##name##_
#define OF(name, type) (IS(name) + CACTUS_TRACE_##type##_)

/* clang-format off */
const struct ct_record_type ct_record_types[CACTUS_TRACE_KINDS_] = {
    [IS(END)]               = {"end", CT_END, .ended_by = CT_BY_HAND},
    [IS(SCOPE_END)]         = {"scope end", CT_END, .ended_by = CT_BY_SCOPE},
    [IS(SCOPE)]             = {"scope", CT_BEGIN, TICK, .ended_by = CT_BY_SCOPE},
    [IS(BEGIN)]             = {"begin", CT_BEGIN, TICK, .ended_by = CT_BY_HAND},
    [IS(SCOPE_BUDGET)]      = {"budget scope", CT_BEGIN, TICK | VALUE, CT_BY_SCOPE, CT_BUDGET},
    [IS(BEGIN_BUDGET)]      = {"budget begin", CT_BEGIN, TICK | VALUE, CT_BY_HAND, CT_BUDGET},
    [IS(SCOPE_DYNAMIC)]     = {"dynamic scope", CT_BEGIN, TICK | TEXT, CT_BY_SCOPE, CT_TEXT},
    [IS(BEGIN_DYNAMIC)]     = {"dynamic begin", CT_BEGIN, TICK | TEXT, CT_BY_HAND, CT_TEXT},
    [IS(NEXT)]              = {"next", CT_BEGIN, .traits = TICK | PHASE},
    [CT_IS_MUTED_NEXT]      = {"muted next", CT_BEGIN, .traits = TICK | PHASE},
    [CT_IS_LOST_NEXT]       = {"lost next", CT_BEGIN, .traits = TICK | PHASE},

    [OF(ARG, SIGNED)]       = {"signed arg", CT_ARG, .traits = VALUE},
    [OF(ARG, UNSIGNED)]     = {"unsigned arg", CT_ARG, VALUE, .flags = CT_UNSIGNED},
    [OF(ARG, REAL)]         = {"real arg", CT_ARG, VALUE, .flags = CT_REAL},
    [OF(ARG, TEXT)]         = {"text arg", CT_ARG, TEXT, .flags = CT_TEXT},
    [OF(COUNTER, SIGNED)]   = {"signed counter", CT_COUNTER, .traits = TICK | VALUE},
    [OF(COUNTER, UNSIGNED)] = {"unsigned counter", CT_COUNTER, TICK | VALUE, .flags = CT_UNSIGNED},
    [OF(COUNTER, REAL)]     = {"real counter", CT_COUNTER, TICK | VALUE, .flags = CT_REAL},
    [IS(INSTANT)]           = {"instant", CT_INSTANT, .traits = TICK},
    [IS(FRAME)]             = {"frame", CT_FRAME, .traits = TICK},
    [IS(LOG)]               = {"log", CT_LOG, .traits = TICK},
    [IS(SNAPSHOT)]          = {"snapshot", CT_SNAPSHOT, .traits = TICK | TEXT},

    [IS(FLOW_BEGIN)]        = {"flow begin", CT_FLOW_BEGIN, .traits = MERGED | TICK | VALUE},
    [IS(FLOW_STEP)]         = {"flow step", CT_FLOW_STEP, .traits = MERGED | TICK | FENCED | VALUE},
    [IS(FLOW_END)]          = {"flow end", CT_FLOW_END, .traits = MERGED | TICK | FENCED | VALUE},
    [IS(ASYNC_BEGIN)]       = {"async begin", CT_NO_KIND, .traits = MERGED | TICK | VALUE},
    [IS(ASYNC_END)]         = {"async end", CT_NO_KIND, .traits = MERGED | TICK | FENCED | VALUE},
    [CT_IS_MUTED_ASYNC_END] = {"muted async end", CT_NO_KIND,
                               .traits = MERGED | TICK | FENCED | VALUE},
    [CT_IS_FIBER_ENTER]     = {"fiber enter", CT_NO_KIND, .traits = MERGED | TICK | FENCED | VALUE},
    [CT_IS_FIBER_LEAVE]     = {"fiber leave", CT_NO_KIND, .traits = MERGED | TICK},

    [IS(CALLER)]            = {"caller", .kind = CT_NO_KIND},
    [CT_IS_GAP]             = {"gap", .kind = CT_NO_KIND},
    [CT_IS_WRAP]            = {"wrap", .kind = CT_NO_KIND},
    [CT_IS_EXTENDED]        = {"extended", .kind = CT_NO_KIND},
};
/* clang-format on */
