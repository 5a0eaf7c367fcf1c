/* Private: each source file's own unit, and what the public macros expand to. */
#ifndef CACTUS_TRACE_MACROS_H
#define CACTUS_TRACE_MACROS_H

#include "inline.h"
#include "log.h"

/* Defined here so that a definition after the header, which would do nothing, draws a warning. */
#ifndef CACTUS_TRACE_CATEGORY
#define CACTUS_TRACE_CATEGORY "default"
#endif

#define CACTUS_TRACE_QUOTE_(tokens) #tokens
#define CACTUS_TRACE_STRING_(macro) CACTUS_TRACE_QUOTE_(macro)
#define CACTUS_TRACE_CATEGORY_ CACTUS_TRACE_STRING_(CACTUS_TRACE_CATEGORY)

static struct cactus_trace_unit_ cactus_trace_here_ = {
    0, 0, 0, CACTUS_TRACE_CATEGORY_, CACTUS_TRACE_NULL_, CACTUS_TRACE_NULL_};

/* Priority 101 runs before the module's ordinary constructors, and after its destructors. */
__attribute__((constructor(101))) static void cactus_trace_load_(void)
{
    cactus_trace_attach_(&cactus_trace_here_, CACTUS_TRACE_ABI_);
}

/* Rings hold the addresses of this module's sites, so the drain reads them before dlclose. */
__attribute__((destructor(101))) static void cactus_trace_unload_(void)
{
    cactus_trace_detach_(&cactus_trace_here_);
}

CACTUS_TRACE_INLINE_ uint64_t cactus_trace_flow_id_(void)
{
    uint64_t id = cactus_trace_own_id_();

    if (!CACTUS_TRACE_RARE_(id == 0))
        return id;
    return cactus_trace_here_.calls ? cactus_trace_here_.calls->flow_id()
                                    : cactus_trace_fresh_id_();
}

CACTUS_TRACE_INLINE_ void cactus_trace_snapshot_(const char *reason)
{
    cactus_trace_text_(&cactus_trace_here_, CACTUS_TRACE_NULL_, CACTUS_TRACE_IS_SNAPSHOT_, reason);
}

#define CACTUS_TRACE_SITE_(variable, name)                                                         \
    static const struct cactus_trace_site_ variable = {name, CACTUS_TRACE_CATEGORY_, __FILE__,     \
                                                       __func__, __LINE__}

#define CACTUS_TRACE_AT_SITE_(function, name, ...)                                                 \
    do {                                                                                           \
        CACTUS_TRACE_SITE_(cactus_trace_at_, name);                                                \
        function(&cactus_trace_here_, &cactus_trace_at_, __VA_ARGS__);                             \
    } while (0)

#define CACTUS_TRACE_MARK_(kind, name) CACTUS_TRACE_AT_SITE_(cactus_trace_record_, name, kind, 0)
#define CACTUS_TRACE_ID_(kind, name, id) CACTUS_TRACE_AT_SITE_(cactus_trace_record_, name, kind, id)
#define CACTUS_TRACE_FIBER_ENTER_(name, id) CACTUS_TRACE_AT_SITE_(cactus_trace_fiber_, name, id)

