/* Private: has the compiler check a log message's arguments against its format. */
#ifndef CACTUS_TRACE_FORMAT_CHECK_H
#define CACTUS_TRACE_FORMAT_CHECK_H

#define CACTUS_TRACE_FIRST_(first, ...) first

__attribute__((format(printf, 1, 2), unused)) static inline void
cactus_trace_check_format_(const char *format, ...) /* NOLINT(cert-dcl50-cpp) */
{
    (void)format;
}

#ifdef __cplusplus

extern "C++" {

/* What printf gets in place of a value. cactus_trace.hpp adds the strings of C++. */
template <typename Type> static inline Type cactus_trace_printf_value_(Type value)
{
    return value;
}

/* The promotion that passing through "..." would make, without the warning. */
__attribute__((unused)) static inline double cactus_trace_printf_value_(float value)
{
    return static_cast<double>(value);
}
}

/* It is never run. A lambda, since a macro would split an argument at a template's comma. */
#define CACTUS_TRACE_CHECK_FORMAT_(...)                                                            \
    [](const char *, const auto &...cactus_trace_values_) {                                        \
        cactus_trace_check_format_("" CACTUS_TRACE_FIRST_(__VA_ARGS__, 0),                         \
                                   cactus_trace_printf_value_(cactus_trace_values_)...);           \
    }(__VA_ARGS__)

#else

#define CACTUS_TRACE_CHECK_FORMAT_(...) cactus_trace_check_format_(__VA_ARGS__)

#endif

#endif
