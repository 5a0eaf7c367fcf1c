/*
 * Private: whether Tracy's macros record, and what they expand to if they have nothing to record.
 */
#ifndef CACTUS_TRACE_TRACY_SWITCH_H
#define CACTUS_TRACE_TRACY_SWITCH_H

#include <stddef.h>
#include <stdint.h>

/* This also leaves out the program's own #ifdef TRACY_ENABLE code, which would not compile. */
#ifdef CACTUS_TRACE_DISABLE
#undef TRACY_ENABLE
#endif

#ifndef TracyFunction
#define TracyFunction __func__
#endif
#ifndef TracyFile
#define TracyFile __FILE__
#endif
#ifndef TracyLine
#define TracyLine __LINE__
#endif
#ifndef TracyConcat
#define TracyConcat(a, b) CACTUS_TRACE_TRACY_JOIN_(a, b)
#endif
#ifndef TRACY_CALLSTACK
#define TRACY_CALLSTACK 0
#endif

#define CACTUS_TRACE_TRACY_JOIN_(a, b) a##b

/*
 * Without TRACY_ENABLE a macro's arguments are not even compiled, as with Tracy's own headers,
 * since they may name what exists only with it.
 */
#ifdef TRACY_ENABLE
#define CACTUS_TRACE_TRACY_(...) __VA_ARGS__
#define CACTUS_TRACE_TRACY_OR_(otherwise, ...) __VA_ARGS__
#else
#define CACTUS_TRACE_TRACY_(...)
#define CACTUS_TRACE_TRACY_OR_(otherwise, ...) otherwise
#endif

/* The arguments count as used, but are not evaluated. */
#define CACTUS_TRACE_TRACY_IGNORE_(...)                                                            \
    CACTUS_TRACE_TRACY_((0 ? cactus_trace_tracy_ignore_(0, __VA_ARGS__) : (void)0))

#ifdef __cplusplus
extern "C++" {
template <typename... Types> constexpr void cactus_trace_tracy_ignore_(const Types &...)
{
}
}
#else
__attribute__((unused)) static inline void cactus_trace_tracy_ignore_(int first, ...)
{
    (void)first;
}
#endif

#endif
