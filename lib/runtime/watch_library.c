#include "runtime/watch_library.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "base/symbol_users.h"
#include "base/thread.h"
#include "collect/drain_thread.h"
#include "collect/exited_threads.h"
#include "ipc/protocol.h"
#include "record/producer.h"
#include "record/site_search.h"
#include "record/slow_path.h"
#include "record/watched_calls.h"
#include "runtime/auto_init.h"
#include "stream/evidence.h"

extern __attribute__((weak, visibility("default"))) struct ct_watch_library cactus_trace_watch_1_;

static void (*init_for_program)(void);
static bool program_has_markers; /* atomic and relaxed: a late change only moves a tick's track */

static void loop_wakes(const struct cactus_trace_site_ *site, uint64_t release, uint64_t budget)
{
    ct_record_loop_wake(
        site, &(struct ct_loop_wake){release, budget,
                                     __atomic_load_n(&program_has_markers, __ATOMIC_RELAXED)});
}

/* A ring from the pool costs the thread no time, whereas registering would make it miss a tick. */
static bool adopt_thread(void)
{
    if (ct_thread_self() || !ct_producer_set_watched())
        return false;
    ct_drain_thread_hurry();
    return true;
}

/*
 * Shells and programs such as chrt load the library too, and end in exec or _exit, which would look
 * like a crash. So only one that may sleep to a period, and does not exec, starts before main().
 */
static bool is_likely_loop(void)
{
    return (ct_symbol_users("nanosleep").include_program ||
            ct_symbol_users("timerfd_settime").include_program) &&
           !ct_symbol_users("execv").include_program;
}

static void start(bool if_it_sleeps)
{
    if (ct_program_calls_init() || (if_it_sleeps && !is_likely_loop()))
        return;
    /* A static copy is only linked if the program calls it. */
    if (ct_library_is_outside_program())
        init_for_program();
}

static const struct ct_watch_hooks hooks = {
    .begin_call = ct_record_call,
    .end_call = ct_record_call_end,
    .describe_release = ct_describe_lock_release,
    .loop_wakes = loop_wakes,
    .loop_sleeps = ct_record_loop_sleep,
    .adopt_thread = adopt_thread,
    .start = start,
    .thread_exits = ct_exited_threads_add_self,
};

static void put_hooks(void)
{
    Dl_info own;

    if (cactus_trace_watch_1_.hooks == &hooks)
        return;

    /* A thread may be in a wrapper at any time, so a plugin that holds this code has to stay. */
    if (dladdr(&hooks, &own))
        dlopen(own.dli_fname, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
    cactus_trace_watch_1_.hooks = &hooks;
}

void ct_watch_library_load(void (*init)(void))
{
    if (!&cactus_trace_watch_1_ || !secure_getenv(CT_RUN_VARIABLE))
        return;
    init_for_program = init;
    put_hooks();
    cactus_trace_watch_1_.finds_loops = true;
}

unsigned ct_watch_library_connect(unsigned watch)
{
    watch &= CT_WATCH_BY_WRAPPERS;
    if (!watch)
        return 0;
    if (!&cactus_trace_watch_1_) {
        ct_message("CACTUS_TRACE_WATCH: %s will not be watched without the watch library; set "
                   "LD_PRELOAD=" CT_WATCH_FILE ", link it, or use cactus-trace run",
                   ct_watch_list(watch).text);
        return watch;
    }
    put_hooks();
    if (!(watch & CT_WATCH_ALLOC) || cactus_trace_watch_1_.wraps_malloc())
        return 0;
    ct_message("CACTUS_TRACE_WATCH: alloc will not be watched, since another allocator comes "
               "before " CT_WATCH_FILE "; preload that first");
    return CT_WATCH_ALLOC;
}

static bool is_connected(void)
{
    return &cactus_trace_watch_1_ && cactus_trace_watch_1_.hooks == &hooks;
}

void ct_watch_library_start(unsigned watch, bool has_markers)
{
    if (!is_connected())
        return;
    ct_module_prefault((uintptr_t)cactus_trace_watch_1_.start,
                       (uintptr_t)cactus_trace_watch_1_.end);
    ct_site_search_module_of(&cactus_trace_watch_1_);
    __atomic_store_n(&program_has_markers, has_markers, __ATOMIC_RELAXED);
    /* Pairs with the acquire in ct_watched(): who sees a bit sees the hooks. */
    __atomic_store_n(&cactus_trace_watch_1_.watch, watch | CT_WATCH_SESSION, __ATOMIC_RELEASE);
}

void ct_watch_library_stop(void)
{
    if (is_connected()) /* relaxed: the hooks stay valid */
        __atomic_store_n(&cactus_trace_watch_1_.watch, 0, __ATOMIC_RELAXED);
}

void ct_watch_library_watch_thread(void)
{
    if (&cactus_trace_watch_1_)
        cactus_trace_watch_1_.watch_thread();
}
