/*
 * Private: the records that Tracy's zones, plots, frames, messages and fibers become, in C and C++.
 */
#ifndef CACTUS_TRACE_TRACY_EVENTS_H
#define CACTUS_TRACE_TRACY_EVENTS_H

#include <stdarg.h>
#include <stdio.h>

#include "../cactus_trace.h"

/* In a static function: a marker of the source file, with no place in it. */
#define CACTUS_TRACE_TRACY_MARKER_(name)                                                           \
    __extension__({                                                                                \
        static const struct cactus_trace_site_ site = {name, CACTUS_TRACE_CATEGORY_, "", "", 0};   \
        const struct cactus_trace_marker_ made = {&cactus_trace_here_, &site};                     \
        made;                                                                                      \
    })

/* For a record that has its name as text. */
CACTUS_TRACE_INLINE_ struct cactus_trace_marker_ cactus_trace_tracy_unnamed_(void)
{
    return CACTUS_TRACE_TRACY_MARKER_("tracy");
}

/*
 * Tracy takes any lasting pointer as the name of a plot or a frame. One that is a constant goes
 * into the marker's site, which spares the copy. Calls function(marker, name or NULL, ...).
 */
#ifdef __cplusplus
#define CACTUS_TRACE_TRACY_NAMED_(function, text, ...)                                             \
    __extension__({                                                                                \
        constexpr const char *cactus_trace_literal_ = __builtin_constant_p(text) ? (text) : "";    \
        function(CACTUS_TRACE_MARKER_(cactus_trace_literal_),                                      \
                 cactus_trace_tracy_run_time_name_(cactus_trace_literal_, text), __VA_ARGS__);     \
    })
#else
#define CACTUS_TRACE_TRACY_NAMED_(function, text, ...)                                             \
    __extension__({                                                                                \
        const struct cactus_trace_marker_ cactus_trace_named_ =                                    \
            CACTUS_TRACE_MARKER_(__builtin_constant_p(text) ? (text) : "");                        \
        function(cactus_trace_named_,                                                              \
                 cactus_trace_tracy_run_time_name_(cactus_trace_named_.site->name, text),          \
                 __VA_ARGS__);                                                                     \
    })
#endif

/* NULL if the site has the name already, as `literal`. */
CACTUS_TRACE_INLINE_ const char *cactus_trace_tracy_run_time_name_(const char *literal,
                                                                   const char *text)
{
    return literal && *literal ? CACTUS_TRACE_NULL_ : text;
}

/* With a NULL `name`, the record has its site's name. */
CACTUS_TRACE_INLINE_ void cactus_trace_tracy_record_(struct cactus_trace_marker_ marker,
                                                     const char *name, unsigned kind,
                                                     uint64_t value)
{
    if (name)
        cactus_trace_record_text_(marker, kind, value, name, CACTUS_TRACE_TO_THE_NUL_);
    else
        cactus_trace_record_(marker, kind, value);
}

/* The 0U is there because C++20 deprecates adding the constants of two enums. */
CACTUS_TRACE_INLINE_ void cactus_trace_tracy_plot_(struct cactus_trace_marker_ marker,
                                                   const char *name, double value)
{
    cactus_trace_tracy_record_(marker, name, CACTUS_TRACE_IS_COUNTER_ + 0U + CACTUS_TRACE_REAL_,
                               cactus_trace_bits_(value));
}

CACTUS_TRACE_INLINE_ void cactus_trace_tracy_plot_int_(struct cactus_trace_marker_ marker,
                                                       const char *name, int64_t value)
{
    cactus_trace_tracy_record_(marker, name, CACTUS_TRACE_IS_COUNTER_,
                               CACTUS_TRACE_CONVERT_(uint64_t, value));
}

/* In the next three, a NULL name is Tracy's main frame set. */
CACTUS_TRACE_INLINE_ void cactus_trace_tracy_frame_(const char *name)
{
    cactus_trace_tracy_record_(CACTUS_TRACE_TRACY_MARKER_("Frame"), name, CACTUS_TRACE_IS_FRAME_,
                               0);
}

/* As in Tracy, the start and the end of a frame are matched by the address of their name. */
CACTUS_TRACE_INLINE_ void cactus_trace_tracy_start_frame_(const char *name)
{
    cactus_trace_tracy_record_(CACTUS_TRACE_TRACY_MARKER_("Frame"), name,
                               CACTUS_TRACE_IS_ASYNC_BEGIN_, cactus_trace_address_(name));
}

CACTUS_TRACE_INLINE_ void cactus_trace_tracy_end_range_(uint64_t id)
{
    cactus_trace_record_(cactus_trace_tracy_unnamed_(), CACTUS_TRACE_IS_ASYNC_END_, id);
}

CACTUS_TRACE_INLINE_ void cactus_trace_tracy_end_frame_(const char *name)
{
    cactus_trace_tracy_end_range_(cactus_trace_address_(name));
}

