#include "table/human_text.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/number.h"
#include "base/time.h"

struct ct_short_text ct_format_count(uint64_t count)
{
    struct ct_short_text result = {0};
    char digits[CT_NUMBER_MAX];
    size_t length = (size_t)(ct_put_u64(digits, count) - digits);
    char *out = result.text;

    for (size_t i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

struct ct_short_text ct_format_duration(uint64_t ns)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    struct ct_short_text result;
    double value = (double)ns;
    size_t unit = 0;

    for (; value >= 999.95 && unit + 1 < CT_COUNT(units); unit++)
        value /= 1000;

    int decimals = unit == 0 ? 0 : value < 9.9995 ? 3 : value < 99.995 ? 2 : 1;

    snprintf(result.text, sizeof result.text, "%.*f %s", decimals, value, units[unit]);
    return result;
}

/* Rounds down, so that --from with the printed time still includes the event. */
struct ct_short_text ct_format_time(uint64_t time, uint64_t origin)
{
    struct ct_short_text result;
    uint64_t ns = time - CT_MIN(time, origin);

    snprintf(result.text, sizeof result.text, "%" PRIu64 ".%06" PRIu64 " s", ns / CT_SECOND,
             ns % CT_SECOND / CT_US);
    return result;
}

struct ct_short_text ct_format_change(double percent)
{
    struct ct_short_text result;

    snprintf(result.text, sizeof result.text, "%+.*f%%", fabs(percent) < 100 ? 1 : 0, percent);
    return result;
}

struct ct_sentence ct_sentence_of(const char *format, ...)
{
    struct ct_sentence sentence;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(sentence.text, sizeof sentence.text, format, arguments);
    va_end(arguments);
    sentence.length = strlen(sentence.text);
    return sentence;
}

void ct_sentence_add(struct ct_sentence *sentence, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(sentence->text + sentence->length, sizeof sentence->text - sentence->length, format,
              arguments);
    va_end(arguments);
    sentence->length += strlen(sentence->text + sentence->length);
}
