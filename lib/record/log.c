/* Copies a log message's arguments into the ring, in the order in which they were passed. */
#include <cactus_trace/cursor.h>
#include <stdarg.h>
#include <string.h>
#include <wchar.h>

#include "record/clock.h"
#include "record/printf_format.h"
#include "record/producer.h"
#include "record/ring_text.h"
#include "record/slow_path.h"

union argument {
    uint64_t words[2];
    double real;
    long double long_real;
    struct {
        const void *start;
        uint64_t length_word; /* until it is measured: the most bytes that the format reads */
    } text;
};

/* Room for `words` words after the header, or NULL with the loss counted. */
static uint64_t *open_record(struct ct_producer **self, const struct cactus_trace_site_ *site,
                             uint64_t header, size_t words)
{
    if (!(*self = ct_producer_enter())) {
        ct_producer_lose_nested(false);
        return NULL;
    }

    uint64_t *out = ct_producer_room(*self, 3 + words, CT_NEW);

    if (!out) {
        ct_producer_lose(*self, false);
        ct_producer_leave(*self);
        return NULL;
    }
    out[0] = (uintptr_t)site + CACTUS_TRACE_IS_LOG_;
    out[1] = ct_tick();
    out[2] = header | (sizeof(long) == 4 ? CT_LOG_IS_32_BIT : 0);
    return out + 3;
}

static void close_record(struct ct_producer *self, uint64_t *end)
{
    ct_producer_publish(self, end);
    ct_producer_leave(self);
}

void ct_record_log_words(const struct cactus_trace_site_ *site, const uint64_t *words)
{
    const uint64_t *const values = words + 1;
    const unsigned count = (unsigned)(words[0] >> 32);
    const unsigned texts = ct_log_texts(words[0]);
    uint64_t length_words[CT_LOG_ARGUMENTS];
    size_t stored = count;
    struct ct_producer *self;

    for (unsigned rest = texts; rest; rest &= rest - 1) {
        int i = __builtin_ctz(rest);

        length_words[i] = ct_measure_text((const char *)(uintptr_t)values[i], SIZE_MAX);
        stored += ct_stored_text_words(length_words[i]) - 1;
    }

    uint64_t *out = open_record(&self, site, words[0], stored);

    if (!out)
        return;
    for (unsigned i = 0; i < count; i++) {
        if (texts >> i & 1)
            out = ct_store_text(out, (const char *)(uintptr_t)values[i], length_words[i]);
        else
            *out++ = values[i];
    }
    close_record(self, out);
}

void ct_record_plain_log(const struct cactus_trace_site_ *site, int level, const char *text)
{
    struct ct_producer *self;
    uint64_t length_word = ct_measure_text(text, SIZE_MAX);
    size_t words = ct_stored_text_words(length_word);
    uint64_t *out = open_record(&self, site,
                                cactus_trace_log_header_(level, words, 0) | CT_LOG_IS_PLAIN, words);

    if (out)
        close_record(self, ct_store_text(out, text, length_word));
}

static void fetch(union argument *argument, unsigned type, va_list *list)
{
    if (type == CT_ARGUMENT_INT)
        argument->words[0] = (uint64_t)va_arg(*list, int);
    else if (type == CT_ARGUMENT_LONG)
        argument->words[0] = va_arg(*list, unsigned long);
    else if (sizeof(long) < sizeof(long long) && type == CT_ARGUMENT_LONG_LONG)
        argument->words[0] = va_arg(*list, unsigned long long);
    else if (type == CT_ARGUMENT_DOUBLE)
        argument->real = va_arg(*list, double);
    else if (type == CT_ARGUMENT_LONG_DOUBLE)
        argument->long_real = va_arg(*list, long double);
    else
        argument->text.start = va_arg(*list, const void *);
}

/* A string with a precision need not end in a NUL, so nothing past that may be read. */
static void find_precisions(const char *format, const uint8_t *types, union argument *arguments)
{
    struct ct_printf_parser parser = {.at = format};
    struct ct_printf_conversion conversion;

    while (ct_printf_next(&parser, &conversion)) {
        if (conversion.argument == CT_NO_ARGUMENT ||
            !ct_argument_is_text(types[conversion.argument]))
            continue;

        uint64_t *most = &arguments[conversion.argument].text.length_word;
        int precision = conversion.precision_argument == CT_NO_ARGUMENT
                            ? conversion.precision
                            : (int)arguments[conversion.precision_argument].words[0];

        *most = precision < 0 ? SIZE_MAX : CT_MAX(*most, (uint64_t)precision);
    }
}

static uint64_t measure_wide_text(const wchar_t *text, size_t precision)
{
    const size_t most = CT_RECORD_TEXT_MAX / sizeof *text;
    size_t count = 0;

    if (!text)
        return CT_TEXT_IS_NULL;
    /* Volatile, or the compiler might call wcsnlen(), whose code may not be resident. */
    while (count < precision && count <= most && ((const volatile wchar_t *)text)[count])
        count++;
    return count <= most ? count * sizeof *text : CT_RECORD_TEXT_MAX | CT_TEXT_WAS_CUT;
}

/* Returns how many words the argument takes in the record. */
static size_t measure(union argument *argument, unsigned type)
{
    if (!ct_argument_is_text(type))
        return type == CT_ARGUMENT_LONG_DOUBLE ? 2 : 1;

    const size_t most = (size_t)argument->text.length_word;

    argument->text.length_word = type == CT_ARGUMENT_STRING
                                     ? ct_measure_text(argument->text.start, most)
                                     : measure_wide_text(argument->text.start, most);
    return ct_stored_text_words(argument->text.length_word);
}

static uint64_t *store(uint64_t *out, const union argument *argument, unsigned type)
{
    if (ct_argument_is_text(type))
        return ct_store_text(out, argument->text.start, argument->text.length_word);
    *out++ = argument->words[0];
    if (type == CT_ARGUMENT_LONG_DOUBLE)
        *out++ = argument->words[1];
    return out;
}

void ct_record_log(const struct cactus_trace_site_ *site, int level, const char *format, ...)
{
    uint64_t saved_errno = (uint64_t)(uint16_t)errno << CT_LOG_ERRNO_SHIFT | CT_LOG_HAS_ERRNO;
    union argument arguments[CT_LOG_ARGUMENTS];
    struct ct_printf_signature signature;
    const uint8_t *types = signature.types;
    struct ct_producer *self;
    size_t words = 0;
    va_list list;

    ct_printf_signature_of(format, &signature);
    va_start(list, format);
    for (unsigned i = 0; i < signature.count; i++) {
        fetch(&arguments[i], types[i], &list);
        if (ct_argument_is_text(types[i]))
            arguments[i].text.length_word = signature.limits_text ? 0 : SIZE_MAX;
    }
    va_end(list);
    if (signature.limits_text)
        find_precisions(format, types, arguments);
    for (unsigned i = 0; i < signature.count; i++)
        words += measure(&arguments[i], types[i]);

    uint64_t *out =
        open_record(&self, site, cactus_trace_log_header_(level, words, 0) | saved_errno, words);

    if (!out)
        return;
    for (unsigned i = 0; i < signature.count; i++)
        out = store(out, &arguments[i], types[i]);
    close_record(self, out);
}
