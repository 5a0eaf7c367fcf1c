#include "collect/log_text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "base/compiler.h"
#include "base/text.h"
#include "record/printf_format.h"
#include "record/ring_text.h"

#define AMOUNT_MAX 100000

/* The formats here are made from conversions that ct_printf_next() has checked. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

struct arguments {
    uint64_t header;
    struct ct_printf_signature signature;
    const uint64_t *words[CT_LOG_ARGUMENTS]; /* NULL where the record does not fit the format */
};

/* One conversion, ready for snprintf. */
struct print_call {
    char format[CT_FLAGS_MAX + 16];
    int width;
    int precision;
    char *out;
    size_t room;
};

const uint64_t *ct_log_end(const uint64_t *header)
{
    const uint64_t *at = header + 1;

    if (ct_log_follows_format(*header))
        return at + (*header >> 32);
    for (unsigned i = 0; i < *header >> 32; i++)
        at += ct_log_texts(*header) >> i & 1 ? ct_stored_text_words(*at) : 1;
    return at;
}

/*
 * Finds each argument's words. A record that was made from the arguments' types, and not from the
 * format, holds only strings and numbers of one word. It may disagree with the format.
 */
static void locate(struct arguments *arguments, const char *format, const uint64_t *header)
{
    const uint64_t *at = header + 1;
    const uint64_t *end = ct_log_end(header);
    bool follows_format = ct_log_follows_format(*header);

    ct_printf_signature_of(format, &arguments->signature);
    for (unsigned i = 0; i < arguments->signature.count && at < end; i++) {
        unsigned type = arguments->signature.types[i];
        bool is_text = follows_format ? ct_argument_is_text(type) : ct_log_texts(*header) >> i & 1;
        bool is_wide = type == CT_ARGUMENT_LONG_DOUBLE || type == CT_ARGUMENT_WIDE_STRING;
        size_t words = is_text ? ct_stored_text_words(*at) : follows_format && is_wide ? 2 : 1;

        /* In a damaged black box, the record may not be of this format at all. */
        if (words > (size_t)(end - at) ||
            (is_text && (*at & CT_TEXT_LENGTH_MASK) > CT_RECORD_TEXT_MAX))
            return;
        if (follows_format || (!is_wide && is_text == (type == CT_ARGUMENT_STRING)))
            arguments->words[i] = at;
        at += words;
    }
}

/* A width or precision: that of the argument `index` if there is one, or else `literal`. */
static int amount(const struct arguments *arguments, uint8_t index, int literal)
{
    if (index == CT_NO_ARGUMENT || !arguments->words[index])
        return literal;

    int value = (int)*arguments->words[index];

    return CT_MAX(-AMOUNT_MAX, CT_MIN(value, AMOUNT_MAX));
}

#define PRINT(call, value)                                                                         \
    snprintf((call)->out, (call)->room, (call)->format, (call)->width, (call)->precision, value)

static int print_text(const struct print_call *call, unsigned type, const uint64_t *words)
{
    size_t length = *words & CT_TEXT_LENGTH_MASK;
    union {
        char narrow[CT_RECORD_TEXT_MAX + sizeof(wchar_t)];
        wchar_t wide[CT_RECORD_TEXT_MAX / sizeof(wchar_t) + 1];
    } text;

    if (*words & CT_TEXT_IS_NULL) {
        bool fits = call->precision < 0 || call->precision >= (int)strlen("(null)");

        if (type == CT_ARGUMENT_STRING)
            return PRINT(call, fits ? "(null)" : "");
        return PRINT(call, fits ? L"(null)" : L"");
    }
    memset(ct_put(text.narrow, words + 1, length), 0, sizeof(wchar_t));
    return type == CT_ARGUMENT_STRING ? PRINT(call, text.narrow) : PRINT(call, text.wide);
}

