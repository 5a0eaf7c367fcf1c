/*
 * What the wrappers are made of. Each takes a function's name in the dynamic loader's search, and
 * passes the call on to the next definition: libc's, or that of another allocator. On a watched
 * thread it has the core library (record/watch_interface.h) put a span around the call.
 *
 * A wrapper may run before any constructor. Its own work makes no system call, takes no lock,
 * allocates nothing and leaves errno alone. It is compiled with -fexceptions, so that its span also
 * ends when the thread is cancelled, or operator new throws.
 */
#pragma once

#include "base/compiler.h"
#include "record/watch_interface.h"
#include "stream/evidence.h"

#define CT_EXPORTED __attribute__((visibility("default")))

#if !defined(__LP64__) && !defined(__GLIBC__)
#error "the watch library does not know the names of 32-bit musl's functions: build with WATCH=off"
#endif

/*
 * 32-bit glibc has a second function wherever a time is passed, for programs that are built with
 * _TIME_BITS=64. That one takes our struct timespec. The plain one takes the two structs below.
 */
#if !defined(__LP64__) && defined(__USE_TIME_BITS64)
#define CT_HAS_TIME64_FUNCTIONS
#endif

struct ct_long_timespec {
    long tv_sec, tv_nsec;
};

struct ct_long_itimerspec {
    struct ct_long_timespec it_interval, it_value;
};

/* Either sort of timespec as a struct timespec; and the same for a pointer, which may be NULL. */
#define CT_TIMESPEC_OF(time) ((struct timespec){.tv_sec = (time).tv_sec, .tv_nsec = (time).tv_nsec})
#define CT_TIMESPEC(pointer) ((pointer) ? &CT_TIMESPEC_OF(*(pointer)) : NULL)

/* The core refers to this as `cactus_trace_watch_1_`. */
extern struct ct_watch_library ct_library;

struct ct_wrapper_thread {
    bool is_watched;
    uintptr_t inside;                 /* the caller's stack pointer, during a watched call; or 0 */
    uintptr_t stack_start, stack_end; /* 0 if the thread was not started through pthread_create() */
};

extern CT_THREAD_LOCAL struct ct_wrapper_thread ct_self;

/* The bits of enum ct_watch that are on, and CT_WATCH_SESSION. */
CT_INLINE unsigned ct_watched(void)
{
    /* Pairs with the release in ct_watch_library_start(). */
    return __atomic_load_n(&ct_library.watch, __ATOMIC_ACQUIRE);
}

CT_INLINE bool ct_thread_watches(enum ct_watch kind)
{
    return CT_UNLIKELY(ct_self.is_watched) && (ct_watched() & kind);
}

/* The next definition of a function. The library's constructor looks all of them up. */
struct __attribute__((aligned(32))) ct_next {
    void (*address)(void); /* atomic and relaxed: every thread finds the same */
    const char *name;
    const char *version; /* or NULL for the default */
};

/* The slow case of CT_NEXT(). `caller` is an address in the module that made the call, or NULL. */
void (*ct_next_find(struct ct_next *next, const void *caller))(void);

/* In the wrapper of `name`: the function that it wraps. */
#define CT_NEXT(name)                                                                              \
    __extension__({                                                                                \
        void (*next_)(void) = __atomic_load_n(&next_##name.address, __ATOMIC_RELAXED);             \
        (__typeof__(&ct_wrap_##name))(CT_LIKELY(next_)                                             \
                                          ? next_                                                  \
                                          : ct_next_find(&next_##name,                             \
                                                         __builtin_return_address(0)));            \
    })

#define CT_DEFINE_NEXT(name, version)                                                              \
    static struct ct_next next_##name                                                              \
        __attribute__((section("ct_next"), used)) = {NULL, #name, version}

/* For CT_NEXT() of a function that has no wrapper. */
#define CT_NOT_WRAPPED(name)                                                                       \
    CT_DEFINE_NEXT(name, NULL);                                                                    \
    __typeof__(name) ct_wrap_##name

/* The head of a wrapper. Its C name is not its symbol's, so that no header's prototype matters. */
#define CT_VERSIONED_WRAPPER(version, type, name, ...)                                             \
    CT_DEFINE_NEXT(name, version);                                                                 \
    CT_EXPORTED type ct_wrap_##name(__VA_ARGS__) __asm__(#name);                                   \
    type ct_wrap_##name(__VA_ARGS__)
#define CT_WRAPPER(type, name, ...) CT_VERSIONED_WRAPPER(NULL, type, name, __VA_ARGS__)

/* Strips the parentheses from a list that was passed as one argument of a macro. */
#define CT_UNPACK(...) __VA_ARGS__

/* The site of a wrapper's span. The parentheses keep it apart from a span of the program's. */
#define CT_SITE(name, category)                                                                    \
    __extension__({                                                                                \
        static const struct cactus_trace_site_ site_ = {name "()", category, "", "", 0};           \
        &site_;                                                                                    \
    })

/* In a wrapper. With CT_HAS_STACKS, its frame pointer points to that of its caller. */
#if defined(__clang__) && defined(__aarch64__)
#define CT_CALLERS_SP() __builtin_sponentry()
#else
#define CT_CALLERS_SP() __builtin_dwarf_cfa()
#endif
#define CT_CALLER()                                                                                \
    (&(struct ct_caller){(uintptr_t)__builtin_return_address(0), (uintptr_t)CT_CALLERS_SP(),       \
                         *(uintptr_t *)__builtin_frame_address(0), 0})

/* Fills in `stack_end`, and returns `caller`. */
const struct ct_caller *ct_with_stack_end(struct ct_caller *caller);

/*
 * Whether a watched call of this thread's is under way, as when printf() calls malloc(). One that
 * longjmp has left is forgotten at the next call that is no deeper in the stack.
 */
CT_INLINE bool ct_is_nested(const struct ct_caller *caller)
{
    return caller->sp < ct_self.inside;
}

/* A call on a watched thread. It has a span unless `token` is 0. */
struct ct_call {
    uint32_t token;
    bool is_outermost;
    const void *memory; /* these two are for the end_call hook */
    const struct ct_lock_release *release;
};

/* The arguments are those of the begin_call hook. A NULL site only hides the calls inside this. */
struct ct_call ct_call_begin(const struct cactus_trace_site_ *site, struct ct_caller *caller,
                             uint64_t subject, int32_t holder);
void ct_call_end(struct ct_call *call);

/* The type of a variable that ends its call however the block is left. */
#define CT_SCOPED_CALL __attribute__((cleanup(ct_call_end), unused)) struct ct_call
