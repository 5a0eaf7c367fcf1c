/* Parses printf formats, for the thread that copies a message and the drain that formats it. */
#pragma once

#include <cactus_trace/abi.h>
#include <stdbool.h>
#include <stdint.h>

#define CT_LOG_ARGUMENTS 16
#define CT_NO_ARGUMENT 0xFF
#define CT_FLAGS_MAX 16

/*
 * In a log record's header, above the level. With either of the last two flags, the top half counts
 * the words that follow. With neither, the header is that of cactus_trace_log_header_(), and it
 * counts arguments.
 */
#define CT_LOG_ERRNO_SHIFT 8
#define CT_LOG_IS_32_BIT (1U << 29) /* long has 32 bits, and long double is double */
#define CT_LOG_IS_PLAIN (1U << 30)  /* its format is "%s", whatever the site is called */
#define CT_LOG_HAS_ERRNO (1U << 31)

static inline bool ct_log_follows_format(uint64_t header)
{
    return header & (CT_LOG_HAS_ERRNO | CT_LOG_IS_PLAIN);
}

/* For a header with neither flag: a bit for each argument that is stored as text. */
static inline unsigned ct_log_texts(uint64_t header)
{
    return (uint16_t)(header >> CACTUS_TRACE_LOG_TEXTS_SHIFT_);
}

enum ct_argument_type {
    CT_ARGUMENT_INT,       /* also one that the format skips */
    CT_ARGUMENT_LONG,      /* also size_t and ptrdiff_t */
    CT_ARGUMENT_LONG_LONG, /* only where that is wider than long */
    CT_ARGUMENT_POINTER,
    CT_ARGUMENT_DOUBLE,
    CT_ARGUMENT_LONG_DOUBLE, /* two words */
    CT_ARGUMENT_STRING,
    CT_ARGUMENT_WIDE_STRING,
};

static inline bool ct_argument_is_text(unsigned type)
{
    return type == CT_ARGUMENT_STRING || type == CT_ARGUMENT_WIDE_STRING;
}

/* Whether the modifier at `length`, before an integer's `letter`, stands for the size of a long. */
static inline bool ct_is_long_modifier(const char *length, const char *letter)
{
    return letter - length == 1 &&
           (*length == 'l' || *length == 'z' || *length == 'Z' || *length == 't');
}

struct ct_printf_conversion {
    const char *start; /* at the % */
    const char *flags;
    const char *length; /* the modifier, which the letter follows */
    uint8_t flag_count;
    char letter; /* 0 if it is no valid conversion */
    uint8_t type;
    uint8_t argument; /* here and in the next two: from 0, or CT_NO_ARGUMENT */
    uint8_t width_argument;
    uint8_t precision_argument;
    int width;
    int precision; /* -1 if there is none, and 0 if an argument gives it */
};

struct ct_printf_parser {
    const char *at;
    unsigned next_argument;
};

/* Finds the next conversion and moves past it. False at the end of the format. */
bool ct_printf_next(struct ct_printf_parser *parser, struct ct_printf_conversion *conversion);

/* The arguments that a format takes. */
struct ct_printf_signature {
    uint8_t types[CT_LOG_ARGUMENTS];
    unsigned count;
    bool limits_text; /* a string has a precision */
};

void ct_printf_signature_of(const char *format, struct ct_printf_signature *signature);
