/* Formats a log record as printf would have. */
#pragma once

#include "stream/event.h"

struct ct_log_text {
    char text[CT_TEXT_MAX + 1];
    uint16_t length;
    bool cut; /* a string in it, or the whole, was too long */
};

/* `header` is the record's third word; its arguments follow it. */
void ct_log_format(struct ct_log_text *message, const char *format, const uint64_t *header);

/* The word after the message whose header that is. */
const uint64_t *ct_log_end(const uint64_t *header);
