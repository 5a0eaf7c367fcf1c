/*
 * The input of ../disassembly.c: a function for each marker, which has it between calls of start()
 * and stop(). This is compiled as C and as C++, and disassembled, but never run. A FAULT_ macro
 * adds one fault.
 */
#ifdef FAULT_IN_ROUTINE
#include <cactus_trace/abi.h>
static uint64_t ticks;
#define cactus_trace_tick_() __atomic_fetch_add(&ticks, 1, __ATOMIC_SEQ_CST)
#endif

#ifdef __cplusplus
#define TRACY_ENABLE
#define TRACY_MANUAL_LIFETIME
#include <cactus_trace/cactus_trace.hpp>
#include <cactus_trace/tracy_compat/tracy/Tracy.hpp>
extern "C" {
#else
#include <cactus_trace/cactus_trace.h>
#endif

uint64_t start(void);
void stop(void);

#if defined(FAULT_CALL)
void helper(void);
#define FAULT() helper()
#elif defined(FAULT_LOCK)
static int shared;
#define FAULT() __atomic_fetch_add(&shared, 1, __ATOMIC_SEQ_CST)
#elif defined(FAULT_LOOP)
static volatile int waiting;
#define FAULT() while (waiting)
#elif defined(FAULT_WORK)
#define FAULT() __asm__ volatile(".rept 14\nnop\n.endr")
#elif defined(FAULT_STORE)
#define FAULT() (*(volatile char *)value = 0)
#elif defined(FAULT_BYTES)
#define FAULT() __asm__ volatile(".rept 9\nnop\n.endr")
#else
#define FAULT()
#endif

/*
 * The function's name tells the test what to expect. `markers` is 2 for a scope, which has a begin
 * and an end. `reads` is how often the common path reads the CPU's counter, or x if that path calls
 * the library. The last asm keeps stop() from becoming a tail call.
 */
#define MARKER(name, markers, reads, ...)                                                          \
    void marker_##markers##_##reads##_##name(void);                                                \
    void marker_##markers##_##reads##_##name(void)                                                 \
    {                                                                                              \
        __attribute__((unused)) uint64_t value = start();                                          \
        {                                                                                          \
            FAULT();                                                                               \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        stop();                                                                                    \
        __asm__ volatile("");                                                                      \
    }

MARKER(scope, 2, 2, CACTUS_TRACE_SCOPE("name"))
MARKER(function, 2, 2, CACTUS_TRACE_FUNCTION())
MARKER(budget, 2, 2, CACTUS_TRACE_SCOPE_BUDGET("name", value))
MARKER(deadline, 2, 2, CACTUS_TRACE_SCOPE_DEADLINE("name", value, 1000))
MARKER(begin, 1, 1, CACTUS_TRACE_BEGIN("name"))
MARKER(next, 1, 1, CACTUS_TRACE_NEXT("name"))
MARKER(end, 1, 1, CACTUS_TRACE_END())
MARKER(arg, 1, 0, CACTUS_TRACE_ARG("name", value))
MARKER(counter, 1, 1, CACTUS_TRACE_COUNTER("name", value))
MARKER(real_counter, 1, 1, CACTUS_TRACE_COUNTER("name", 0.5))
MARKER(instant, 1, 1, CACTUS_TRACE_INSTANT("name"))
MARKER(frame, 1, 1, CACTUS_TRACE_FRAME("name"))
MARKER(flow_begin, 1, 1, CACTUS_TRACE_FLOW_BEGIN("name", value))
MARKER(flow_step, 1, 1, CACTUS_TRACE_FLOW_STEP("name", value))
MARKER(flow_end, 1, 1, CACTUS_TRACE_FLOW_END("name", value))
MARKER(async_begin, 1, 1, CACTUS_TRACE_ASYNC_BEGIN("name", value))
MARKER(async_end, 1, 1, CACTUS_TRACE_ASYNC_END("name", value))
MARKER(log, 1, 1, CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%d %f %d", (int)value, 0.5, 3))

/* It has loops, which copy the string. Its path with no call shows that no format is parsed. */
MARKER(text_log, 1, 1, CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%s %.1f%% %s", "a", 0.5, (char *)value))

/* Not a marker: it does the same whether tracing is on or off. */
MARKER(flow_id, 0, 0, __asm__ volatile("" : : "r"(cactus_trace_flow_id())))

/* With tracing on, these call the library. */
MARKER(dynamic, 2, x, CACTUS_TRACE_SCOPE_DYNAMIC("name"))
MARKER(dynamic_instant, 1, x, CACTUS_TRACE_INSTANT_DYNAMIC("name"))
MARKER(text_arg, 1, x, CACTUS_TRACE_ARG("name", "text"))
MARKER(parsed_log, 1, x, CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%.2s", "text"))
MARKER(span_at, 1, x, CACTUS_TRACE_SPAN_AT("name", value, value))
MARKER(fiber_enter, 1, x, CACTUS_TRACE_FIBER_ENTER("name", value))
MARKER(fiber_leave, 1, x, CACTUS_TRACE_FIBER_LEAVE())
MARKER(snapshot, 1, x, cactus_trace_snapshot("reason"))

#ifdef __cplusplus
MARKER(chrono, 2, 2, CACTUS_TRACE_SCOPE_BUDGET("name", std::chrono::milliseconds(1)))
MARKER(scope_in, 2, 2, CACTUS_TRACE_SCOPE_IN("category", "name"))
MARKER(view_name, 2, 2, CACTUS_TRACE_SCOPE(std::string_view("name")))
MARKER(zone, 2, 2, ZoneScoped)
MARKER(plot, 1, 1, TracyPlot("name", 0.5))
MARKER(frame_mark, 1, 1, FrameMark)
MARKER(view, 2, x, CACTUS_TRACE_SCOPE_DYNAMIC(std::string_view("name", value)))
MARKER(span, 2, x, cactus_trace::Span span(CACTUS_TRACE_SITE("name")))
}
#endif
