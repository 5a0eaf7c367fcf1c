/* The part of the cost probe that uses the library: every record call, and the set-up calls. */
#include <cactus_trace/cactus_trace.h>
#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "base/time.h"
#include "proof/cost_probe/cost_probe.h"
#include "record/watch_interface.h"

static const struct cactus_trace_label *label;
static char long_text[2 * CACTUS_TRACE_TEXT_MAX];
static bool dropped, has_wrappers;
static void *volatile block;

static void use_macros(uint64_t now)
{
    uint64_t id = cactus_trace_flow_id();

    CACTUS_TRACE_FUNCTION();
    CACTUS_TRACE_SCOPE("scope");
    CACTUS_TRACE_SCOPE_BUDGET("budget", 1);
    CACTUS_TRACE_SCOPE_DEADLINE("deadline", 1, 1);
    CACTUS_TRACE_SPAN_AT("given", now, now);
    CACTUS_TRACE_SCOPE_DYNAMIC(long_text);
    CACTUS_TRACE_BEGIN("begin");
    CACTUS_TRACE_NEXT("next");
    CACTUS_TRACE_ARG("integer", -1);
    CACTUS_TRACE_ARG("unsigned", id);
    CACTUS_TRACE_ARG("real", 0.5);
    CACTUS_TRACE_ARG("text", long_text + id % sizeof long_text);
    CACTUS_TRACE_END();
    CACTUS_TRACE_COUNTER("integer", cactus_trace_is_on());
    CACTUS_TRACE_COUNTER("real", 0.5F);
    CACTUS_TRACE_INSTANT("instant");
    CACTUS_TRACE_INSTANT_DYNAMIC(long_text);
    CACTUS_TRACE_FRAME("frame");
    CACTUS_TRACE_FLOW_BEGIN("flow", id);
    CACTUS_TRACE_FLOW_STEP("flow", id);
    CACTUS_TRACE_FLOW_END("flow", id);
    CACTUS_TRACE_ASYNC_BEGIN("range", id);
    CACTUS_TRACE_ASYNC_END("range", id);
    CACTUS_TRACE_FIBER_ENTER("fiber", 1);
    CACTUS_TRACE_FIBER_LEAVE();
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%d %f", 1, 2.0);
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%s %d", "short", 1);
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%s %d", long_text, 1);
    CACTUS_TRACE_LOG(CACTUS_TRACE_ERROR, "%s %.*s %ls %Lf %p", "text", 3, long_text, L"wide", 1.0L,
                     (void *)&id);
    cactus_trace_snapshot("macro");
}

static void use_functions(uint64_t now)
{
    uint64_t id = (cactus_trace_flow_id)();

    cactus_trace_begin(label);
    cactus_trace_begin_dynamic(NULL, "dynamic");
    cactus_trace_begin_budget(label, 1);
    cactus_trace_begin_deadline(label, 1, 1);
    cactus_trace_span_at(label, now, now);
    cactus_trace_next(label);
    cactus_trace_arg_int(label, -1);
    cactus_trace_arg_uint(label, id);
    cactus_trace_arg_double(label, 0.5);
    cactus_trace_arg_string(label, NULL);
    for (int i = 0; i < 4; i++)
        cactus_trace_end();
    cactus_trace_counter_int(label, (cactus_trace_is_on)());
    cactus_trace_counter_uint(label, id);
    cactus_trace_counter_double(label, 0.5);
    cactus_trace_instant(label);
    cactus_trace_instant_dynamic(label, "dynamic");
    cactus_trace_frame(label);
    cactus_trace_flow_begin(label, id);
    cactus_trace_flow_step(label, id);
    cactus_trace_flow_end(label, id);
    cactus_trace_async_begin(label, id);
    cactus_trace_async_end(label, id);
    cactus_trace_fiber_enter(label, 2);
    cactus_trace_fiber_leave();
    cactus_trace_log(label, CACTUS_TRACE_ERROR, "text");
    (cactus_trace_snapshot)("function");
}

/* In glibc, none of these calls costs anything by itself. */
static void use_wrapped_functions(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    sem_t semaphore;

    (void)pthread_mutex_trylock(&mutex); /* it is never unlocked */
    if (pthread_mutex_timedlock(&mutex, &(struct timespec){.tv_sec = -1}) != ETIMEDOUT)
        abort();
    sem_init(&semaphore, 0, 1);
    sem_wait(&semaphore);
    block = aligned_alloc(1, 1);
    free(block);
}

static bool always(void)
{
    return true;
}

/* The probe has a malloc() of its own, for which the library would leave allocation unwatched. */
static void find_wrappers(void)
{
    struct ct_watch_library *library = dlsym(RTLD_DEFAULT, "cactus_trace_watch_1_");

    if (!library)
        return;
    library->wraps_malloc = always;
    has_wrappers = true;
    use_wrapped_functions(); /* makes libc's own pages resident */
}

static void record_everything(void)
{
    use_macros(ct_now());
    use_functions(ct_now());
#if CT_HAS_CXX_LIBRARY
    probe_use_cxx();
#endif
    if (has_wrappers)
        use_wrapped_functions();
}

static void notice_drops(const char *message, void *context)
{
    (void)context;
    if (strstr(message, "dropped "))
        __atomic_store_n(&dropped, true, __ATOMIC_RELAXED);
}

static bool has_dropped(void)
{
    return __atomic_exchange_n(&dropped, false, __ATOMIC_RELAXED);
}

static int init(void)
{
    if (!label)
        find_wrappers();
    memset(long_text, 'x', sizeof long_text - 1);
    cactus_trace_set_message_handler(notice_drops, NULL);
    label = cactus_trace_label_get("label", NULL, NULL, NULL, 0);
    return cactus_trace_init(NULL);
}

const struct traced_code probe_traced_code = {
    .init = init,
    .shutdown = cactus_trace_shutdown,
    .thread_register = cactus_trace_thread_register,
    .flush = cactus_trace_flush,
    .start = cactus_trace_start,
    .stop = cactus_trace_stop,
    .set_categories = cactus_trace_set_categories,
    .record_everything = record_everything,
    .has_dropped = has_dropped,
};
