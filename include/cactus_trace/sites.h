/* Private: gives each marker its site and its unit, and attaches the units as the module loads. */
#ifndef CACTUS_TRACE_SITES_H
#define CACTUS_TRACE_SITES_H

#include "routines.h"

#ifdef __cplusplus
#include "names.h"
#endif

/* Defined here so that a definition after the header, which would do nothing, draws a warning. */
#ifndef CACTUS_TRACE_CATEGORY
#define CACTUS_TRACE_CATEGORY "default"
#endif

#define CACTUS_TRACE_QUOTE_(tokens) #tokens
#define CACTUS_TRACE_STRING_(macro) CACTUS_TRACE_QUOTE_(macro)
#define CACTUS_TRACE_CATEGORY_ CACTUS_TRACE_STRING_(CACTUS_TRACE_CATEGORY)

#ifdef __cplusplus
extern "C" {
#endif

/* What CACTUS_TRACE_MARKER_(name) yields. */
struct cactus_trace_marker_ {
    const struct cactus_trace_unit_ *unit;
    const struct cactus_trace_site_ *site;
};

static struct cactus_trace_unit_ cactus_trace_here_ = {
    0, 0, 0, CACTUS_TRACE_CATEGORY_, CACTUS_TRACE_NULL_, CACTUS_TRACE_NULL_};

/* Must come before any other unit of the module is attached. Only the first call does anything. */
CACTUS_TRACE_INLINE_ void cactus_trace_load_module_(void)
{
    if (cactus_trace_module_.unit.calls)
        return;
    cactus_trace_attach_(&cactus_trace_module_.unit, CACTUS_TRACE_ABI_);
    if (cactus_trace_module_.unit.calls)
        cactus_trace_library_()->prefault(CACTUS_TRACE_CAST_(uintptr_t, cactus_trace_write_begin_));
}

/* Priority 101 runs before the module's ordinary constructors, and after its destructors. */
__attribute__((constructor(101))) static void cactus_trace_load_(void)
{
    cactus_trace_load_module_();
    cactus_trace_module_.source_files++;
    cactus_trace_attach_(&cactus_trace_here_, CACTUS_TRACE_ABI_);
}

/* Rings hold the addresses of this module's sites, so the drain reads them before dlclose. */
__attribute__((destructor(101))) static void cactus_trace_unload_(void)
{
    cactus_trace_detach_(&cactus_trace_here_);
    if (--cactus_trace_module_.source_files > 0)
        return;
    for (struct cactus_trace_header_unit_ *at = cactus_trace_module_.header_units; at;
         at = at->next)
        cactus_trace_detach_(&at->unit);
    cactus_trace_detach_(&cactus_trace_module_.unit);
}

#ifdef __cplusplus

/* Each source file calls this for each marker in its headers. */
CACTUS_TRACE_ROUTINE_ void cactus_trace_load_header_marker_(cactus_trace_header_unit_ *own,
                                                            cactus_trace_site_ *site,
                                                            const char *category)
{
    if (own->unit.calls) {
        own->unit.calls->merge_category(&own->unit, site, category);
    } else if (cactus_trace_module_.unit.calls) {
        own->unit.category = site->category = category;
        own->next = cactus_trace_module_.header_units;
        cactus_trace_module_.header_units = own;
        cactus_trace_attach_(&own->unit, CACTUS_TRACE_ABI_);
    }
}
}

extern "C++" {

/*
 * A marker's data, by a type that the marker declares. Not static variables of its function: in an
 * inline function gcc exports those as GNU-unique symbols, and dlclose then never unloads the
 * module.
 */
template <typename Marker> struct __attribute__((visibility("hidden"))) cactus_trace_data_ {
    static inline cactus_trace_site_ site = Marker::site(cactus_trace_marker_name_<Marker>());
    static inline cactus_trace_header_unit_ own;
};

namespace /* NOLINT(cert-dcl59-cpp): each source file has its own */
{

template <typename Marker> struct cactus_trace_includer_ {
#ifdef __clang__
    __attribute__((constructor(102)))
#else
    __attribute__((constructor(102 + 0 * sizeof(Marker)))) /* gcc ignores a plain number here */
#endif
    static void
    load()
    {
        constexpr const char *category = Marker::site(nullptr).category;

        cactus_trace_load_header_marker_(&cactus_trace_data_<Marker>::own,
                                         &cactus_trace_data_<Marker>::site, category);
    }
};

} // namespace

/*
 * The linker keeps any one source file's copy of an inline function. So a marker in a header cannot
 * use its file's unit. It has its own, whose category all the files that include it decide at load.
 * A marker that names its category has its own unit too.
 */
template <typename Marker, bool has_own_unit>
CACTUS_TRACE_INLINE_ cactus_trace_marker_ cactus_trace_marker_of_()
{
    if constexpr (has_own_unit) {
        (void)&cactus_trace_includer_<Marker>::load;
        return {&cactus_trace_data_<Marker>::own.unit, &cactus_trace_data_<Marker>::site};
    } else {
        return {&cactus_trace_here_, &cactus_trace_data_<Marker>::site};
    }
}

__attribute__((always_inline)) constexpr bool cactus_trace_is_compile_time_()
{
    return __builtin_is_constant_evaluated();
}
}

