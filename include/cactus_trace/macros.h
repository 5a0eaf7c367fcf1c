/* Private: what the public macros expand to, and the choice of a function by a value's type. */
#ifndef CACTUS_TRACE_MACROS_H
#define CACTUS_TRACE_MACROS_H

#include "log.h"
#include "text.h"

#define CACTUS_TRACE_NAMED_(name) CACTUS_TRACE_MARKER_(CACTUS_TRACE_CONSTANT_(name))

#define CACTUS_TRACE_MARK_(kind, name) CACTUS_TRACE_ID_(kind, name, 0)
#define CACTUS_TRACE_ID_(kind, name, id)                                                           \
    CACTUS_TRACE_AT_RUN_TIME_(cactus_trace_record_(CACTUS_TRACE_NAMED_(name), kind, id))
#define CACTUS_TRACE_BEGIN_(kind, name)                                                            \
    CACTUS_TRACE_AT_RUN_TIME_(cactus_trace_begin_(CACTUS_TRACE_NAMED_(name), kind, 0))

/* The argument begins a scope, and yields its id. __COUNTER__ is expanded before ## joins it. */
#define CACTUS_TRACE_TO_BLOCK_END_(...) CACTUS_TRACE_GUARD_WITH_(__COUNTER__, __VA_ARGS__)
#define CACTUS_TRACE_GUARD_WITH_(n, ...) CACTUS_TRACE_DECLARE_GUARD_(n, __VA_ARGS__)
#define CACTUS_TRACE_DECLARE_GUARD_(n, ...)                                                        \
    CACTUS_TRACE_GUARD_ cactus_trace_guard_##n##_ = {CACTUS_TRACE_ID_AT_RUN_TIME_(__VA_ARGS__)}

#define CACTUS_TRACE_SCOPE_(marker)                                                                \
    CACTUS_TRACE_TO_BLOCK_END_(cactus_trace_begin_(marker, CACTUS_TRACE_IS_SCOPE_, 0))
#define CACTUS_TRACE_SCOPE_BUDGET_(name, ns)                                                       \
    CACTUS_TRACE_TO_BLOCK_END_(cactus_trace_begin_(                                                \
        CACTUS_TRACE_NAMED_(name), CACTUS_TRACE_IS_SCOPE_BUDGET_, CACTUS_TRACE_BUDGET_(ns)))
#define CACTUS_TRACE_SCOPE_DEADLINE_(name, release, budget)                                        \
    CACTUS_TRACE_TO_BLOCK_END_(                                                                    \
        cactus_trace_begin_deadline_(CACTUS_TRACE_NAMED_(name), CACTUS_TRACE_IS_SCOPE_BUDGET_,     \
                                     CACTUS_TRACE_TIME_(release), CACTUS_TRACE_BUDGET_(budget)))

/*
 * A budget is stored unsigned, where -1 would mean no deadline and a negative double has no defined
 * value. So CACTUS_TRACE_BUDGET_ clamps those types. The drain sees to an unsigned one that
 * wrapped.
 */
CACTUS_TRACE_INLINE_ uint64_t cactus_trace_signed_budget_(int64_t ns)
{
    return ns > 0 ? CACTUS_TRACE_CONVERT_(uint64_t, ns) : 0;
}

CACTUS_TRACE_INLINE_ uint64_t cactus_trace_real_budget_(double ns)
{
    if (ns >= CACTUS_TRACE_CONVERT_(double, INT64_MAX))
        return UINT64_MAX;
    return ns > 0 ? CACTUS_TRACE_CONVERT_(uint64_t, CACTUS_TRACE_CONVERT_(int64_t, ns)) : 0;
}

/* A point in time, of any arithmetic type, is converted in the same way. */
#define CACTUS_TRACE_TIME_(ns) CACTUS_TRACE_BUDGET_(ns)

#ifdef __cplusplus

