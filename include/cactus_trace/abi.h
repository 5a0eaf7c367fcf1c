/*
 * Private: all that the header's code and the library share. Any change to it needs a new
 * CACTUS_TRACE_ABI_, which each source file passes as it attaches. The library goes on accepting
 * every released ABI, side by side in one process; tests/compat holds it to that. ABI 3 lacks the
 * calls from `record_text` on, and ABI 2 also the release and `span_at`. ABI 1 also differs in the
 * value of an open gate, and lacks CACTUS_TRACE_IS_CALLER_, strings in `log_words`, and the calls
 * from `record_span` on.
 */
#ifndef CACTUS_TRACE_ABI_H
#define CACTUS_TRACE_ABI_H

#include <stddef.h>
#include <stdint.h>

/* Whether a program can read the CPU's counter. If not, the library writes every record. */
#if defined(__linux__) && defined(__LP64__) && (defined(__x86_64__) || defined(__aarch64__))
#define CACTUS_TRACE_HAS_COUNTER_ 1
#elif defined(__linux__) && defined(__ARMEL__) && defined(__GCC_HAVE_SYNC_COMPARE_AND_SWAP_8)
#define CACTUS_TRACE_HAS_COUNTER_ 0
#else
#error                                                                                             \
    "cactus_trace needs Linux on x86-64, AArch64 or ARMv7; elsewhere, define CACTUS_TRACE_DISABLE"
#endif

/*
 * With glibc, initial-exec lets a shared object reach a thread-local variable with no call or
 * allocation. musl refuses to dlopen a module that defines one, and never allocates on access.
 */
#if defined(__GLIBC__) || !__STDC_HOSTED__
#define CACTUS_TRACE_INITIAL_EXEC_ 1
#define CACTUS_TRACE_TLS_MODEL_ __attribute__((tls_model("initial-exec")))
#else
#define CACTUS_TRACE_INITIAL_EXEC_ 0
#define CACTUS_TRACE_TLS_MODEL_
#endif

#define CACTUS_TRACE_ABI_ 4
#define CACTUS_TRACE_API_ __attribute__((visibility("default")))
#define CACTUS_TRACE_INLINE_ static inline __attribute__((always_inline, unused))

