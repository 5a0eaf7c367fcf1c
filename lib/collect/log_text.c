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
struct job {
    char format[CT_FLAGS_MAX + 16];
    int width;
    int precision;
    char *out;
    size_t room;
};

static void locate(struct arguments *arguments, const char *format, const uint64_t *header)
{
    const uint64_t *at = header + 1;
    const uint64_t *end = at + (*header >> 32);
    bool only_numbers = !(*header & (CT_LOG_HAS_ERRNO | CT_LOG_IS_PLAIN));

    ct_printf_signature_of(format, &arguments->signature);
    for (unsigned i = 0; i < arguments->signature.count && at < end; i++) {
        unsigned type = arguments->signature.types[i];

        if (!only_numbers || type < CT_ARGUMENT_LONG_DOUBLE)
            arguments->words[i] = at;
        if (only_numbers || type < CT_ARGUMENT_LONG_DOUBLE)
            at++;
        else
            at += type == CT_ARGUMENT_LONG_DOUBLE ? 2 : ct_stored_text_words(*at);
    }
}

static int amount(const struct arguments *arguments, uint8_t index, int literal)
{
    if (index == CT_NO_ARGUMENT || !arguments->words[index])
        return literal;

    int value = (int)*arguments->words[index];

    return CT_MAX(-AMOUNT_MAX, CT_MIN(value, AMOUNT_MAX));
}

#define PRINT(job, value)                                                                          \
    snprintf((job)->out, (job)->room, (job)->format, (job)->width, (job)->precision, value)

static int print_text(const struct job *job, unsigned type, const uint64_t *words)
{
    size_t length = *words & CT_TEXT_LENGTH_MASK;
    union {
        char narrow[CT_RECORD_TEXT_MAX + sizeof(wchar_t)];
        wchar_t wide[CT_RECORD_TEXT_MAX / sizeof(wchar_t) + 1];
    } text;

    if (*words & CT_TEXT_IS_NULL) {
        bool fits = job->precision < 0 || job->precision >= (int)strlen("(null)");

        if (type == CT_ARGUMENT_STRING)
            return PRINT(job, fits ? "(null)" : "");
        return PRINT(job, fits ? L"(null)" : L"");
    }
    memset(ct_put(text.narrow, words + 1, length), 0, sizeof(wchar_t));
    return type == CT_ARGUMENT_STRING ? PRINT(job, text.narrow) : PRINT(job, text.wide);
}

static int print_argument(const struct job *job, unsigned type, const uint64_t *words)
{
    union {
        void *pointer;
        double real;
        long double long_real;
    } value;

    if (type >= CT_ARGUMENT_STRING)
        return print_text(job, type, words);
    if (type == CT_ARGUMENT_INT)
        return PRINT(job, (int)*words);
    if (type == CT_ARGUMENT_LONG)
        return PRINT(job, (long)*words);
    if (type == CT_ARGUMENT_LONG_DOUBLE) {
        memcpy(&value, words, sizeof value.long_real);
        return PRINT(job, value.long_real);
    }
    memcpy(&value, words, sizeof *words);
    return type == CT_ARGUMENT_DOUBLE ? PRINT(job, value.real) : PRINT(job, value.pointer);
}

static void append(struct ct_log_text *message, const char *text, size_t length)
{
    size_t fit = CT_MIN(length, (size_t)(CT_TEXT_MAX - message->length));

    memcpy(message->text + message->length, text, fit);
    message->length = (uint16_t)(message->length + fit);
    message->cut |= fit < length;
}

static void convert(struct ct_log_text *message, const struct arguments *arguments,
                    const struct ct_printf_conversion *it, const char *end)
{
    const uint64_t *words = it->argument == CT_NO_ARGUMENT ? NULL : arguments->words[it->argument];
    bool has_errno = it->letter == 'm' && (arguments->header & CT_LOG_HAS_ERRNO);
    struct job job = {
        .width = amount(arguments, it->width_argument, it->width),
        .precision = amount(arguments, it->precision_argument, it->precision),
        .out = message->text + message->length,
        .room = sizeof message->text - message->length,
    };

    if (it->letter == 'n')
        return;
    if (!has_errno && (!words || arguments->signature.types[it->argument] != it->type)) {
        append(message, it->start, it->letter == '%' ? 1 : (size_t)(end - it->start));
        return;
    }

    char *out = ct_put(CT_PUT_LITERAL(job.format, "%"), it->flags, it->flag_count);

    ct_put(CT_PUT_LITERAL(out, "*.*"), it->length, (size_t)(end - it->length));
    errno = (uint16_t)(arguments->header >> CT_LOG_ERRNO_SHIFT);

    int printed = has_errno ? PRINT(&job, 0) : print_argument(&job, it->type, words);
    size_t length = printed < 0 ? 0 : (size_t)printed;

    message->length = (uint16_t)(message->length + CT_MIN(length, job.room - 1));
    message->cut |= length >= job.room ||
                    (words && it->type >= CT_ARGUMENT_STRING && (*words & CT_TEXT_WAS_CUT));
}

void ct_log_format(struct ct_log_text *message, const char *format, const uint64_t *header)
{
    struct ct_printf_parser reader = {.at = *header & CT_LOG_IS_PLAIN ? "%s" : format};
    struct arguments arguments = {.header = *header};
    struct ct_printf_conversion conversion;
    const char *done = reader.at;

    message->length = 0;
    message->cut = false;
    locate(&arguments, reader.at, header);
    for (; ct_printf_next(&reader, &conversion); done = reader.at) {
        append(message, done, (size_t)(conversion.start - done));
        convert(message, &arguments, &conversion, reader.at);
    }
    append(message, done, (size_t)(reader.at - done));
}