#define CACTUS_TRACE_OPEN_SCOPE_(function, kind, name, value, n)                                   \
    CACTUS_TRACE_SITE_(cactus_trace_site_##n##_, name);                                            \
    CACTUS_TRACE_GUARD_ cactus_trace_guard_##n##_ = {                                              \
        (function(&cactus_trace_here_, &cactus_trace_site_##n##_, kind, value), 0)}

#define CACTUS_TRACE_SCOPE_(name, n)                                                               \
    CACTUS_TRACE_OPEN_SCOPE_(cactus_trace_record_, CACTUS_TRACE_IS_SCOPE_, name, 0, n)
#define CACTUS_TRACE_SCOPE_BUDGET_(name, ns, n)                                                    \
    CACTUS_TRACE_OPEN_SCOPE_(cactus_trace_record_, CACTUS_TRACE_IS_SCOPE_BUDGET_, name,            \
                             CACTUS_TRACE_BUDGET_(ns), n)
#define CACTUS_TRACE_SCOPE_DYNAMIC_(text, n)                                                       \
    CACTUS_TRACE_OPEN_SCOPE_(cactus_trace_text_, CACTUS_TRACE_IS_SCOPE_DYNAMIC_, __func__, text, n)

CACTUS_TRACE_INLINE_ void cactus_trace_string_(const struct cactus_trace_unit_ *unit,
                                               const struct cactus_trace_site_ *site, unsigned kind,
                                               const char *text)
{
    cactus_trace_text_(unit, site, kind + CACTUS_TRACE_TEXT_, text);
}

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

#ifdef __cplusplus

extern "C++" {
namespace /* NOLINT(cert-dcl59-cpp): each source file has its own unit */
{

struct cactus_trace_scope_ {
    int unused;

    __attribute__((always_inline)) ~cactus_trace_scope_()
    {
        cactus_trace_end_(&cactus_trace_here_, CACTUS_TRACE_IS_SCOPE_END_);
    }
};

} // namespace

template <typename Type>
CACTUS_TRACE_INLINE_ void cactus_trace_number_(const cactus_trace_unit_ *unit,
                                               const cactus_trace_site_ *site, unsigned kind,
                                               Type value)
{
    if (cactus_trace_class_<Type>::real)
        cactus_trace_real_(unit, site, kind, static_cast<double>(value));
    else if (cactus_trace_class_<Type>::is_unsigned)
        cactus_trace_unsigned_(unit, site, kind, static_cast<uint64_t>(value));
    else
        cactus_trace_signed_(unit, site, kind, static_cast<int64_t>(value));
}

template <typename Type>
CACTUS_TRACE_INLINE_ void cactus_trace_any_(const cactus_trace_unit_ *unit,
                                            const cactus_trace_site_ *site, unsigned kind,
                                            Type value)
{
    cactus_trace_number_(unit, site, kind, value);
}

template <typename Type>
CACTUS_TRACE_INLINE_ void cactus_trace_any_(const cactus_trace_unit_ *unit,
                                            const cactus_trace_site_ *site, unsigned kind,
                                            Type *text)
{
    cactus_trace_string_(unit, site, kind, text);
}

template <typename Type> CACTUS_TRACE_INLINE_ uint64_t cactus_trace_budget_(Type ns)
{
    if (cactus_trace_class_<Type>::real)
        return cactus_trace_real_budget_(static_cast<double>(ns));
    if (cactus_trace_class_<Type>::is_unsigned)
        return static_cast<uint64_t>(ns);
    return cactus_trace_signed_budget_(static_cast<int64_t>(ns));
}
}

/* The plus turns an enum, or a class such as std::atomic, into its number. */
#define CACTUS_TRACE_BUDGET_(ns) cactus_trace_budget_(+(ns))
#define CACTUS_TRACE_GUARD_ __attribute__((unused)) const cactus_trace_scope_
#define CACTUS_TRACE_COUNTER_(name, value)                                                         \
    CACTUS_TRACE_AT_SITE_(cactus_trace_number_, name, CACTUS_TRACE_IS_COUNTER_, value)
#define CACTUS_TRACE_VALUE_(kind, name, value)                                                     \
    CACTUS_TRACE_AT_SITE_(cactus_trace_any_, name, kind, value)

#else

struct cactus_trace_scope_ {
    int unused;
};

CACTUS_TRACE_INLINE_ void cactus_trace_close_scope_(const struct cactus_trace_scope_ *scope)
{
    (void)scope;
    cactus_trace_end_(&cactus_trace_here_, CACTUS_TRACE_IS_SCOPE_END_);
}

CACTUS_TRACE_INLINE_ void cactus_trace_float_(const struct cactus_trace_unit_ *unit,
                                              const struct cactus_trace_site_ *site, unsigned kind,
                                              float value)
{
    cactus_trace_real_(unit, site, kind, (double)value);
}

CACTUS_TRACE_INLINE_ void cactus_trace_long_double_(const struct cactus_trace_unit_ *unit,
                                                    const struct cactus_trace_site_ *site,
                                                    unsigned kind, long double value)
{
    cactus_trace_real_(unit, site, kind, (double)value);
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
    CACTUS_TRACE_AT_SITE_(_Generic((value), CACTUS_TRACE_NUMBERS_), name,                          \
                          CACTUS_TRACE_IS_COUNTER_, value)
#define CACTUS_TRACE_VALUE_(kind, name, value)                                                     \
    CACTUS_TRACE_AT_SITE_(_Generic((value), CACTUS_TRACE_STRINGS_, CACTUS_TRACE_NUMBERS_), name,   \
                          kind, value)

#endif

#endif
