#include "record/ring_text.h"

#include <string.h>

#include "base/compiler.h"
#include "base/text.h"

uint64_t ct_measure_text(const char *text, size_t precision)
{
    if (!text)
        return CT_TEXT_IS_NULL;

    size_t length = strnlen(text, CT_MIN(precision, CT_RECORD_TEXT_MAX + 1));

    if (length <= CT_RECORD_TEXT_MAX)
        return length;
    return ct_text_fit(text, length, CT_RECORD_TEXT_MAX) | CT_TEXT_WAS_CUT;
}

uint64_t *ct_store_text(uint64_t *out, const void *text, uint64_t length_word)
{
    size_t length = length_word & CT_TEXT_LENGTH_MASK;

    *out = length_word;
    if (length)
        memcpy(out + 1, text, length);
    return out + ct_stored_text_words(length_word);
}
