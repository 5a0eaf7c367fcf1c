/* Numbers and sentences for people. The text is returned by value: use ct_format_count(n).text. */
#pragma once

#include <stdint.h>

#include "base/compiler.h"
#include "base/text.h"

struct ct_short_text {
    char text[40];
};

struct ct_short_text ct_format_count(uint64_t count);                /* 1,234,567 */
struct ct_short_text ct_format_duration(uint64_t ns);                /* 1.402 ms: four digits */
struct ct_short_text ct_format_time(uint64_t time, uint64_t origin); /* 3.214567 s */
struct ct_short_text ct_format_change(double percent);               /* +12.5% */

static inline const char *ct_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* The two arguments for a format such as "%s span%s". */
#define CT_COUNTED(count) ct_format_count(count).text, ct_plural(count)

/* Unescaped text that is built piece by piece, and cut off when full. Zeroed, it is empty. */
struct ct_sentence {
    char text[1536];
    size_t length;
};

/* The two arguments for "%.*s" that print at most 100 bytes of a name. */
#define CT_SHORT_NAME(name) (int)ct_text_fit(name, strlen(name), 100), (name)

struct ct_sentence ct_sentence_of(const char *format, ...) CT_PRINTF(1, 2);
void ct_sentence_add(struct ct_sentence *sentence, const char *format, ...) CT_PRINTF(2, 3);