extern "C++" {

struct cactus_trace_scope_ {
    uint32_t id;
};

__attribute__((always_inline)) static constexpr void
cactus_trace_close_scope_(const cactus_trace_scope_ *scope)
{
    CACTUS_TRACE_AT_RUN_TIME_(cactus_trace_end_scope_(scope->id));
}

/*
 * A constexpr function of C++17 can have no variable with a destructor, so the guard has a cleanup
 * function as in C. That is not safe in a coroutine.
 */
#if defined(__cpp_impl_coroutine) || defined(__cpp_coroutines)
struct cactus_trace_guard_ {
    uint32_t id;

#ifdef __cpp_constexpr_dynamic_alloc
    constexpr
#endif
        __attribute__((always_inline)) ~cactus_trace_guard_()
    {
        CACTUS_TRACE_AT_RUN_TIME_(cactus_trace_end_scope_(id));
    }
};
#define CACTUS_TRACE_GUARD_ __attribute__((unused)) const cactus_trace_guard_
#else
#define CACTUS_TRACE_GUARD_                                                                        \
    __attribute__((cleanup(cactus_trace_close_scope_), unused)) const cactus_trace_scope_
#endif

template <typename Type>
CACTUS_TRACE_INLINE_ void cactus_trace_number_(cactus_trace_marker_ marker, unsigned kind,
                                               Type value)
{
    if (cactus_trace_class_<Type>::real)
        cactus_trace_real_(marker, kind, static_cast<double>(value));
    else if (cactus_trace_class_<Type>::is_unsigned)
        cactus_trace_unsigned_(marker, kind, static_cast<uint64_t>(value));
    else
        cactus_trace_signed_(marker, kind, static_cast<int64_t>(value));
}

template <typename Type>
CACTUS_TRACE_INLINE_ void cactus_trace_any_(cactus_trace_marker_ marker, unsigned kind, Type value)
{
    cactus_trace_number_(marker, kind, value);
}

template <typename Type>
CACTUS_TRACE_INLINE_ void cactus_trace_any_(cactus_trace_marker_ marker, unsigned kind, Type *text)
{
    cactus_trace_string_(marker, kind, text);
}

/* The plus turns an enum into its number. */
template <typename Type, typename cactus_trace_enable_if_<!__is_class(Type)>::type = true>
CACTUS_TRACE_INLINE_ uint64_t cactus_trace_budget_(Type ns)
{
    if (cactus_trace_class_<decltype(+ns)>::real)
        return cactus_trace_real_budget_(static_cast<double>(ns));
    if (cactus_trace_class_<decltype(+ns)>::is_unsigned)
        return static_cast<uint64_t>(ns);
    return cactus_trace_signed_budget_(static_cast<int64_t>(ns));
}

/* For a class that converts to a number, such as std::atomic. */
template <typename Type, typename cactus_trace_enable_if_<__is_class(Type)>::type = true>
CACTUS_TRACE_INLINE_ uint64_t cactus_trace_budget_(const Type &ns)
{
    return cactus_trace_budget_(+const_cast<Type &>(ns));
}
}

#define CACTUS_TRACE_BUDGET_(ns) cactus_trace_budget_(ns)
#define CACTUS_TRACE_COUNTER_(name, value)                                                         \
    CACTUS_TRACE_AT_RUN_TIME_(                                                                     \
        cactus_trace_number_(CACTUS_TRACE_NAMED_(name), CACTUS_TRACE_IS_COUNTER_, value))
#define CACTUS_TRACE_VALUE_(kind, name, value)                                                     \
    CACTUS_TRACE_AT_RUN_TIME_(cactus_trace_any_(CACTUS_TRACE_NAMED_(name), kind, value))

#else

struct cactus_trace_scope_ {
    uint32_t id;
};

CACTUS_TRACE_INLINE_ void cactus_trace_close_scope_(const struct cactus_trace_scope_ *scope)
{
    cactus_trace_end_scope_(scope->id);
}

CACTUS_TRACE_INLINE_ void cactus_trace_float_(struct cactus_trace_marker_ marker, unsigned kind,
                                              float value)
{
    cactus_trace_real_(marker, kind, (double)value);
}

CACTUS_TRACE_INLINE_ void cactus_trace_long_double_(struct cactus_trace_marker_ marker,
                                                    unsigned kind, long double value)
{
    cactus_trace_real_(marker, kind, (double)value);
}

CACTUS_TRACE_INLINE_ uint64_t cactus_trace_unsigned_budget_(uint64_t ns)
{
    return ns;
}

CACTUS_TRACE_INLINE_ uint64_t cactus_trace_float_budget_(float ns)
{
    return cactus_trace_real_budget_((double)ns);
}

CACTUS_TRACE_INLINE_ uint64_t cactus_trace_long_double_budget_(long double ns)
{
    return cactus_trace_real_budget_((double)ns);
}

/* clang-format off */
#define CACTUS_TRACE_BUDGET_(ns)                                                                   \
    _Generic((ns),                                                                                 \
        float: cactus_trace_float_budget_,                                                         \
        double: cactus_trace_real_budget_,                                                         \
        long double: cactus_trace_long_double_budget_,                                             \
        unsigned long: cactus_trace_unsigned_budget_,                                              \
        unsigned long long: cactus_trace_unsigned_budget_,                                         \
        default: cactus_trace_signed_budget_)(ns)
#define CACTUS_TRACE_NUMBERS_                                                                      \
    float: cactus_trace_float_,                                                                    \
    double: cactus_trace_real_,                                                                    \
    long double: cactus_trace_long_double_,                                                        \
    unsigned long: cactus_trace_unsigned_,                                                         \
    unsigned long long: cactus_trace_unsigned_,                                                    \
    default: cactus_trace_signed_
#define CACTUS_TRACE_STRINGS_                                                                      \
    char *: cactus_trace_string_,                                                                  \
    const char *: cactus_trace_string_,                                                            \
    void *: cactus_trace_string_
/* clang-format on */

#define CACTUS_TRACE_GUARD_                                                                        \
    __attribute__((cleanup(cactus_trace_close_scope_), unused)) const struct cactus_trace_scope_
#define CACTUS_TRACE_COUNTER_(name, value)                                                         \
    _Generic((value), CACTUS_TRACE_NUMBERS_)(CACTUS_TRACE_NAMED_(name), CACTUS_TRACE_IS_COUNTER_,  \
                                             value)
#define CACTUS_TRACE_VALUE_(kind, name, value)                                                     \
    _Generic((value), CACTUS_TRACE_STRINGS_, CACTUS_TRACE_NUMBERS_)(CACTUS_TRACE_NAMED_(name),     \
                                                                    kind, value)

#endif

#endif
