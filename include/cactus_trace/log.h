/*
 * Private: CACTUS_TRACE_LOG. Where the compiler can tell that each argument is a number or a whole
 * string, a message is passed on as a word for each. Any other is passed with its format, since
 * only that says whether a pointer is a string, and how much of it to read.
 */
#ifndef CACTUS_TRACE_LOG_H
#define CACTUS_TRACE_LOG_H

#include "format_check.h"
#include "inline.h"

#ifdef __OPTIMIZE__

/* Clang's __builtin_constant_p() is 0 for any call, but asks the optimiser about a parameter. */
CACTUS_TRACE_INLINE_ bool cactus_trace_is_surely_(bool condition)
{
    return __builtin_constant_p(condition) && condition;
}

/* Whether the format has a plain "%s" for each of `count` strings, so that none is a "%.3s". */
CACTUS_TRACE_INLINE_ bool cactus_trace_reads_whole_strings_(const char *format, int count)
{
    if (__builtin_strstr(format, "%%s"))
        return false;
#pragma GCC unroll 16
    for (int i = 0; i < count; i++) {
        format = __builtin_strstr(format, "%s");
        if (!format)
            return false;
        format += 2;
    }
    return !__builtin_strstr(format, "%s");
}

/* "%m" needs errno, which takes a call. Where the compiler cannot tell, these are false. */
#define CACTUS_TRACE_NO_ERRNO_(format) cactus_trace_is_surely_(!__builtin_strstr(format, "%m"))
#define CACTUS_TRACE_WHOLE_STRINGS_(format, texts)                                                 \
    cactus_trace_is_surely_(cactus_trace_reads_whole_strings_(format, __builtin_popcount(texts)))

#else

#define CACTUS_TRACE_NO_ERRNO_(format)                                                             \
    (__builtin_constant_p(!__builtin_strstr(format, "%m")) && !__builtin_strstr(format, "%m"))
#define CACTUS_TRACE_WHOLE_STRINGS_(format, texts) false

#endif

/*
 * The gate for a message of this level, or 0 if it is not to be recorded. The hint keeps the code
 * that records in line, since a cold loop pays for each jump.
 */
CACTUS_TRACE_INLINE_ uintptr_t cactus_trace_log_gate_(const struct cactus_trace_unit_ *unit,
                                                      int level)
{
    uintptr_t gate = CACTUS_TRACE_PEEK_(unit->log_gate);

    return CACTUS_TRACE_RARE_(!gate || level < CACTUS_TRACE_PEEK_(unit->log_level)) ? 0 : gate;
}

/* `words` is as for `log_words` in struct cactus_trace_calls_. */
CACTUS_TRACE_INLINE_ void cactus_trace_log_words_(const struct cactus_trace_site_ *site,
                                                  uintptr_t gate, const uint64_t *words,
                                                  bool has_text)
{
    if (!has_text)
        cactus_trace_write_log_(site, gate, words);
    else if (CACTUS_TRACE_RARE_(!cactus_trace_write_text_log_(site, gate, words)))
        cactus_trace_library_()->log_words(site, words);
}

#define CACTUS_TRACE_LOG_(level, ...)                                                              \
    do {                                                                                           \
        if (0)                                                                                     \
            CACTUS_TRACE_CHECK_FORMAT_(__VA_ARGS__);                                               \
        CACTUS_TRACE_SEND_LOG_(CACTUS_TRACE_MARKER_("" CACTUS_TRACE_FIRST_(__VA_ARGS__, 0)),       \
                               level, CACTUS_TRACE_NO_ERRNO_(CACTUS_TRACE_FIRST_(__VA_ARGS__, 0)), \
                               __VA_ARGS__);                                                       \
    } while (0)

#ifdef __cplusplus

