/*
 * cactus_trace: a tracer that stays switched on inside a real-time loop.
 *
 *     cactus_trace_init(NULL);
 *     cactus_trace_thread_register("control", 0);
 *     for (;;) {
 *         CACTUS_TRACE_SCOPE("tick");
 *         CACTUS_TRACE_COUNTER("error", error);
 *     }
 *
 * Two macros may be defined before this header:
 *   CACTUS_TRACE_CATEGORY  the category of this file's events, such as "control"
 *   CACTUS_TRACE_DISABLE   compiles everything here to nothing; no library is needed
 *
 * cactus_trace.hpp adds the types of C++. Names that end in an underscore are private.
 */
#ifndef CACTUS_TRACE_H
#define CACTUS_TRACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CACTUS_TRACE_VERSION_MAJOR 0
#define CACTUS_TRACE_VERSION_MINOR 1
#define CACTUS_TRACE_VERSION_PATCH 0

/* The most bytes kept of a run-time name, a string argument, or each string in a log message. */
#define CACTUS_TRACE_TEXT_MAX 512

enum cactus_trace_level {
    CACTUS_TRACE_DEBUG,
    CACTUS_TRACE_INFO,
    CACTUS_TRACE_WARN,
    CACTUS_TRACE_ERROR
};

/*
 * Each field takes the same text as the environment variable of its name (`ring` and
 * CACTUS_TRACE_RING), which wins over it. NULL or empty means the default. Start from
 * CACTUS_TRACE_OPTIONS_INIT, which sets the size.
 */
struct cactus_trace_options {
    size_t size;
    const char *output;            /* "trace.json, tracy, lttng" */
    const char *start;             /* "on" or "off" */
    const char *signal;            /* the toggle: "USR2", "12" or "none" */
    const char *ring;              /* the default ring size: "4M" */
    const char *pool;              /* how many rings wait for threads that never register */
    const char *buffer;            /* each output's queue: "4M" */
    const char *clock;             /* "auto", "counter" or "monotonic" */
    const char *categories;        /* "control,io" or "-noisy" */
    const char *print;             /* also print log messages from this level up: "warn" */
    const char *rotate;            /* start a new file at this size */
    const char *keep;              /* keep this many files */
    const char *flight;            /* keep this much of the past, and write on a trigger: "10s" */
    const char *flight_after;      /* how long to go on after a trigger */
    const char *flight_hold_off;   /* how long after a file to ignore overruns */
    const char *flight_fatal;      /* "on": a fatal signal is a trigger */
    const char *sched;             /* "on": record when registered threads are off the CPU */
    const char *control;           /* the directory of the control socket, or "off" */
    const char *tracy_wait;        /* how long init waits for a Tracy viewer: "5s" */
    const char *tracy_announce;    /* "on", or a Tracy release: appear in its list of clients */
    const char *black_box;         /* "on" or a directory: keep the last events through a crash */
    const char *keep_across_runs;  /* "on": `keep` counts the files of earlier runs too */
    const char *watch;             /* the evidence to gather: "sched,locks" or "all" */
    const char *trust_environment; /* "on": use the variables even with file capabilities */
};

