#include "formats/tracy/protocol.h"

#include "base/compiler.h"

#define COLUMNS 4

/*
 * To support a new version of Tracy, add a column here and its releases below, and name it in
 * CT_TRACY_RELEASES and CT_TRACY_VERSIONS.
 */
static const uint8_t constants[CT_TRACY_CONSTANT_COUNT][COLUMNS] = {
    [CT_TRACY_VERSION] = {69, 74, 76, 82},
    [CT_TRACY_HAS_DELAY] = {1, 1, 0, 0},
    [CT_TRACY_HAS_SEVERITY] = {0, 0, 0, 1},
    [CT_TRACY_THREAD_CONTEXT] = {59, 61, 62, 75},
    [CT_TRACY_ZONE_BEGIN] = {15, 15, 15, 19},
    [CT_TRACY_ZONE_BEGIN_32] = {0, 0, 0, 20},
    [CT_TRACY_ZONE_BEGIN_16] = {0, 0, 0, 21},
    [CT_TRACY_ZONE_END] = {17, 17, 17, 25},
    [CT_TRACY_ZONE_END_32] = {0, 0, 0, 26},
    [CT_TRACY_ZONE_END_16] = {0, 0, 0, 27},
    [CT_TRACY_ZONE_BEGIN_INLINE] = {7, 7, 7, 7},
    [CT_TRACY_INLINE_LOCATION] = {103, 105, 107, 122},
    [CT_TRACY_ZONE_TEXT] = {0, 0, 0, 0},
    [CT_TRACY_ZONE_NAME] = {1, 1, 1, 1},
    [CT_TRACY_ZONE_COLOR] = {65, 67, 68, 81},
    [CT_TRACY_PLOT_INTEGER] = {43, 45, 45, 55},
    [CT_TRACY_PLOT_REAL] = {45, 47, 47, 57},
    [CT_TRACY_PLOT_CONFIG] = {90, 92, 93, 106},
    [CT_TRACY_MESSAGE] = {2, 2, 2, 2},
    [CT_TRACY_MESSAGE_COLOR] = {3, 3, 3, 3},
    [CT_TRACY_MESSAGE_LITERAL] = {75, 77, 78, 91},
    [CT_TRACY_APP_INFO] = {6, 6, 6, 6},
    [CT_TRACY_FRAME_MARK] = {67, 69, 70, 83},
    [CT_TRACY_GROUP_HINT] = {99, 101, 102, 117},
    [CT_TRACY_STRING] = {96, 98, 99, 112},
    [CT_TRACY_STRING_8] = {0, 0, 0, 114},
    [CT_TRACY_TERMINATE] = {57, 59, 60, 73},
    [CT_TRACY_REPLY_LOCATION] = {71, 73, 74, 87},
    [CT_TRACY_REPLY_STRING] = {100, 102, 104, 119},
    [CT_TRACY_REPLY_THREAD] = {101, 103, 105, 120},
    [CT_TRACY_REPLY_PLOT] = {102, 104, 106, 121},
    [CT_TRACY_REPLY_FRAME] = {106, 108, 110, 125},
    [CT_TRACY_REPLY_NOTHING] = {92, 94, 95, 108},
    [CT_TRACY_REPLY_NO_SOURCE] = {93, 95, 96, 109},
};

static const char *const releases[COLUMNS][4] = {
    {"0.11", "0.11.1"},
    {"0.12", "0.12.0", "0.12.1", "0.12.2"},
    {"0.13", "0.13.0", "0.13.1"},
    {"0.14", "0.14.0"},
};

bool ct_tracy_protocol_find(uint32_t version, struct ct_tracy_protocol *protocol)
{
    for (size_t column = 0; column < COLUMNS; column++) {
        if (constants[CT_TRACY_VERSION][column] != version)
            continue;
        for (size_t constant = 0; constant < CT_TRACY_CONSTANT_COUNT; constant++)
            protocol->constant[constant] = constants[constant][column];
        return true;
    }
    return false;
}

uint32_t ct_tracy_release_version(struct ct_strview release)
{
    for (size_t column = 0; column < COLUMNS; column++)
        for (size_t i = 0; i < CT_COUNT(releases[0]) && releases[column][i]; i++)
            if (ct_strview_is(release, releases[column][i]))
                return constants[CT_TRACY_VERSION][column];
    return 0;
}

uint32_t ct_tracy_newest_version(void)
{
    return constants[CT_TRACY_VERSION][COLUMNS - 1];
}
