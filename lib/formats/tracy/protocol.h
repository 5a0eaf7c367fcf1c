/* The versions of Tracy's wire protocol, and all that differs between them. */
#pragma once

#include <stdint.h>

#include "base/strview.h"

#define CT_TRACY_PORT 8086
#define CT_TRACY_RELEASES "0.11.1, 0.12, 0.13 and 0.14"
#define CT_TRACY_VERSIONS "69, 74, 76 and 82"

/* The numbers that depend on the version. */
enum ct_tracy_constant {
    CT_TRACY_VERSION,
    CT_TRACY_HAS_DELAY,    /* a field of the welcome */
    CT_TRACY_HAS_SEVERITY, /* a byte on each message */
    /* The rest are item ids. A short form that a version lacks is 0. */
    CT_TRACY_THREAD_CONTEXT,
    CT_TRACY_ZONE_BEGIN, /* followed by its short forms, as ZONE_END is */
    CT_TRACY_ZONE_BEGIN_32,
    CT_TRACY_ZONE_BEGIN_16,
    CT_TRACY_ZONE_END,
    CT_TRACY_ZONE_END_32,
    CT_TRACY_ZONE_END_16,
    CT_TRACY_ZONE_BEGIN_INLINE,
    CT_TRACY_INLINE_LOCATION,
    CT_TRACY_ZONE_TEXT,
    CT_TRACY_ZONE_NAME,
    CT_TRACY_ZONE_COLOR,
    CT_TRACY_PLOT_INTEGER,
    CT_TRACY_PLOT_REAL,
    CT_TRACY_PLOT_CONFIG,
    CT_TRACY_MESSAGE,
    CT_TRACY_MESSAGE_COLOR,
    CT_TRACY_MESSAGE_LITERAL,
    CT_TRACY_APP_INFO,
    CT_TRACY_FRAME_MARK,
    CT_TRACY_GROUP_HINT,
    CT_TRACY_STRING,
    CT_TRACY_STRING_8,
    CT_TRACY_TERMINATE,
    CT_TRACY_REPLY_LOCATION,
    CT_TRACY_REPLY_STRING,
    CT_TRACY_REPLY_THREAD,
    CT_TRACY_REPLY_PLOT,
    CT_TRACY_REPLY_FRAME,
    CT_TRACY_REPLY_NOTHING,
    CT_TRACY_REPLY_NO_SOURCE,
    CT_TRACY_CONSTANT_COUNT
};

struct ct_tracy_protocol {
    uint8_t constant[CT_TRACY_CONSTANT_COUNT];
};

/* False for an unsupported version. */
bool ct_tracy_protocol_find(uint32_t version, struct ct_tracy_protocol *protocol);

/* The version of a release such as "0.13" or "0.13.1", or 0. */
uint32_t ct_tracy_release_version(struct ct_strview release);
uint32_t ct_tracy_newest_version(void);

/* The answer to a viewer's handshake. */
enum ct_tracy_status {
    CT_TRACY_WELCOME = 1,
    CT_TRACY_MISMATCH = 2,
    CT_TRACY_BUSY = 3,
};

enum ct_tracy_query_kind {
    CT_TRACY_ASK_TERMINATE = 0,
    CT_TRACY_ASK_STRING = 1,
    CT_TRACY_ASK_THREAD = 2,
    CT_TRACY_ASK_LOCATION = 3,
    CT_TRACY_ASK_PLOT = 4,
    CT_TRACY_ASK_FRAME = 5,
    CT_TRACY_ASK_PARAMETER = 6,
    CT_TRACY_ASK_DISCONNECT = 9,
    CT_TRACY_ASK_SOURCE = 13,
    CT_TRACY_ASK_TRANSFER = 14,
    CT_TRACY_ASK_TRANSFER_PART = 15,
};

struct ct_tracy_query {
    uint8_t kind;
    uint64_t key;
};