/* A fiber too is known by the address of its name. */
CACTUS_TRACE_INLINE_ void cactus_trace_tracy_enter_fiber_(const char *name)
{
    if (cactus_trace_library_is_open_())
        cactus_trace_library_()->named_fiber(CACTUS_TRACE_TRACY_MARKER_("fiber").site,
                                             cactus_trace_address_(name), name);
}

/* The format of the marker for cactus_trace_tracy_message_(). */
#define CACTUS_TRACE_TRACY_FORMAT_ "%.*s"

/* `severity` is Tracy's: 0 Trace, 1 Debug, 2 Info, 3 Warning, 4 Error or 5 Fatal. */
CACTUS_TRACE_INLINE_ void cactus_trace_tracy_message_(struct cactus_trace_marker_ marker,
                                                      int severity, const char *text, size_t size)
{
    const int level = severity <= 1   ? CACTUS_TRACE_DEBUG
                      : severity == 2 ? CACTUS_TRACE_INFO
                      : severity == 3 ? CACTUS_TRACE_WARN
                                      : CACTUS_TRACE_ERROR;

    if (cactus_trace_log_gate_(marker.unit, level))
        cactus_trace_library_()->log(
            marker.site, level, CACTUS_TRACE_TRACY_FORMAT_,
            CACTUS_TRACE_CONVERT_(int, size < INT16_MAX ? size : INT16_MAX), text);
}

#define CACTUS_TRACE_TRACY_MESSAGE_(text, size)                                                    \
    cactus_trace_tracy_message_(CACTUS_TRACE_MARKER_(CACTUS_TRACE_TRACY_FORMAT_), 2, text, size)

/* Text that is formatted on the calling thread. One byte past the limit shows that it is cut. */
struct cactus_trace_tracy_text_ {
    char text[CACTUS_TRACE_TEXT_MAX + 2];
};

__attribute__((format(printf, 2, 3), unused)) static inline const char *
/* NOLINTNEXTLINE(cert-dcl50-cpp) */
cactus_trace_tracy_format_(struct cactus_trace_tracy_text_ *out, const char *format, ...)
{
    va_list values;

    va_start(values, format);
    out->text[0] = '\0';
    vsnprintf(out->text, sizeof out->text, format, values);
    va_end(values);
    return out->text;
}

/* Calls function(id, text, size) with the formatted text, unless `id` is 0. */
#define CACTUS_TRACE_TRACY_FORMATTED_(function, id, ...)                                           \
    __extension__({                                                                                \
        struct cactus_trace_tracy_text_ cactus_trace_out_;                                         \
        const uint32_t cactus_trace_id_ = id;                                                      \
        if (cactus_trace_id_)                                                                      \
            function(cactus_trace_id_,                                                             \
                     cactus_trace_tracy_format_(&cactus_trace_out_, __VA_ARGS__),                  \
                     CACTUS_TRACE_TO_THE_NUL_);                                                    \
        cactus_trace_id_;                                                                          \
    })

/*
 * In the next three, `id` is that of the innermost span. It is 0 if that was not recorded. They
 * then record nothing, since the argument would go to the enclosing span.
 */
CACTUS_TRACE_INLINE_ void cactus_trace_tracy_zone_text_(uint32_t id, const char *text, size_t size)
{
    if (id)
        cactus_trace_record_text_(CACTUS_TRACE_TRACY_MARKER_("text"),
                                  CACTUS_TRACE_IS_ARG_ + 0U + CACTUS_TRACE_TEXT_, 0, text, size);
}

CACTUS_TRACE_INLINE_ void cactus_trace_tracy_zone_value_(uint32_t id, uint64_t value)
{
    if (id)
        cactus_trace_unsigned_(CACTUS_TRACE_TRACY_MARKER_("value"), CACTUS_TRACE_IS_ARG_, value);
}

CACTUS_TRACE_INLINE_ void cactus_trace_tracy_zone_name_(uint32_t id, const char *text, size_t size)
{
    const struct cactus_trace_marker_ no_site = {&cactus_trace_module_.unit, CACTUS_TRACE_NULL_};

    if (id)
        cactus_trace_record_text_(no_site, CACTUS_TRACE_RENAME_, 0, text, size);
}

/* Tracy's id of a section has 32 bits, and is 0 if the section is not recorded. */
CACTUS_TRACE_INLINE_ uint32_t cactus_trace_tracy_section_id_(void)
{
    return cactus_trace_is_on_(&cactus_trace_here_)
               ? CACTUS_TRACE_CONVERT_(uint32_t, cactus_trace_flow_id()) | 1U << 31
               : 0;
}

CACTUS_TRACE_INLINE_ void cactus_trace_tracy_enter_section_(uint32_t id, const char *name,
                                                            size_t size)
{
    cactus_trace_record_text_(cactus_trace_tracy_unnamed_(), CACTUS_TRACE_IS_ASYNC_BEGIN_, id, name,
                              size);
}

CACTUS_TRACE_INLINE_ void cactus_trace_tracy_leave_section_(uint32_t id)
{
    if (id)
        cactus_trace_tracy_end_range_(id);
}

#endif