/*
 * The type's name has no __COUNTER__, so that it is the same type in every source file. A local
 * class can read only scalar constants of its function, so the given name is split into three.
 */
#define CACTUS_TRACE_MARKER_WITH_(given, category, has_own_unit)                                   \
    __extension__({                                                                                \
        constexpr cactus_trace_given_name_ cactus_trace_given_ = cactus_trace_name_of_(given);     \
        constexpr const char *cactus_trace_text_ = cactus_trace_given_.text;                       \
        constexpr size_t cactus_trace_size_ = cactus_trace_given_.size;                            \
        constexpr cactus_trace_given_name_::form cactus_trace_form_ = cactus_trace_given_.kind;    \
        /* NOLINTNEXTLINE(bugprone-lambda-function-name) */                                        \
        constexpr const char *cactus_trace_function_ = __func__;                                   \
        constexpr const char *cactus_trace_category_ = category;                                   \
        struct cactus_trace_at_ {                                                                  \
            static constexpr cactus_trace_given_name_ name() noexcept                              \
            {                                                                                      \
                return {cactus_trace_text_, cactus_trace_size_, cactus_trace_form_};               \
            }                                                                                      \
            static constexpr cactus_trace_site_ site(const char *cactus_trace_name_) noexcept      \
            {                                                                                      \
                return {cactus_trace_name_, cactus_trace_category_, __FILE__,                      \
                        cactus_trace_function_, __LINE__};                                         \
            }                                                                                      \
        };                                                                                         \
        cactus_trace_marker_of_<cactus_trace_at_, has_own_unit>();                                 \
    })

#define CACTUS_TRACE_MARKER_(name)                                                                 \
    CACTUS_TRACE_MARKER_WITH_(name, CACTUS_TRACE_CATEGORY_, (__INCLUDE_LEVEL__ > 0))

#define CACTUS_TRACE_CONSTANT_(name) name
#define CACTUS_TRACE_FUNCTION_NAME_ cactus_trace_signature_(__PRETTY_FUNCTION__)

/* A marker in a constexpr function does nothing while the compiler evaluates that. */
#define CACTUS_TRACE_AT_RUN_TIME_(...)                                                             \
    (cactus_trace_is_compile_time_() ? void() : void(__VA_ARGS__))
#define CACTUS_TRACE_ID_AT_RUN_TIME_(...) (cactus_trace_is_compile_time_() ? 0U : (__VA_ARGS__))

/* In a lambda, since a statement expression is not allowed outside a function. */
#define CACTUS_TRACE_UNIT_() [] { return CACTUS_TRACE_MARKER_("").unit; }()

#else

#define CACTUS_TRACE_MARKER_(name)                                                                 \
    __extension__({                                                                                \
        static const struct cactus_trace_site_ cactus_trace_at_ = {name, CACTUS_TRACE_CATEGORY_,   \
                                                                   __FILE__, __func__, __LINE__};  \
        (struct cactus_trace_marker_){&cactus_trace_here_, &cactus_trace_at_};                     \
    })

#define CACTUS_TRACE_UNIT_() (&cactus_trace_here_)

/* Anything but a literal is an error. */
#define CACTUS_TRACE_CONSTANT_(name) "" name
#define CACTUS_TRACE_FUNCTION_NAME_ __func__
#define CACTUS_TRACE_AT_RUN_TIME_(...) ((void)__VA_ARGS__)
#define CACTUS_TRACE_ID_AT_RUN_TIME_(...) __VA_ARGS__

#endif

#endif