#ifdef __cplusplus
#define CACTUS_TRACE_ASSERT_(condition) static_assert(condition, "the ABI has changed")
#define CACTUS_TRACE_CAST_(type, value) reinterpret_cast<type>(value)
#define CACTUS_TRACE_CONVERT_(type, value) static_cast<type>(value)
#define CACTUS_TRACE_NOEXCEPT_ noexcept
#define CACTUS_TRACE_NULL_ nullptr
extern "C" {
#else
#define CACTUS_TRACE_ASSERT_(condition) _Static_assert(condition, "the ABI has changed")
#define CACTUS_TRACE_CAST_(type, value) ((type)(value))
#define CACTUS_TRACE_CONVERT_(type, value) ((type)(value))
#define CACTUS_TRACE_NOEXCEPT_
#define CACTUS_TRACE_NULL_ NULL
#endif

/*
 * A ring holds 64-bit words. An end is one word: the tick times four, plus its odd kind. Any other
 * record starts with the address of its site plus its even kind, followed by the words shown here.
 * Text is a word of length, then the bytes.
 */
enum cactus_trace_kind_ {
    CACTUS_TRACE_IS_END_ = 1,
    CACTUS_TRACE_IS_SCOPE_END_ = 3,

    CACTUS_TRACE_IS_SCOPE_ = 0,          /* tick */
    CACTUS_TRACE_IS_BEGIN_ = 2,          /* tick */
    CACTUS_TRACE_IS_SCOPE_BUDGET_ = 4,   /* tick, ns */
    CACTUS_TRACE_IS_BEGIN_BUDGET_ = 6,   /* tick, ns */
    CACTUS_TRACE_IS_SCOPE_DYNAMIC_ = 8,  /* tick, text */
    CACTUS_TRACE_IS_BEGIN_DYNAMIC_ = 10, /* tick, text */
    CACTUS_TRACE_IS_NEXT_ = 12,          /* tick */
    CACTUS_TRACE_IS_INSTANT_ = 14,       /* tick */
    CACTUS_TRACE_IS_FRAME_ = 16,         /* tick */
    CACTUS_TRACE_IS_COUNTER_ = 18,       /* plus a type: tick, value */
    CACTUS_TRACE_IS_ARG_ = 24,           /* plus a type: value or text */
    CACTUS_TRACE_IS_UNSIGNED_ARG_ = 26,  /* value */
    CACTUS_TRACE_IS_REAL_ARG_ = 28,      /* value */
    CACTUS_TRACE_IS_LOG_ = 32,           /* tick, cactus_trace_log_header_(), the arguments */
    CACTUS_TRACE_IS_SNAPSHOT_ = 34,   /* passed to the library, which writes a record of its own */
    CACTUS_TRACE_IS_FLOW_BEGIN_ = 36, /* here and in the next four: tick, id */
    CACTUS_TRACE_IS_ASYNC_BEGIN_ = 38,
    CACTUS_TRACE_IS_FLOW_STEP_ = 40,
    CACTUS_TRACE_IS_FLOW_END_ = 42,
    CACTUS_TRACE_IS_ASYNC_END_ = 44,
    CACTUS_TRACE_IS_PRIVATE_ = 46, /* from here to 60, only the library writes them */
    CACTUS_TRACE_IS_CALLER_ = 62,  /* no site: see cactus_trace_caller_word_() */
    CACTUS_TRACE_KINDS_ = 64
};

/* An argument with no site is the release of the scope just begun, in CLOCK_MONOTONIC ns. */
#define CACTUS_TRACE_RELEASE_ CACTUS_TRACE_IS_ARG_

/* A text argument with no site renames the span just begun. The 6 is CACTUS_TRACE_TEXT_. */
#define CACTUS_TRACE_RENAME_ (CACTUS_TRACE_IS_ARG_ + 6U)

enum cactus_trace_type_ {
    CACTUS_TRACE_SIGNED_ = 0,
    CACTUS_TRACE_UNSIGNED_ = 2,
    CACTUS_TRACE_REAL_ = 4,
    CACTUS_TRACE_TEXT_ = 6
};

/*
 * The word before each begin and each end. It has the stack pointer of the function that holds the
 * marker, from which the drain tells a scope that is still running from one that was left behind by
 * longjmp or a suspended coroutine. Before a scope's end, the top half is the scope's id instead.
 */
CACTUS_TRACE_INLINE_ uint64_t cactus_trace_caller_word_(uint64_t stack_pointer)
{
    return stack_pointer * CACTUS_TRACE_KINDS_ + CACTUS_TRACE_IS_CALLER_;
}

/* Tells a scope from the others that are open. One that was not recorded has 0. */
CACTUS_TRACE_INLINE_ uint32_t cactus_trace_scope_id_(const uint64_t *begin, uint64_t tick)
{
    const uint64_t mixer = 0x3779B1B1; /* so that a ring's wrap cannot cancel the ticks' advance */

    return CACTUS_TRACE_CONVERT_(uint32_t, tick * mixer + CACTUS_TRACE_CAST_(uintptr_t, begin));
}

#define CACTUS_TRACE_LOG_TEXTS_SHIFT_ 8

/* `texts` has a bit for each argument that is a string, with the first argument lowest. */
CACTUS_TRACE_INLINE_ uint64_t cactus_trace_log_header_(int level, uint64_t count, uint64_t texts)
{
    return count << 32 | texts << CACTUS_TRACE_LOG_TEXTS_SHIFT_ |
           CACTUS_TRACE_CONVERT_(uint8_t, level);
}

/* The longest record that the header's code writes: a log message with 16 numbers. */
#define CACTUS_TRACE_INLINE_WORDS_ 19

/* Aligned so that its address leaves room for the kind. Only the drain reads it. */
struct __attribute__((aligned(CACTUS_TRACE_KINDS_))) cactus_trace_site_ {
    const char *name;
    const char *category; /* in quotes, if it was defined as a string */
    const char *file;
    const char *function;
    uint64_t line;
};

/* A thread's position in its ring. The ring starts with its head, the only part known here. */
struct cactus_trace_cursor_ {
    uintptr_t ring;   /* 0 if there is none; CACTUS_TRACE_BUSY_ during a record */
    uint64_t *next;   /* where the next record goes */
    uint64_t *limit;  /* a record that would start here or later takes the slow path */
    uint64_t flow_id; /* the next of the thread's block; a multiple of the block's size if spent */
};

#define CACTUS_TRACE_BUSY_ 1U
#define CACTUS_TRACE_ID_BLOCK_ 4096U

/*
 * A gate says whether and how its markers record. Any value above these three opens it, and is the
 * cursor's offset from the thread pointer. So a cold routine waits for no other load to find that.
 */
#define CACTUS_TRACE_GATE_OFF_ 0UL
#define CACTUS_TRACE_GATE_SLOW_ 2UL  /* on, but the CPU's counter is not the clock */
#define CACTUS_TRACE_GATE_MUTED_ 4UL /* on, but not this category */

/* The gates of some markers: usually a source file's. The library opens and closes them. */
struct cactus_trace_unit_ {
    uintptr_t gate;
    uintptr_t log_gate;   /* open also while tracing is off and messages are printed */
    int64_t log_level;    /* the lowest that records */
    const char *category; /* NULL for a unit that is never muted */
    const struct cactus_trace_calls_ *calls;
    struct cactus_trace_unit_ *next;
};

/* The library. It is called through a table, so that no first call waits for lazy binding. */
struct cactus_trace_calls_ {
    /* `value` is the word after the tick, or the address of the text. */
    void (*record)(uintptr_t gate, uintptr_t site_and_kind, uint64_t value) CACTUS_TRACE_NOEXCEPT_;
    /* A NULL site leaves the fiber. */
    void (*fiber)(const struct cactus_trace_site_ *site, uint64_t id) CACTUS_TRACE_NOEXCEPT_;
    /* `words` is the header, then a word for each argument: a number, or a string's address. */
    void (*log_words)(const struct cactus_trace_site_ *site,
                      const uint64_t *words) CACTUS_TRACE_NOEXCEPT_;
    void (*log)(const struct cactus_trace_site_ *site, int level, const char *format,
                ...) CACTUS_TRACE_NOEXCEPT_;
    uint64_t (*flow_id)(void) CACTUS_TRACE_NOEXCEPT_;

    /* `record`, with the word that goes before a begin or an end. Returns a begin's id. */
    uint32_t (*record_span)(uintptr_t gate, uintptr_t site_and_kind, uint64_t value,
                            uint64_t caller_word) CACTUS_TRACE_NOEXCEPT_;
    /* At load: one more source file has this marker. If its category differs, both are default. */
    void (*merge_category)(struct cactus_trace_unit_ *unit, struct cactus_trace_site_ *site,
                           const char *category) CACTUS_TRACE_NOEXCEPT_;
    /* At load: makes the code around this address resident. */
    void (*prefault)(uintptr_t code) CACTUS_TRACE_NOEXCEPT_;

    void (*span_at)(uintptr_t gate, const struct cactus_trace_site_ *site, uint64_t begin,
                    uint64_t end) CACTUS_TRACE_NOEXCEPT_;

    /*
     * `record_span` with text, which ends at a NUL or after `size` bytes. For a kind that has no
     * text of its own (an instant, a counter, a frame or an async begin) it is the name.
     */
    uint32_t (*record_text)(uintptr_t gate, uintptr_t site_and_kind, uint64_t value,
                            const char *text, size_t size,
                            uint64_t caller_word) CACTUS_TRACE_NOEXCEPT_;
    void (*named_fiber)(const struct cactus_trace_site_ *site, uint64_t id,
                        const char *name) CACTUS_TRACE_NOEXCEPT_;
};

CACTUS_TRACE_ASSERT_(sizeof(struct cactus_trace_site_) == 64);
CACTUS_TRACE_ASSERT_(sizeof(struct cactus_trace_cursor_) == 16 + 2 * sizeof(void *));
CACTUS_TRACE_ASSERT_(offsetof(struct cactus_trace_cursor_, limit) == 2 * sizeof(void *));
CACTUS_TRACE_ASSERT_(sizeof(struct cactus_trace_calls_) == 11 * sizeof(void *));
CACTUS_TRACE_ASSERT_(sizeof(struct cactus_trace_unit_) == 16 + 4 * sizeof(void *));
CACTUS_TRACE_ASSERT_(offsetof(struct cactus_trace_unit_, calls) == 8 + 3 * sizeof(void *));

extern CACTUS_TRACE_API_ __thread struct cactus_trace_cursor_ cactus_trace_thread_
    CACTUS_TRACE_TLS_MODEL_;

CACTUS_TRACE_API_ void cactus_trace_attach_(struct cactus_trace_unit_ *unit,
                                            uint32_t abi) CACTUS_TRACE_NOEXCEPT_;
CACTUS_TRACE_API_ void cactus_trace_detach_(struct cactus_trace_unit_ *unit) CACTUS_TRACE_NOEXCEPT_;
CACTUS_TRACE_API_ uint64_t cactus_trace_fresh_id_(void) CACTUS_TRACE_NOEXCEPT_;

/* For code that is marked up for Tracy, which expects a viewer to be served with no init. */
CACTUS_TRACE_API_ void cactus_trace_start_for_tracy_(void) CACTUS_TRACE_NOEXCEPT_;

CACTUS_TRACE_INLINE_ uint64_t cactus_trace_tick_(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t tick;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(tick));
    return tick;
#else
    __builtin_unreachable();                 /* each caller depends on CACTUS_TRACE_HAS_COUNTER_ */
#endif
}

/* Makes the next counter read wait for earlier loads, such as one that received a task. */
CACTUS_TRACE_INLINE_ void cactus_trace_fence_(void)
{
#ifdef __x86_64__
    __asm__ volatile("lfence" ::: "memory");
#elif defined(__aarch64__)
    __asm__ volatile("dsb ld\n\tisb" ::: "memory");
#else
    __atomic_thread_fence(__ATOMIC_ACQUIRE); /* orders those loads before clock_gettime()'s own */
#endif
}

#ifdef __cplusplus
}
#endif

#endif
