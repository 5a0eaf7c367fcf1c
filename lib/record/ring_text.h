/* Text in a record: a length word, then the bytes, padded to a whole word and with no NUL. */
#pragma once

#include <string.h>

#include "base/compiler.h"
#include "base/text.h"

#define CT_RECORD_TEXT_MAX 512 /* CACTUS_TRACE_TEXT_MAX */

/* The parts of the length word. */
#define CT_TEXT_LENGTH_MASK 0xFFFFU
#define CT_TEXT_WAS_CUT 0x10000U
#define CT_TEXT_IS_NULL 0x20000U

/* The length word for `text`, of which no more than `precision` bytes are read. */
CT_INLINE uint64_t ct_measure_text(const char *text, size_t precision)
{
    if (!text)
        return CT_TEXT_IS_NULL;

    size_t length = strnlen(text, CT_MIN(precision, CT_RECORD_TEXT_MAX + 1));

    if (length <= CT_RECORD_TEXT_MAX)
        return length;
    return ct_text_fit(text, length, CT_RECORD_TEXT_MAX) | CT_TEXT_WAS_CUT;
}

/* How many words the text takes, with its length word. */
CT_INLINE size_t ct_stored_text_words(uint64_t length_word)
{
    return 1 +
           ((size_t)(length_word & CT_TEXT_LENGTH_MASK) + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

/* Writes the length word and the text, and returns the word after them. */
CT_INLINE uint64_t *ct_store_text(uint64_t *out, const void *text, uint64_t length_word)
{
    size_t length = length_word & CT_TEXT_LENGTH_MASK;

    *out = length_word;
    if (length)
        memcpy(out + 1, text, length);
    return out + ct_stored_text_words(length_word);
}
