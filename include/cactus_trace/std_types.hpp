/* Private: the overloads by which the macros take the strings and times of the C++ library. */
#ifndef CACTUS_TRACE_STD_TYPES_HPP
#define CACTUS_TRACE_STD_TYPES_HPP

#include <chrono>
#include <string>
#include <string_view>
#include <type_traits>

#include "cactus_trace.h"

/* For CACTUS_TRACE_CHECK_FORMAT_, which never runs: a C++ string is checked as a const char *. */
inline const char *cactus_trace_printf_value_(std::string_view text)
{
    return text.data();
}

template <typename Allocator>
using cactus_trace_std_string_ = std::basic_string<char, std::char_traits<char>, Allocator>;

template <typename Allocator>
const char *cactus_trace_printf_value_(const cactus_trace_std_string_<Allocator> &text)
{
    return text.c_str();
}

#ifdef CACTUS_TRACE_DISABLE

CACTUS_TRACE_NOTHING_ void cactus_trace_snapshot(std::string_view)
{
}

#else

constexpr cactus_trace_given_name_ cactus_trace_name_of_(std::string_view text)
{
    return {text.data(), text.size(), cactus_trace_given_name_::VIEW};
}

/* An empty view may have no data, which would read as "(null)". */
CACTUS_TRACE_INLINE_ uint32_t cactus_trace_record_view_(cactus_trace_marker_ marker, unsigned kind,
                                                        uint64_t value, std::string_view text)
{
    return cactus_trace_record_text_(marker, kind, value, text.data() ? text.data() : "",
                                     text.size());
}

CACTUS_TRACE_INLINE_ uint32_t cactus_trace_begin_dynamic_(cactus_trace_marker_ marker,
                                                          std::string_view text)
{
    return cactus_trace_record_view_(marker, CACTUS_TRACE_IS_SCOPE_DYNAMIC_, 0, text);
}

CACTUS_TRACE_INLINE_ void cactus_trace_instant_dynamic_(cactus_trace_marker_ marker,
                                                        std::string_view text)
{
    cactus_trace_record_view_(marker, CACTUS_TRACE_IS_INSTANT_, 0, text);
}

CACTUS_TRACE_INLINE_ void cactus_trace_any_(cactus_trace_marker_ marker, unsigned kind,
                                            std::string_view text)
{
    cactus_trace_record_view_(marker, kind + CACTUS_TRACE_TEXT_, 0, text);
}

template <typename Allocator>
CACTUS_TRACE_INLINE_ void cactus_trace_any_(cactus_trace_marker_ marker, unsigned kind,
                                            const cactus_trace_std_string_<Allocator> &text)
{
    cactus_trace_any_(marker, kind, std::string_view(text));
}

/* The strings of a log message or a snapshot have to end in a NUL, so a view is copied. */
class cactus_trace_terminated_view_
{
    char text[CACTUS_TRACE_TEXT_MAX + 2]; /* one byte past the limit shows that it is cut */

  public:
    /* The test for a NUL keeps the compiler from calling memcpy(), which may be bound lazily. */
    __attribute__((always_inline)) explicit cactus_trace_terminated_view_(std::string_view view)
    {
        size_t size = 0;

        for (; size < view.size() && size < sizeof text - 1 && view[size]; size++)
            text[size] = view[size];
        text[size] = '\0';
    }

    __attribute__((always_inline)) const char *c_str() const
    {
        return text;
    }
};

CACTUS_TRACE_INLINE_ void cactus_trace_snapshot_(std::string_view reason)
{
    cactus_trace_snapshot_(cactus_trace_terminated_view_(reason).c_str());
}

template <typename Type>
CACTUS_TRACE_INLINE_ decltype(auto) cactus_trace_terminated_(const Type &value)
{
    if constexpr (std::is_same_v<Type, std::string_view>)
        return cactus_trace_terminated_view_(value);
    else
        return (value);
}

template <typename Type> CACTUS_TRACE_INLINE_ auto cactus_trace_log_value_(const Type &value)
{
    if constexpr (std::is_class_v<Type>)
        return value.c_str();
    else
        return value;
}

template <typename... Types, std::enable_if_t<(std::is_class_v<Types> || ...), bool> = true>
CACTUS_TRACE_INLINE_ void cactus_trace_send_log_(cactus_trace_marker_ marker, int level,
                                                 bool no_errno, const char *format,
                                                 const Types &...values)
{
    if (cactus_trace_log_gate_(marker.unit, level))
        cactus_trace_send_log_(marker, level, no_errno, format,
                               cactus_trace_log_value_(cactus_trace_terminated_(values))...);
}

/* One that is too long for 64 bits of ns, such as seconds::max(), is no deadline. */
template <typename Count, typename Period>
CACTUS_TRACE_INLINE_ uint64_t cactus_trace_budget_(const std::chrono::duration<Count, Period> &time)
{
    const double ns = std::chrono::duration<double, std::nano>(time).count();

    if constexpr (std::is_same_v<Period, std::nano>)
        return cactus_trace_budget_(time.count());
    else if constexpr (std::is_integral_v<Count> && std::ratio_divide<Period, std::nano>::den == 1)
        return ns > 0 && ns < static_cast<double>(INT64_MAX)
                   ? cactus_trace_budget_(std::chrono::nanoseconds(time).count())
                   : cactus_trace_budget_(ns);
    else
        return cactus_trace_budget_(ns);
}

template <typename Clock, typename Duration>
CACTUS_TRACE_INLINE_ uint64_t
cactus_trace_budget_(const std::chrono::time_point<Clock, Duration> &time)
{
    static_assert(std::is_same_v<Clock, std::chrono::steady_clock>,
                  "a trace's times are those of std::chrono::steady_clock");
    return cactus_trace_budget_(time.time_since_epoch());
}

/* As a counter or an argument, a duration is its ns. */
template <typename Count, typename Period>
CACTUS_TRACE_INLINE_ void cactus_trace_number_(cactus_trace_marker_ marker, unsigned kind,
                                               std::chrono::duration<Count, Period> time)
{
    using Nanoseconds = std::chrono::duration<std::common_type_t<Count, int64_t>, std::nano>;

    cactus_trace_number_(marker, kind, std::chrono::duration_cast<Nanoseconds>(time).count());
}

#endif

#endif