extern "C++" {

template <typename Type, bool = __is_enum(Type)> struct cactus_trace_class_ {
    static constexpr bool real = __builtin_classify_type(Type()) == 8; /* the floating class */
    static constexpr bool is_unsigned = !real && Type(-1) > Type(0);
};

template <typename Type>
struct cactus_trace_class_<Type, true> : cactus_trace_class_<__underlying_type(Type)> {
};

/* Each stores the argument as a word, and returns false if one word cannot hold it. */
template <typename Type> CACTUS_TRACE_INLINE_ bool cactus_trace_word_(uint64_t *word, Type value)
{
    *word = cactus_trace_class_<Type>::real ? cactus_trace_bits_(static_cast<double>(value))
                                            : static_cast<uint64_t>(value);
    return sizeof value <= sizeof *word && !__is_same(Type, long double); /* 8 bytes on ARM */
}

template <typename Type> CACTUS_TRACE_INLINE_ bool cactus_trace_word_(uint64_t *, Type *)
{
    return false;
}

CACTUS_TRACE_INLINE_ bool cactus_trace_word_(uint64_t *, decltype(nullptr))
{
    return false;
}

CACTUS_TRACE_INLINE_ bool cactus_trace_word_(uint64_t *word, const char *text)
{
    *word = cactus_trace_address_(text);
    return true;
}

CACTUS_TRACE_INLINE_ bool cactus_trace_word_(uint64_t *word, char *text)
{
    *word = cactus_trace_address_(text);
    return true;
}

/* A bit for each type that is a string, with the first lowest. */
template <typename... Types> CACTUS_TRACE_INLINE_ unsigned cactus_trace_texts_()
{
    __attribute__((unused)) unsigned position = 0;
    unsigned texts = 0;

    ((texts |= unsigned{__is_same(Types, const char *) || __is_same(Types, char *)} << position++),
     ...);
    return texts;
}

/* std::enable_if, since this header includes none of the C++ library. */
template <bool condition> struct cactus_trace_enable_if_ {
};

template <> struct cactus_trace_enable_if_<true> {
    using type = bool;
};

/* cactus_trace.hpp has the overload for classes, which must not be copied. */
template <typename... Types,
          typename cactus_trace_enable_if_<!(__is_class(Types) || ...)>::type = true>
CACTUS_TRACE_INLINE_ void cactus_trace_send_log_(cactus_trace_marker_ marker, int level,
                                                 bool no_errno, const char *format, Types... values)
{
    static_assert(sizeof...(values) <= 16, "CACTUS_TRACE_LOG takes up to 16 arguments");

    const uintptr_t gate = cactus_trace_log_gate_(marker.unit, level);

    if (CACTUS_TRACE_RARE_(!gate))
        return;

    const unsigned texts = cactus_trace_texts_<Types...>();
    uint64_t words[1 + sizeof...(values)] = {
        cactus_trace_log_header_(level, sizeof...(values), texts)};
    __attribute__((unused)) uint64_t *word = words;

    if ((no_errno && ... && cactus_trace_word_(++word, values)) &&
        (!texts || CACTUS_TRACE_WHOLE_STRINGS_(format, texts)))
        cactus_trace_log_words_(marker.site, gate, words, texts != 0);
    else
        cactus_trace_library_()->log(marker.site, level, format,
                                     cactus_trace_printf_value_(values)...);
}
}

#define CACTUS_TRACE_SEND_LOG_(...) CACTUS_TRACE_AT_RUN_TIME_(cactus_trace_send_log_(__VA_ARGS__))

#else

/* Applies `f` to each argument after the format. */
#define CACTUS_TRACE_EACH_(f, ...)                                                                 \
    CACTUS_TRACE_EACH_OF_(CACTUS_TRACE_COUNT_(__VA_ARGS__), f, __VA_ARGS__)
#define CACTUS_TRACE_EACH_OF_(count, ...) CACTUS_TRACE_EACH_N_(count, __VA_ARGS__)
#define CACTUS_TRACE_EACH_N_(count, ...) CACTUS_TRACE_EACH_##count##_(__VA_ARGS__)
#define CACTUS_TRACE_COUNT_(...)                                                                   \
    CACTUS_TRACE_PICK_(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0)
#define CACTUS_TRACE_PICK_(format, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, count, ...) count
#define CACTUS_TRACE_EACH_0_(f, format)
#define CACTUS_TRACE_EACH_1_(f, format, x) f(x)
#define CACTUS_TRACE_EACH_2_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_1_(f, format, __VA_ARGS__)
#define CACTUS_TRACE_EACH_3_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_2_(f, format, __VA_ARGS__)
#define CACTUS_TRACE_EACH_4_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_3_(f, format, __VA_ARGS__)
#define CACTUS_TRACE_EACH_5_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_4_(f, format, __VA_ARGS__)
#define CACTUS_TRACE_EACH_6_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_5_(f, format, __VA_ARGS__)
#define CACTUS_TRACE_EACH_7_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_6_(f, format, __VA_ARGS__)
#define CACTUS_TRACE_EACH_8_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_7_(f, format, __VA_ARGS__)
#define CACTUS_TRACE_EACH_9_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_8_(f, format, __VA_ARGS__)
#define CACTUS_TRACE_EACH_10_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_9_(f, format, __VA_ARGS__)
#define CACTUS_TRACE_EACH_11_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_10_(f, format, __VA_ARGS__)
#define CACTUS_TRACE_EACH_12_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_11_(f, format, __VA_ARGS__)
#define CACTUS_TRACE_EACH_13_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_12_(f, format, __VA_ARGS__)
#define CACTUS_TRACE_EACH_14_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_13_(f, format, __VA_ARGS__)
#define CACTUS_TRACE_EACH_15_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_14_(f, format, __VA_ARGS__)
#define CACTUS_TRACE_EACH_16_(f, format, x, ...) f(x) CACTUS_TRACE_EACH_15_(f, format, __VA_ARGS__)