static int print_argument(const struct print_call *call, unsigned type, const uint64_t *words)
{
    union {
        void *pointer;
        double real;
        long double long_real;
    } value;

    if (ct_argument_is_text(type))
        return print_text(call, type, words);
    if (type == CT_ARGUMENT_INT)
        return PRINT(call, (int)*words);
    if (type == CT_ARGUMENT_LONG)
        return PRINT(call, (long)*words);
    if (type == CT_ARGUMENT_LONG_LONG)
        return PRINT(call, (long long)*words);
    if (type == CT_ARGUMENT_LONG_DOUBLE) {
        memcpy(&value, words, sizeof value.long_real);
        return PRINT(call, value.long_real);
    }
    memcpy(&value, words, sizeof *words);
    return type == CT_ARGUMENT_DOUBLE ? PRINT(call, value.real) : PRINT(call, value.pointer);
}

/*
 * Rewrites an argument from a 32-bit process as this one would have stored it, for a 64-bit command
 * that recovers its black box. Returns `wide`, or `words` if nothing differs.
 */
static const uint64_t *widen(const struct ct_printf_conversion *conversion, const char *letter,
                             const uint64_t *words, uint64_t wide[2])
{
    if (conversion->type == CT_ARGUMENT_LONG_DOUBLE) {
        double real;

        memcpy(&real, words, sizeof real);
        memcpy(wide, &(long double){real}, sizeof(long double));
    } else if (conversion->type == CT_ARGUMENT_POINTER ||
               (conversion->type == CT_ARGUMENT_LONG &&
                ct_is_long_modifier(conversion->length, letter))) {
        *wide = strchr("di", *letter) ? (uint64_t)(int32_t)*words : (uint32_t)*words;
    } else {
        return words;
    }
    return wide;
}

static void append(struct ct_log_text *message, const char *text, size_t length)
{
    size_t fit = CT_MIN(length, (size_t)(CT_TEXT_MAX - message->length));

    memcpy(message->text + message->length, text, fit);
    message->length = (uint16_t)(message->length + fit);
    message->cut |= fit < length;
}

static void convert(struct ct_log_text *message, const struct arguments *arguments,
                    const struct ct_printf_conversion *conversion, const char *end)
{
    const uint64_t *words =
        conversion->argument == CT_NO_ARGUMENT ? NULL : arguments->words[conversion->argument];
    bool has_errno = conversion->letter == 'm' && (arguments->header & CT_LOG_HAS_ERRNO);
    struct print_call call = {
        .width = amount(arguments, conversion->width_argument, conversion->width),
        .precision = amount(arguments, conversion->precision_argument, conversion->precision),
        .out = message->text + message->length,
        .room = sizeof message->text - message->length,
    };

    if (conversion->letter == 'n')
        return;
    if (!has_errno &&
        (!words || arguments->signature.types[conversion->argument] != conversion->type)) {
        append(message, conversion->start,
               conversion->letter == '%' ? 1 : (size_t)(end - conversion->start));
        return;
    }

    uint64_t wide[2];

    if (words && (arguments->header & CT_LOG_IS_32_BIT))
        words = widen(conversion, end - 1, words, wide);

    char *out = ct_put(CT_PUT_LITERAL(call.format, "%"), conversion->flags, conversion->flag_count);

    ct_put(CT_PUT_LITERAL(out, "*.*"), conversion->length, (size_t)(end - conversion->length));
    errno = (uint16_t)(arguments->header >> CT_LOG_ERRNO_SHIFT);

    int printed = has_errno ? PRINT(&call, 0) : print_argument(&call, conversion->type, words);
    size_t length = printed < 0 ? 0 : (size_t)printed;

    message->length = (uint16_t)(message->length + CT_MIN(length, call.room - 1));
    message->cut |= length >= call.room ||
                    (words && ct_argument_is_text(conversion->type) && (*words & CT_TEXT_WAS_CUT));
}

void ct_log_format(struct ct_log_text *message, const char *format, const uint64_t *header)
{
    struct ct_printf_parser parser = {.at = *header & CT_LOG_IS_PLAIN ? "%s" : format};
    struct arguments arguments = {.header = *header};
    struct ct_printf_conversion conversion;
    const char *done = parser.at;

    message->length = 0;
    message->cut = false;
    locate(&arguments, parser.at, header);
    for (; ct_printf_next(&parser, &conversion); done = parser.at) {
        append(message, done, (size_t)(conversion.start - done));
        convert(message, &arguments, &conversion, parser.at);
    }
    append(message, done, (size_t)(parser.at - done));
}