#ifdef __cplusplus
#define CACTUS_TRACE_OPTIONS_INIT                                                                  \
    {                                                                                              \
        sizeof(struct cactus_trace_options), {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {},   \
            {}, {}, {}, {}, {}, {}, {}, {}, {},                                                    \
        {                                                                                          \
        }                                                                                          \
    }
#else
#define CACTUS_TRACE_OPTIONS_INIT                                                                  \
    {                                                                                              \
        .size = sizeof(struct cactus_trace_options)                                                \
    }
#endif

#ifdef CACTUS_TRACE_DISABLE
#include "disabled.h"
#else
#include "macros.h"

#ifdef __cplusplus
extern "C" {
#endif

/*
 * SET-UP. These may block, so keep them out of the loop. Any thread may call them at any time, but
 * not a signal handler. Those that return int give 0 or a negative errno. Strings are copied.
 */

/*
 * Allocates, opens the outputs and starts the drain. `options` may be NULL. Before this, and if it
 * fails, recording does nothing. -EINVAL is a bad setting, and -EALREADY a second init. It also
 * succeeds if CACTUS_TRACE_AUTO has started the library already.
 */
CACTUS_TRACE_API_ int cactus_trace_init(const struct cactus_trace_options *options);

/* Drains, completes the outputs and stops. Runs at exit too. Other threads may still record. */
CACTUS_TRACE_API_ void cactus_trace_shutdown(void);

/*
 * Gives the calling thread a name and a ring with every page already touched, and blocks the toggle
 * signal in it. The ring is the thread's until it exits, across shutdown and init. NULL keeps the
 * system's name; 0 bytes is the default size. Call it again to change either.
 *
 * The signal stays blocked until this very thread calls cactus_trace_shutdown. Threads that it
 * starts inherit that, and so do children of posix_spawn, system and popen.
 */
CACTUS_TRACE_API_ int cactus_trace_thread_register(const char *name, size_t ring_bytes);

/* Waits until all that was recorded so far has reached the outputs, and reports a broken one. */
CACTUS_TRACE_API_ int cactus_trace_flush(void);

/* Switch tracing on and off, as the toggle signal does. When stop returns, files are complete. */
CACTUS_TRACE_API_ int cactus_trace_start(void);
CACTUS_TRACE_API_ int cactus_trace_stop(void);

/*
 * Changes which categories record, until shutdown. NULL or empty means all. A list that is set
 * before init holds, unless the `categories` option or its variable gives another.
 */
CACTUS_TRACE_API_ int cactus_trace_set_categories(const char *categories);

/* Why the calling thread's last set-up call failed, or "". Valid until its next one. */
CACTUS_TRACE_API_ const char *cactus_trace_error(void);

/*
 * Takes the library's own messages, which otherwise go to stderr; NULL restores that. The handler
 * may run on several threads at once. It must return soon, and make no set-up call.
 */
CACTUS_TRACE_API_ void cactus_trace_set_message_handler(void (*handler)(const char *message,
                                                                        void *context),
                                                        void *context);

/* The library's version, such as "0.1.0". */
CACTUS_TRACE_API_ const char *cactus_trace_version(void);

/*
 * RECORDING. All of it is real-time safe, on any thread and in signal handlers. `name` is a string
 * literal, or in C++ any constexpr string, and `id` any uint64_t. Arguments are evaluated once,
 * whether tracing is on or off.
 */

/* A span to the end of the block. If longjmp or co_await keeps it from nesting, it is marked cut.
 */
#define CACTUS_TRACE_SCOPE(name) CACTUS_TRACE_SCOPE_(CACTUS_TRACE_NAMED_(name))

/* The same, named after its function: "update" in C, and "robot::Pid::update" in C++. */
#define CACTUS_TRACE_FUNCTION()                                                                    \
    CACTUS_TRACE_SCOPE_(CACTUS_TRACE_MARKER_(CACTUS_TRACE_FUNCTION_NAME_))

/* The same, named at run time. The text is copied. */
#define CACTUS_TRACE_SCOPE_DYNAMIC(text)                                                           \
    CACTUS_TRACE_TO_BLOCK_END_(cactus_trace_begin_dynamic_(CACTUS_TRACE_MARKER_(__func__), text))

/*
 * The same with a deadline, in ns of any arithmetic type. Running over is marked, and triggers the
 * flight recorder. A budget that is already spent (0, negative, NaN, or a uint64_t subtraction that
 * wrapped) is shown as 0 and missed. The unsigned value UINT64_MAX means no deadline.
 */
#define CACTUS_TRACE_SCOPE_BUDGET(name, ns) CACTUS_TRACE_SCOPE_BUDGET_(name, ns)

/*
 * A span that was due to start at `release_ns` of CLOCK_MONOTONIC, and must end within `budget_ns`
 * of that. So a late start counts. Once such spans have a steady period, one that never starts is
 * missed too; a last one with the budget UINT64_MAX says that the loop is over.
 */
#define CACTUS_TRACE_SCOPE_DEADLINE(name, release_ns, budget_ns)                                   \
    CACTUS_TRACE_SCOPE_DEADLINE_(name, release_ns, budget_ns)

/* A finished span with the caller's own times, in ns of CLOCK_MONOTONIC. It need not nest. */
#define CACTUS_TRACE_SPAN_AT(name, begin_ns, end_ns)                                               \
    CACTUS_TRACE_AT_RUN_TIME_(cactus_trace_span_at_(                                               \
        CACTUS_TRACE_NAMED_(name), CACTUS_TRACE_TIME_(begin_ns), CACTUS_TRACE_TIME_(end_ns)))

/* A span with an explicit end. NEXT ends the innermost and begins another, on one clock read. */
#define CACTUS_TRACE_BEGIN(name) CACTUS_TRACE_BEGIN_(CACTUS_TRACE_IS_BEGIN_, name)
#define CACTUS_TRACE_NEXT(name) CACTUS_TRACE_BEGIN_(CACTUS_TRACE_IS_NEXT_, name)
#define CACTUS_TRACE_END() CACTUS_TRACE_AT_RUN_TIME_(cactus_trace_end_())

/* An integer, floating or string value on the innermost span. */
#define CACTUS_TRACE_ARG(name, value) CACTUS_TRACE_VALUE_(CACTUS_TRACE_IS_ARG_, name, value)

/* An integer, which is kept exact, or a floating value. */
#define CACTUS_TRACE_COUNTER(name, value) CACTUS_TRACE_COUNTER_(name, value)

/* INSTANT marks a point in time, and FRAME the start of a loop's next period. */
#define CACTUS_TRACE_INSTANT(name) CACTUS_TRACE_MARK_(CACTUS_TRACE_IS_INSTANT_, name)
#define CACTUS_TRACE_FRAME(name) CACTUS_TRACE_MARK_(CACTUS_TRACE_IS_FRAME_, name)

/* An instant that is named at run time. The text is copied. */
#define CACTUS_TRACE_INSTANT_DYNAMIC(text)                                                         \
    CACTUS_TRACE_AT_RUN_TIME_(cactus_trace_instant_dynamic_(CACTUS_TRACE_MARKER_(__func__), text))

/* A fresh id: never 0, and distinct across the threads and processes of a host. */
CACTUS_TRACE_API_ uint64_t cactus_trace_flow_id(void);
#define cactus_trace_flow_id() cactus_trace_next_flow_id_()

/*
 * One task's path across threads or processes, matched by id alone. Record the begin before handing
 * the task over. An id is unique while in flight, and may be used again after its end.
 */
#define CACTUS_TRACE_FLOW_BEGIN(name, id) CACTUS_TRACE_ID_(CACTUS_TRACE_IS_FLOW_BEGIN_, name, id)
#define CACTUS_TRACE_FLOW_STEP(name, id) CACTUS_TRACE_ID_(CACTUS_TRACE_IS_FLOW_STEP_, name, id)
#define CACTUS_TRACE_FLOW_END(name, id) CACTUS_TRACE_ID_(CACTUS_TRACE_IS_FLOW_END_, name, id)

/* A range that may overlap others and end on another thread. */
#define CACTUS_TRACE_ASYNC_BEGIN(name, id) CACTUS_TRACE_ID_(CACTUS_TRACE_IS_ASYNC_BEGIN_, name, id)
#define CACTUS_TRACE_ASYNC_END(name, id) CACTUS_TRACE_ID_(CACTUS_TRACE_IS_ASYNC_END_, name, id)

/* Spans between these belong to the fiber, whichever thread runs it. Entering leaves the last. */
#define CACTUS_TRACE_FIBER_ENTER(name, id)                                                         \
    CACTUS_TRACE_AT_RUN_TIME_(cactus_trace_fiber_(CACTUS_TRACE_NAMED_(name).site, id))
#define CACTUS_TRACE_FIBER_LEAVE()                                                                 \
    CACTUS_TRACE_AT_RUN_TIME_(cactus_trace_fiber_(CACTUS_TRACE_NULL_, 0))

/* (level, format, ...) with a literal format and up to 16 arguments. The drain formats it. */
#define CACTUS_TRACE_LOG(level, ...) CACTUS_TRACE_LOG_(level, __VA_ARGS__)

/* Marks this point in time, and asks the flight recorder for a file. The reason is copied. */
CACTUS_TRACE_API_ void cactus_trace_snapshot(const char *reason);
#define cactus_trace_snapshot(reason) cactus_trace_snapshot_(reason)

/* Whether this file's events are being recorded: to skip work done only for the trace. */
CACTUS_TRACE_API_ bool cactus_trace_is_on(void);
#define cactus_trace_is_on() cactus_trace_is_on_(CACTUS_TRACE_UNIT_())

/*
 * PLAIN FUNCTIONS, for other languages and for names that are known only at start-up. A label
 * stands for the name and source location that a macro would supply.
 */
struct cactus_trace_label;

/*
 * A set-up call. All but `name` may be NULL or 0. Equal arguments give the same label, which is
 * never freed. NULL if memory is short.
 */
CACTUS_TRACE_API_ const struct cactus_trace_label *
cactus_trace_label_get(const char *name, const char *category, const char *file,
                       const char *function, uint32_t line);

/* Real-time safe, and equal to the macros of the same names. A NULL label records "(unnamed)". */
CACTUS_TRACE_API_ void cactus_trace_begin(const struct cactus_trace_label *label);
CACTUS_TRACE_API_ void cactus_trace_begin_dynamic(const struct cactus_trace_label *label,
                                                  const char *text);
CACTUS_TRACE_API_ void cactus_trace_begin_budget(const struct cactus_trace_label *label,
                                                 uint64_t ns);
#define cactus_trace_begin_budget(label, ns)                                                       \
    cactus_trace_begin_budget(label, CACTUS_TRACE_BUDGET_(ns))
CACTUS_TRACE_API_ void cactus_trace_begin_deadline(const struct cactus_trace_label *label,
                                                   uint64_t release_ns, uint64_t budget_ns);
#define cactus_trace_begin_deadline(label, release_ns, budget_ns)                                  \
    cactus_trace_begin_deadline(label, CACTUS_TRACE_TIME_(release_ns),                             \
                                CACTUS_TRACE_BUDGET_(budget_ns))
CACTUS_TRACE_API_ void cactus_trace_span_at(const struct cactus_trace_label *label,
                                            uint64_t begin_ns, uint64_t end_ns);
CACTUS_TRACE_API_ void cactus_trace_next(const struct cactus_trace_label *label);
CACTUS_TRACE_API_ void cactus_trace_end(void);
CACTUS_TRACE_API_ void cactus_trace_arg_int(const struct cactus_trace_label *label, int64_t value);
CACTUS_TRACE_API_ void cactus_trace_arg_uint(const struct cactus_trace_label *label,
                                             uint64_t value);
CACTUS_TRACE_API_ void cactus_trace_arg_double(const struct cactus_trace_label *label,
                                               double value);
CACTUS_TRACE_API_ void cactus_trace_arg_string(const struct cactus_trace_label *label,
                                               const char *value);
CACTUS_TRACE_API_ void cactus_trace_counter_int(const struct cactus_trace_label *label,
                                                int64_t value);
CACTUS_TRACE_API_ void cactus_trace_counter_uint(const struct cactus_trace_label *label,
                                                 uint64_t value);
CACTUS_TRACE_API_ void cactus_trace_counter_double(const struct cactus_trace_label *label,
                                                   double value);
CACTUS_TRACE_API_ void cactus_trace_instant(const struct cactus_trace_label *label);
CACTUS_TRACE_API_ void cactus_trace_instant_dynamic(const struct cactus_trace_label *label,
                                                    const char *text);
CACTUS_TRACE_API_ void cactus_trace_frame(const struct cactus_trace_label *label);
CACTUS_TRACE_API_ void cactus_trace_flow_begin(const struct cactus_trace_label *label, uint64_t id);
CACTUS_TRACE_API_ void cactus_trace_flow_step(const struct cactus_trace_label *label, uint64_t id);
CACTUS_TRACE_API_ void cactus_trace_flow_end(const struct cactus_trace_label *label, uint64_t id);
CACTUS_TRACE_API_ void cactus_trace_async_begin(const struct cactus_trace_label *label,
                                                uint64_t id);
CACTUS_TRACE_API_ void cactus_trace_async_end(const struct cactus_trace_label *label, uint64_t id);
CACTUS_TRACE_API_ void cactus_trace_fiber_enter(const struct cactus_trace_label *label,
                                                uint64_t id);
CACTUS_TRACE_API_ void cactus_trace_fiber_leave(void);
/* The message is the text as it is, not a format. */
CACTUS_TRACE_API_ void cactus_trace_log(const struct cactus_trace_label *label, int level,
                                        const char *text);

#ifdef __cplusplus
}
#endif

#endif /* CACTUS_TRACE_DISABLE */
#endif
