/*
 * Private: the routines that write records. A control loop runs with cold caches, where a marker
 * costs what it takes to fetch its code. So a marker is only a call, and all the markers of a
 * module (a program or a shared object) share these routines. They are compiled into the module, so
 * the call is a direct one. The common case of each has no further call, and no lock or loop.
 *
 * The linker keeps one copy of each, by name. So a change to a routine's meaning needs a new name.
 */
#ifndef CACTUS_TRACE_ROUTINES_H
#define CACTUS_TRACE_ROUTINES_H

#include "cursor.h"

/*
 * Each is aligned, to span as few cache lines as it can. `used` has every source file supply them
 * all, so that the copies which the linker keeps lie together.
 */
#define CACTUS_TRACE_SHARED_                                                                       \
    __attribute__((visibility("hidden"), noinline, nothrow, used, aligned(64)))

#pragma GCC diagnostic push
#ifdef __cplusplus
#define CACTUS_TRACE_ROUTINE_ CACTUS_TRACE_SHARED_ inline
extern "C" {
#else
#define CACTUS_TRACE_ROUTINE_ CACTUS_TRACE_SHARED_ __attribute__((weak))
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wmissing-declarations"
#endif

/* Relaxed: a change of gate that is seen late only moves the edge of a window. */
#define CACTUS_TRACE_PEEK_(gate) __atomic_load_n(&(gate), __ATOMIC_RELAXED)

/* In a routine: the word for its caller. Clang's CFA is not the stack pointer on ARM. */
#if defined(__clang__) && defined(__aarch64__)
#define CACTUS_TRACE_CALLER_()                                                                     \
    cactus_trace_caller_word_(CACTUS_TRACE_CAST_(uintptr_t, __builtin_sponentry()))
#elif defined(__clang__) && defined(__arm__) /* its frame pointer is below the saved fp and lr */
#define CACTUS_TRACE_CALLER_()                                                                     \
    cactus_trace_caller_word_(CACTUS_TRACE_CAST_(uintptr_t, __builtin_frame_address(0)) + 8)
#else
#define CACTUS_TRACE_CALLER_()                                                                     \
    cactus_trace_caller_word_(CACTUS_TRACE_CAST_(uintptr_t, __builtin_dwarf_cfa()))
#endif

/* The unit of one marker in a C++ header, which several source files may share. */
struct cactus_trace_header_unit_ {
    struct cactus_trace_unit_ unit;
    struct cactus_trace_header_unit_ *next;
};

/* sites.h sets it up, in constructors and destructors, which the loader runs one at a time. */
struct cactus_trace_module_state_ {
    struct cactus_trace_unit_ unit; /* for what has no category, such as an end */
    size_t source_files;
    struct cactus_trace_header_unit_ *header_units;
};

extern __attribute__((visibility("hidden"))) struct cactus_trace_module_state_ cactus_trace_module_;
/* NOLINTNEXTLINE(misc-definitions-in-headers): it is weak */
__attribute__((weak)) struct cactus_trace_module_state_ cactus_trace_module_;

/*
 * The hint lays a routine out so that it runs straight to its return while tracing is off. While it
 * is on, the one jump is hidden by the read of the counter.
 */
CACTUS_TRACE_INLINE_ bool cactus_trace_is_off_(uintptr_t gate)
{
    return __builtin_expect(gate == CACTUS_TRACE_GATE_OFF_, 1);
}

CACTUS_TRACE_INLINE_ bool cactus_trace_may_write_(struct cactus_trace_writer_ *writer,
                                                  uintptr_t gate)
{
    return CACTUS_TRACE_HAS_COUNTER_ && !CACTUS_TRACE_RARE_(gate <= CACTUS_TRACE_GATE_MUTED_) &&
           cactus_trace_take_ring_(writer, gate);
}

/* Only for a caller that has seen an open gate, since the module is then attached. */
CACTUS_TRACE_INLINE_ const struct cactus_trace_calls_ *cactus_trace_library_(void)
{
    if (!cactus_trace_module_.unit.calls)
        __builtin_unreachable();
    return cactus_trace_module_.unit.calls;
}

CACTUS_TRACE_INLINE_ bool cactus_trace_library_is_open_(void)
{
    /* Pairs with the release in set_gates(): who sees an open gate sees `calls` and the pool. */
    return __atomic_load_n(&cactus_trace_module_.unit.gate, __ATOMIC_ACQUIRE) != 0;
}

/* Has the library write a record. Here and below, `first` is the site's address plus the kind. */
CACTUS_TRACE_ROUTINE_ uint32_t cactus_trace_write_in_library_(uintptr_t first, uintptr_t gate,
                                                              uint64_t value, uint64_t caller_word)
{
    if (cactus_trace_is_off_(gate) || !cactus_trace_library_is_open_())
        return 0;
    return cactus_trace_library_()->record_span(gate, first, value, caller_word);
}

/* The words of a record, besides its first. lib/record/record_types.c has them for each kind. */
enum cactus_trace_part_ {
    CACTUS_TRACE_TICK_ = 1 << 0,
    CACTUS_TRACE_FENCED_ = 1 << 1,
    CACTUS_TRACE_NUMBER_ = 1 << 2,
    CACTUS_TRACE_BEGINS_ = 1 << 3 /* the caller's word comes before it, and it has an id */
};

/* Any record of fixed size but an end. `parts` is a constant, so only its own stores remain. */
CACTUS_TRACE_INLINE_ uint32_t cactus_trace_write_(unsigned parts, uintptr_t first, uintptr_t gate,
                                                  uint64_t value, uint64_t caller_word)
{
    struct cactus_trace_writer_ writer;
    uint64_t tick = 0;

    if (cactus_trace_is_off_(gate))
        return 0;
    if (parts & CACTUS_TRACE_BEGINS_)
        __builtin_prefetch(&cactus_trace_module_.unit.gate); /* the end reads it */
    if (CACTUS_TRACE_RARE_(!cactus_trace_may_write_(&writer, gate)))
        return cactus_trace_write_in_library_(first, gate, value, caller_word);
    if (parts & CACTUS_TRACE_BEGINS_)
        *writer.next++ = caller_word;

    const uint64_t *record = writer.next;

    *writer.next++ = first;
    if (parts & CACTUS_TRACE_FENCED_)
        cactus_trace_fence_();
    if (parts & CACTUS_TRACE_TICK_)
        *writer.next++ = tick = cactus_trace_tick_();
    if (parts & CACTUS_TRACE_NUMBER_)
        *writer.next++ = value;
    cactus_trace_publish_(&writer);
    return cactus_trace_scope_id_(record, tick);
}

CACTUS_TRACE_INLINE_ void cactus_trace_write_any_end_(unsigned kind, uint64_t caller_word)
{
    uintptr_t gate = CACTUS_TRACE_PEEK_(cactus_trace_module_.unit.gate);
    struct cactus_trace_writer_ writer;

    if (cactus_trace_is_off_(gate))
        return;
    if (CACTUS_TRACE_RARE_(!cactus_trace_may_write_(&writer, gate))) {
        cactus_trace_write_in_library_(kind, gate, 0, caller_word);
        return;
    }
    *writer.next++ = caller_word;
    *writer.next++ = cactus_trace_tick_() * 4 + kind;
    cactus_trace_publish_(&writer);
}

CACTUS_TRACE_ROUTINE_ uint32_t cactus_trace_write_begin_(uintptr_t first, uintptr_t gate)
{
    return cactus_trace_write_(CACTUS_TRACE_BEGINS_ | CACTUS_TRACE_TICK_, first, gate, 0,
                               CACTUS_TRACE_CALLER_());
}

/*
 * It tests the gate anew, whatever the begin found: a scope that began while tracing was off still
 * has to end the phase that a CACTUS_TRACE_NEXT began inside it.
 */
CACTUS_TRACE_ROUTINE_ void cactus_trace_write_scope_end_(uint32_t id)
{
    cactus_trace_write_any_end_(CACTUS_TRACE_IS_SCOPE_END_,
                                CACTUS_TRACE_CONVERT_(uint64_t, id) << 32 |
                                    (CACTUS_TRACE_CALLER_() & UINT32_MAX));
}

CACTUS_TRACE_ROUTINE_ void cactus_trace_write_end_(void)
{
    cactus_trace_write_any_end_(CACTUS_TRACE_IS_END_, CACTUS_TRACE_CALLER_());
}

CACTUS_TRACE_ROUTINE_ uint32_t cactus_trace_write_budget_begin_(uintptr_t first, uintptr_t gate,
                                                                uint64_t ns)
{
    return cactus_trace_write_(CACTUS_TRACE_BEGINS_ | CACTUS_TRACE_TICK_ | CACTUS_TRACE_NUMBER_,
                               first, gate, ns, CACTUS_TRACE_CALLER_());
}

/* It is a routine of its own so that the next one has no registers to save. */
CACTUS_TRACE_ROUTINE_ uint32_t cactus_trace_write_deadline_in_library_(
    uintptr_t first, uintptr_t gate, uint64_t budget, uint64_t release, uint64_t caller_word)
{
    const uint32_t id = cactus_trace_write_in_library_(first, gate, budget, caller_word);

    if (id)
        cactus_trace_write_in_library_(CACTUS_TRACE_RELEASE_, gate, release, 0);
    return id;
}

/* Two records, published together: a begin with a budget, and its release. */
CACTUS_TRACE_ROUTINE_ uint32_t cactus_trace_write_deadline_begin_(uintptr_t first, uintptr_t gate,
                                                                  uint64_t budget, uint64_t release)
{
    const uint64_t caller_word = CACTUS_TRACE_CALLER_();
    struct cactus_trace_writer_ writer;

    if (cactus_trace_is_off_(gate))
        return 0;
    __builtin_prefetch(&cactus_trace_module_.unit.gate); /* the end reads it */
    if (CACTUS_TRACE_RARE_(!cactus_trace_may_write_(&writer, gate)))
        return cactus_trace_write_deadline_in_library_(first, gate, budget, release, caller_word);

    uint64_t *const record = writer.next + 1;

    record[-1] = caller_word;
    record[0] = first;
    record[2] = budget;
    record[3] = CACTUS_TRACE_RELEASE_;
    record[4] = release;

    const uint64_t tick = record[1] = cactus_trace_tick_();

    writer.next = record + 5;
    cactus_trace_publish_(&writer);
    return cactus_trace_scope_id_(record, tick);
}

CACTUS_TRACE_ROUTINE_ uint32_t cactus_trace_write_dynamic_begin_(uintptr_t first, uintptr_t gate,
                                                                 uint64_t text)
{
    return cactus_trace_write_in_library_(first, gate, text, CACTUS_TRACE_CALLER_());
}

CACTUS_TRACE_ROUTINE_ void cactus_trace_write_time_(uintptr_t first, uintptr_t gate)
{
    cactus_trace_write_(CACTUS_TRACE_TICK_, first, gate, 0, 0);
}

CACTUS_TRACE_ROUTINE_ void cactus_trace_write_number_(uintptr_t first, uintptr_t gate,
                                                      uint64_t value)
{
    cactus_trace_write_(CACTUS_TRACE_NUMBER_, first, gate, value, 0);
}

CACTUS_TRACE_ROUTINE_ void cactus_trace_write_timed_number_(uintptr_t first, uintptr_t gate,
                                                            uint64_t value)
{
    cactus_trace_write_(CACTUS_TRACE_TICK_ | CACTUS_TRACE_NUMBER_, first, gate, value, 0);
}

CACTUS_TRACE_ROUTINE_ void cactus_trace_write_fenced_number_(uintptr_t first, uintptr_t gate,
                                                             uint64_t value)
{
    cactus_trace_write_(CACTUS_TRACE_FENCED_ | CACTUS_TRACE_TICK_ | CACTUS_TRACE_NUMBER_, first,
                        gate, value, 0);
}

/* `words` is a log message's header, and then up to 16 numbers. */
CACTUS_TRACE_ROUTINE_ void cactus_trace_write_log_(const struct cactus_trace_site_ *site,
                                                   uintptr_t gate, const uint64_t *words)
{
    const uint64_t count = words[0] >> 32;
    struct cactus_trace_writer_ writer;

    if (CACTUS_TRACE_RARE_(!cactus_trace_may_write_(&writer, gate))) {
        cactus_trace_library_()->log_words(site, words);
        return;
    }
    writer.next[0] = CACTUS_TRACE_CAST_(uintptr_t, site) + CACTUS_TRACE_IS_LOG_;
    writer.next[1] = cactus_trace_tick_();
#pragma GCC unroll 17
    for (uint64_t i = 0; i <= 16; i++) {
        writer.next[2 + i] = words[i];
        if (i == count)
            break;
    }
    writer.next += 3 + count;
    cactus_trace_publish_(&writer);
}

/* A longer string is left to the library, whose copy is slower to start but then faster. */
#define CACTUS_TRACE_SHORT_TEXT_ 64

/* Appends a short string, if it is one and there is room. */
CACTUS_TRACE_INLINE_ bool cactus_trace_put_text_(struct cactus_trace_writer_ *writer,
                                                 const char *text)
{
    char *bytes = CACTUS_TRACE_CAST_(char *, writer->next + 1);
    size_t length = 0;

    if (CACTUS_TRACE_RARE_(!text || writer->limit - writer->next <= CACTUS_TRACE_SHORT_TEXT_ / 8))
        return false;
#pragma GCC unroll 8
    while ((bytes[length] = text[length]) != 0)
        if (CACTUS_TRACE_RARE_(++length == CACTUS_TRACE_SHORT_TEXT_))
            return false;
    *writer->next = length;
    writer->next += 1 + (length + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    return true;
}

/*
 * The same with strings. Its loops are bounded by 16 arguments and by a short string. False if the
 * library has to write the message instead.
 */
CACTUS_TRACE_ROUTINE_ bool cactus_trace_write_text_log_(const struct cactus_trace_site_ *site,
                                                        uintptr_t gate, const uint64_t *words)
{
    struct cactus_trace_writer_ writer;

    if (CACTUS_TRACE_RARE_(!cactus_trace_may_write_(&writer, gate)))
        return false;
    *writer.next++ = CACTUS_TRACE_CAST_(uintptr_t, site) + CACTUS_TRACE_IS_LOG_;
    *writer.next++ = cactus_trace_tick_();

    const uint64_t header = *writer.next++ = *words++;
    const uint32_t after_last = 1U << (header >> 32);
    uint32_t texts = CACTUS_TRACE_CONVERT_(uint32_t, header) >> CACTUS_TRACE_LOG_TEXTS_SHIFT_;

    for (texts |= after_last; texts != 1; texts >>= 1, words++) {
        const uintptr_t address = *words & UINTPTR_MAX;
        const char *text = CACTUS_TRACE_CAST_(const char *, address);

        if (!(texts & 1)) {
            *writer.next++ = *words;
        } else if (CACTUS_TRACE_RARE_(!cactus_trace_put_text_(&writer, text))) {
            cactus_trace_release_ring_(&writer);
            return false;
        }
    }
    cactus_trace_publish_(&writer);
    return true;
}

/* The next id of the thread's own block. The busy mark keeps a signal handler from that block. */
CACTUS_TRACE_ROUTINE_ uint64_t cactus_trace_next_flow_id_(void)
{
    const struct cactus_trace_calls_ *calls = cactus_trace_module_.unit.calls;
    const uintptr_t busy = CACTUS_TRACE_BUSY_;
    cactus_trace_self_ self = cactus_trace_find_self_(cactus_trace_cursor_offset_());
    uintptr_t ring;
    uint64_t id;

    CACTUS_TRACE_GET_(ring, self, ring);
    CACTUS_TRACE_SET_(self, ring, busy);
    CACTUS_TRACE_GET_(id, self, flow_id);
    if (CACTUS_TRACE_RARE_(ring == busy || id % CACTUS_TRACE_ID_BLOCK_ == 0)) {
        CACTUS_TRACE_SET_(self, ring, ring);
        return calls ? calls->flow_id() : cactus_trace_fresh_id_();
    }
    CACTUS_TRACE_SET_(self, flow_id, id + 1);
    CACTUS_TRACE_SET_(self, ring, ring);
    return id;
}

#ifdef __cplusplus
}
#endif
#pragma GCC diagnostic pop

#endif