/* clang-format off */
#define CACTUS_TRACE_IS_REAL_(x) _Generic((x), float: 1, double: 1, default: 0)
#define CACTUS_TRACE_AS_REAL_(x) _Generic((x), float: (x), double: (x), default: 0.0)
#define CACTUS_TRACE_IS_WIDE_(x) _Generic((x), long double: 1, default: 0)
#define CACTUS_TRACE_IS_STRING_(x) _Generic((x), char *: 1U, const char *: 1U, default: 0U)
/* clang-format on */

/* Class 5 is a pointer. */
#define CACTUS_TRACE_AND_FITS_(x)                                                                  \
    &&(__builtin_classify_type(x) != 5 || CACTUS_TRACE_IS_STRING_(x)) && !CACTUS_TRACE_IS_WIDE_(x)
#define CACTUS_TRACE_AND_WORD_(x)                                                                  \
    , __builtin_choose_expr(                                                                       \
          CACTUS_TRACE_IS_REAL_(x), cactus_trace_bits_((double)CACTUS_TRACE_AS_REAL_(x)),          \
          (uint64_t) __builtin_choose_expr(__builtin_classify_type(x) == 5, (uintptr_t)(x), (x)))
#define CACTUS_TRACE_EVALUATE_(x) (void)(x);

/* This expands to "first + 2 * (second + 2 * (0))": a bit for each string. */
#define CACTUS_TRACE_TEXTS_(...)                                                                   \
    (CACTUS_TRACE_EACH_(CACTUS_TRACE_OPEN_BIT_,                                                    \
                        __VA_ARGS__) 0 CACTUS_TRACE_EACH_(CACTUS_TRACE_CLOSE_BIT_, __VA_ARGS__))
#define CACTUS_TRACE_OPEN_BIT_(x) CACTUS_TRACE_IS_STRING_(x) + 2 * (
#define CACTUS_TRACE_CLOSE_BIT_(x) )

/* clang-format off */
#define CACTUS_TRACE_SEND_LOG_(marker, level, no_errno, ...)                                       \
    const struct cactus_trace_marker_ cactus_trace_logger_ = marker;                               \
    enum { cactus_trace_texts_ = CACTUS_TRACE_TEXTS_(__VA_ARGS__) };                               \
    const int cactus_trace_level_ = (int)(level);                                                  \
    const uintptr_t cactus_trace_gate_ =                                                           \
        cactus_trace_log_gate_(cactus_trace_logger_.unit, cactus_trace_level_);                    \
    if (CACTUS_TRACE_RARE_(!cactus_trace_gate_)) {                                                 \
        CACTUS_TRACE_EACH_(CACTUS_TRACE_EVALUATE_, __VA_ARGS__)                                    \
    } else if ((no_errno) CACTUS_TRACE_EACH_(CACTUS_TRACE_AND_FITS_, __VA_ARGS__) &&               \
               (!cactus_trace_texts_ || CACTUS_TRACE_WHOLE_STRINGS_(                               \
                   CACTUS_TRACE_FIRST_(__VA_ARGS__, 0), cactus_trace_texts_))) {                   \
        const uint64_t cactus_trace_words_[] = {                                                   \
            cactus_trace_log_header_(cactus_trace_level_, CACTUS_TRACE_COUNT_(__VA_ARGS__),        \
                                     cactus_trace_texts_)                                          \
            CACTUS_TRACE_EACH_(CACTUS_TRACE_AND_WORD_, __VA_ARGS__)};                              \
        cactus_trace_log_words_(cactus_trace_logger_.site, cactus_trace_gate_,                     \
                                cactus_trace_words_, cactus_trace_texts_ != 0);                    \
    } else                                                                                         \
        cactus_trace_library_()->log(cactus_trace_logger_.site, cactus_trace_level_, __VA_ARGS__)
/* clang-format on */

#endif

#endif
