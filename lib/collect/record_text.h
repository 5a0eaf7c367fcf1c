/* Reads the text of a record into its event. */
#pragma once

#include "collect/drain_state.h"
#include "record/ring_text.h"

/* Returns the word after the text. */
static inline const uint64_t *ct_record_read_text(struct ct_drain *drain, struct ct_event *event,
                                                  const uint64_t *at)
{
    static const char null[] = "(null)";
    uint16_t length = *at & CT_TEXT_LENGTH_MASK;

    event->value.text = *at & CT_TEXT_IS_NULL ? null : length ? (const char *)(at + 1) : "";
    event->length = *at & CT_TEXT_IS_NULL ? sizeof null - 1 : length;
    drain->misuse[CT_TEXT_TOO_LONG] += (*at & CT_TEXT_WAS_CUT) != 0;
    return at + ct_stored_text_words(*at);
}
