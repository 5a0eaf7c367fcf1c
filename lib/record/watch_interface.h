/*
 * All that the core library and the watch library (lib/watch/) share. Neither is linked with the
 * other: the core has a weak reference to `cactus_trace_watch_1_`, and puts its hooks there. So it
 * works with a static copy of the core too. Any change here needs a new number in that name.
 */
#pragma once

#include <cactus_trace/abi.h>
#include <stdbool.h>

#include "record/stack.h"

#define CT_WATCH_FILE "libcactus_trace-watch.so.0"

/* In `watch`, beside the bits of enum ct_watch: there is a session, whatever it watches. */
#define CT_WATCH_SESSION (1U << 31)

/* The registers of a wrapper's caller, at the call. */
struct ct_caller {
    uintptr_t return_address, sp, fp;
    uintptr_t stack_end; /* the memory from `sp` up to here can be read */
};

/* What a thread did before it released a lock that a watched thread was waiting for. */
struct ct_lock_release {
    const struct cactus_trace_site_ *call; /* the blocking call that it was in, or NULL */
    size_t stack_words;
    uint64_t tid;
    struct ct_stack stack;
};

/* All but the last three are real-time safe. */
struct ct_watch_hooks {
    /*
     * Begins a span for a wrapped function. `subject` is the bytes to allocate or the lock's
     * address, and `holder` a thread id; either may be 0. Returns a token for end_call(), or 0 for
     * no span.
     */
    uint32_t (*begin_call)(const struct cactus_trace_site_ *site, const struct ct_caller *caller,
                           uint64_t subject, int32_t holder);
    /* `memory` is what was allocated. Both pointers may be NULL. */
    void (*end_call)(uint32_t token, const void *memory, const struct ct_lock_release *release);
    /* Fills in all but `call`, for the calling thread. */
    void (*describe_release)(struct ct_lock_release *release, const struct ct_caller *caller);

    /* For a loop with no markers. `next_release` is 0 if it is not known. */
    void (*loop_wakes)(const struct cactus_trace_site_ *site, uint64_t release, uint64_t budget);
    void (*loop_sleeps)(uint64_t next_release);

    /* Starts gathering evidence on the calling thread, without waiting. False if it cannot. */
    bool (*adopt_thread)(void);
    /* Does the init that the program will not do. With `if_it_sleeps`, only for a likely loop. */
    void (*start)(bool if_it_sleeps);
    void (*thread_exits)(void);
};

struct ct_watch_library {
    /* The core writes these. */
    const struct ct_watch_hooks *hooks;
    bool finds_loops; /* under `cactus-trace run`; set along with `hooks`, at load */
    unsigned watch;   /* atomic; 0 with no session */

    const char *start, *end; /* of the watch library's code and data */

    /* The calling thread has registered. */
    void (*watch_thread)(void);
    /* False if the program's calls of malloc() go to another library first. */
    bool (*wraps_malloc)(void);
};
