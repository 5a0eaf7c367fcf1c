/*
 * cactus_trace for C++17: all of cactus_trace.h, with the types of the standard library.
 *
 *     CACTUS_TRACE_SCOPE_DEADLINE("tick", release, 1ms);  // a steady_clock time and a duration
 *     CACTUS_TRACE_SCOPE_DYNAMIC(joint.name);             // a std::string or std::string_view
 *     CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%s is ready", joint.name);
 *
 * Nothing here allocates, locks or throws. Names that end in an underscore are private.
 */
#ifndef CACTUS_TRACE_HPP
#define CACTUS_TRACE_HPP

#include <string_view>
#include <utility>

#include "cactus_trace.h"
#include "std_types.hpp"

#ifndef CACTUS_TRACE_DISABLE

/* CACTUS_TRACE_SCOPE in a category of its own, whatever that of its source file is. */
#define CACTUS_TRACE_SCOPE_IN(category, name)                                                      \
    CACTUS_TRACE_SCOPE_(CACTUS_TRACE_SITE_IN(category, name))

/* A constant name with its place in the source, and perhaps a category of its own, for a Span. */
#define CACTUS_TRACE_SITE(name) CACTUS_TRACE_MARKER_(name)
#define CACTUS_TRACE_SITE_IN(category, name) CACTUS_TRACE_MARKER_WITH_(name, category, true)

/* The site of a Span that is given none. Static, so that it has its source file's category. */
static const cactus_trace_site_ cactus_trace_span_site_ = {"span", CACTUS_TRACE_CATEGORY_, "", "",
                                                           0};

namespace cactus_trace
{

using Site = cactus_trace_marker_;

/*
 * A span from its construction to end() or its destruction. It need not nest, and keeps its true
 * time if it is moved, held across co_await, or ended on another thread. It is drawn as an async
 * range.
 */
class Span
{
  public:
    Span() noexcept = default;

    __attribute__((always_inline)) explicit Span(Site site) noexcept
        : site_(site), id_(new_id(site))
    {
        if (id_)
            cactus_trace_record_(site, CACTUS_TRACE_IS_ASYNC_BEGIN_, id_);
    }

    /* Named at run time. The text is copied. */
    __attribute__((always_inline)) explicit Span(std::string_view text,
                                                 Site site = {&cactus_trace_here_,
                                                              &cactus_trace_span_site_}) noexcept
        : site_(site), id_(new_id(site))
    {
        if (id_)
            cactus_trace_record_view_(site, CACTUS_TRACE_IS_ASYNC_BEGIN_, id_, text);
    }

    Span(Span &&other) noexcept : site_(other.site_), id_(std::exchange(other.id_, 0))
    {
    }

    Span &operator=(Span &&other) noexcept
    {
        const uint64_t id = std::exchange(other.id_, 0);

        end();
        site_ = other.site_;
        id_ = id;
        return *this;
    }

    __attribute__((always_inline)) ~Span()
    {
        end();
    }

    /* Does nothing if the span has ended, or has been moved from. */
    __attribute__((always_inline)) void end() noexcept
    {
        if (id_)
            cactus_trace_record_(site_, CACTUS_TRACE_IS_ASYNC_END_, std::exchange(id_, 0));
    }

  private:
    __attribute__((always_inline)) static uint64_t new_id(Site site) noexcept
    {
        return cactus_trace_is_on_(site.unit) ? cactus_trace_flow_id() : 0;
    }

    Site site_ = {};
    uint64_t id_ = 0; /* 0 if there is no begin to end */
};

} // namespace cactus_trace

#else

#define CACTUS_TRACE_SCOPE_IN(category, name) CACTUS_TRACE_USE_(category, name)
#define CACTUS_TRACE_SITE(name) ((void)sizeof(name), cactus_trace::Site{})
#define CACTUS_TRACE_SITE_IN(category, name) ((void)sizeof(category), CACTUS_TRACE_SITE(name))

namespace cactus_trace
{

/* Inline, so that files which are built with and without tracing can be linked together. */
inline namespace disabled_
{

struct Site {
};

class __attribute__((unused)) Span
{
  public:
    Span() noexcept = default;
    Span(Span &&) noexcept = default;
    Span &operator=(Span &&) noexcept = default;

    __attribute__((always_inline)) explicit Span(Site) noexcept
    {
    }

    __attribute__((always_inline)) explicit Span(std::string_view, Site = {}) noexcept
    {
    }

    __attribute__((always_inline)) void end() noexcept
    {
    }
};

} // namespace disabled_
} // namespace cactus_trace

#endif

#endif
