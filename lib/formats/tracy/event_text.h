/* Formats events as one line of text, for Tracy's messages and the text of zones. */
#pragma once

#include "formats/tracy/wire.h"

/* Holds each function's result, until the next call. */
struct ct_tracy_scratch {
    char text[CT_TRACY_TEXT_MAX];
};

/* The message for any event that is shown as one. An argument or a counter reads NAME=VALUE. */
struct ct_strview ct_tracy_event_text(struct ct_tracy_scratch *scratch,
                                      const struct ct_event *event);
enum ct_level ct_tracy_level_of(const struct ct_event *event);

/* KEY=VALUE. */
struct ct_strview ct_tracy_hex_text(struct ct_tracy_scratch *scratch, const char *key, uint64_t id);
struct ct_strview ct_tracy_u64_text(struct ct_tracy_scratch *scratch, const char *key,
                                    uint64_t count);
