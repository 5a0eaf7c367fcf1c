/* Text in a record: a length word, then the bytes, padded to a whole word and with no NUL. */
#ifndef CT_RECORD_RING_TEXT_H
#define CT_RECORD_RING_TEXT_H

#include <stddef.h>
#include <stdint.h>

#define CT_RECORD_TEXT_MAX 512 /* CACTUS_TRACE_TEXT_MAX */

/* The parts of the length word. */
#define CT_TEXT_LENGTH_MASK 0xFFFFU
#define CT_TEXT_WAS_CUT 0x10000U
#define CT_TEXT_IS_NULL 0x20000U

/* The length word for `text`, of which no more than `precision` bytes are read. */
uint64_t ct_measure_text(const char *text, size_t precision);

/* Writes the length word and the text, and returns the word after them. */
uint64_t *ct_store_text(uint64_t *out, const void *text, uint64_t length_word);

/* How many words that takes. */
static inline size_t ct_stored_text_words(uint64_t length_word)
{
    return 1 + ((length_word & CT_TEXT_LENGTH_MASK) + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

#endif
