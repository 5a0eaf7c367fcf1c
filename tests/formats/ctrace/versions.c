/* Blocks that this release does not write: those of a later release, and malformed ones. */
#include "base/alloc.h"
#include "chunk/columns.h"
#include "formats/ctrace/block.h"
#include "formats/ctrace/reader.h"
#include "support/streams/feed.h"
#include "support/streams/recording.h"
#include "support/test.h"

struct text {
    const char *bytes;
    size_t size;
};

#define TEXT(literal) ((struct text){literal, sizeof(literal) - 1})

/* Records spelled out byte by byte, following docs/ctrace-format.md. */
/* clang-format off */
#define PROCESS "\1\x1d" "KEY....." "boot id........." "\0\x0e" "\1p" "\0"
#define TRACK "\2\5" "\0\0\x10\1t"
#define SITE "\3\x09" "\5" "\4tick\0\0\0"
#define SHAPE_OF_TRACK "\4\4" "\0\0\5\0" /* step 4 */
#define SHAPE_OF_BEGIN "\4\4" "\2\0\0\1" /* step 5 */
#define WINDOW "\7\6" "\0\x64\0\0\1\x7f"
#define USUAL PROCESS TRACK SITE SHAPE_OF_TRACK SHAPE_OF_BEGIN WINDOW
/* clang-format on */

/* Of version 1 if there is no position. */
static size_t put_block_at(uint8_t *block, struct text position,
                           const struct text texts[CT_COLUMN_COUNT])
{
    struct ct_byte_reader columns[CT_COLUMN_COUNT];

    for (int i = 0; i < CT_COLUMN_COUNT; i++) {
        const uint8_t *at = (const uint8_t *)(texts[i].bytes ? texts[i].bytes : "");

        columns[i] = (struct ct_byte_reader){at, at + texts[i].size, false};
    }

    uint8_t *payload = block + CT_BLOCK_HEADER_SIZE;
    uint8_t *end =
        ct_columns_pack(ct_store_bytes(payload, position.bytes, position.size), columns, false);

    ct_block_header_write(block, position.size ? 2 : 1, CT_BLOCK_OF_EVENTS,
                          (size_t)(end - payload));
    return (size_t)(end - block);
}

static size_t put_block(uint8_t *block, const struct text texts[CT_COLUMN_COUNT])
{
    return put_block_at(block, (struct text){0}, texts);
}

Test(ctrace_versions, version_2_is_as_the_manual_says_and_has_room_to_grow)
{
    /* A longer position; an origin at 110; a new kind with text; and gaps of 2,000 and 2,001. */
    const struct text position = TEXT("\x08\x64\0\0\1\x7f\0..");
    const struct text columns[CT_COLUMN_COUNT] = {
        TEXT(PROCESS TRACK SITE SHAPE_OF_TRACK SHAPE_OF_BEGIN "\x08\2\0\x6e\4\4\x30\0\3\0"),
        TEXT("\0\0\4\6\5\3\5\3"),
        TEXT("\0\1\2\xa0\x27\4\x82\x08"),
        TEXT("\0"),
        {0},
        TEXT("\3new"),
    };
    uint8_t bytes[512];
    const struct ct_recording *read =
        ct_recording_of_bytes(bytes, put_block_at(bytes, position, columns), SIZE_MAX);
    const uint64_t times[] = {110, 113, 2113, 2117, 4118};

    ct_assert_text(read->damage, "1 events of a newer release's kinds are left out\n");
    cr_assert(read->windows->count == CT_COUNT(times) && read->windows->window.time == 100 &&
              read->windows->window.process.pid == 7);
    for (size_t i = 0; i < CT_COUNT(times); i++)
        cr_assert_eq(read->windows->events[i].time, times[i]);
}

Test(ctrace_versions, what_a_later_release_adds_is_skipped)
{
    /* A record of a new type, a longer record, a new kind with text, and a new flag. */
    const struct text columns[CT_COLUMN_COUNT] = {
        TEXT(USUAL "\x20\2..\4\6\x30\0\3\0..\4\4\6\x40\1\1"),
        TEXT("\0\0\4\5\6\7\3"),
        TEXT("\1\2\3\4\5"),
        TEXT("\0\x22"),
        {0},
        TEXT("\3new"),
    };
    uint8_t bytes[512] = {0};

    ct_block_header_write(bytes, CT_CTRACE_VERSION, CT_BLOCK_OF_EVENTS + 1, 10);

    size_t size = CT_BLOCK_HEADER_SIZE + 10;
    const struct ct_recording *read =
        ct_recording_of_bytes(bytes, size + put_block(bytes + size, columns), SIZE_MAX);
    const struct ct_event *events = read->windows->events;

    ct_assert_text(read->damage, "1 events of a newer release's kinds are left out\n");
    cr_assert(read->windows->count == 4 && read->windows->window.process.pid == 7);
    cr_assert_eq(((const struct ct_track *)events[0].value.payload)->tid, 8);
    ct_assert_text(ct_event_line(&events[1]),
                   "103 kind 2 flags 0 track 0 thread 0 value 0/0 tick||:5|");
    ct_assert_text(ct_event_line(&events[2]),
                   "110 kind 6 flags 0 track 0 thread 0 value 0/0 tick||:5|");
    cr_assert(events[3].kind == CT_END && events[3].time == 115 && read->windows->stop_time == 127);
}

Test(ctrace_versions, a_malformed_block_with_valid_checksums_keeps_the_rules_and_is_reported)
{
    const struct text steps[] = {
        TEXT("\5"),           /* no track */
        TEXT("\0\0\5"),       /* an undeclared track */
        TEXT("\0\0\4\3"),     /* an end with no begin */
        TEXT("\0\0\4\5\x09"), /* an undefined shape */
        TEXT("\0\0\4\5\5\5"), /* too few times */
    };
    uint8_t bytes[512];

    for (size_t i = 0; i < CT_COUNT(steps); i++) {
        const struct text columns[CT_COLUMN_COUNT] = {TEXT(USUAL), steps[i], TEXT("\1\2\3"),
                                                      TEXT("\0")};

        ct_assert_text(ct_recording_of_bytes(bytes, put_block(bytes, columns), 1)->damage,
                       "the block at offset 0 is malformed\n");
    }
}

Test(ctrace_versions, a_flow_marker_is_moved_only_for_one_with_its_own_id)
{
    /* On three tracks: flow 1 at 150, then flow 2 at 110, then flow 1 at 120. */
    const struct text columns[CT_COLUMN_COUNT] = {
        TEXT(USUAL "\4\4\x09\0\1\0"),
        TEXT("\0\0\4\0\1\4\0\2\4\0\0\6\0\1\2\6\0\2\6"),
        TEXT("\0\0\0\x32\x28\0\x0a"),
        TEXT("\0\0\0\2\2\1"),
    };
    uint8_t bytes[512];
    const struct ct_recorded_window *recorded =
        ct_recording_of_bytes(bytes, put_block(bytes, columns), 1)->windows;

    cr_assert(recorded->count == 6 && recorded->events[3].time == 150);
    cr_assert(recorded->events[4].time == 110 && recorded->events[5].time == 150);
}

Test(ctrace_versions, a_small_file_cannot_ask_for_much_memory)
{
    static uint8_t bytes[CT_PAYLOAD_MAX], definitions[CT_PAYLOAD_MAX / 2];
    uint8_t *out = ct_store_bytes(definitions, USUAL, sizeof USUAL - 1);
    struct ct_ctrace_reader *reader = ct_ctrace_reader_new();
    struct ct_ctrace_item item;
    struct ct_error error;
    size_t most = 0, reports = 0;

    /* Each claims a track with the deepest nesting: 1.3 GB of open spans in all. */
    for (uint64_t track = 128; track < 10128; track++)
        out =
            ct_store_bytes(ct_store_uint(ct_store_bytes(out, "\5\6", 2), track), "\0\0\x80\x20", 4);

    const struct text columns[CT_COLUMN_COUNT] = {
        {(char *)definitions, (size_t)(out - definitions)}};

    size_t size = put_block(bytes, columns);
    cr_assert_eq(ct_feed(reader, bytes, size), size);
    ct_feed(reader, NULL, 0);
    while (ct_ctrace_next(reader, &item, &error) == 0 && item.kind != CT_CTRACE_END) {
        most = CT_MAX(most, ct_heap_in_use());
        reports += item.kind == CT_CTRACE_DAMAGE;
    }
    cr_assert(most > 32 * CT_MIB && most < 80 * CT_MIB && reports == 1);
    ct_ctrace_reader_free(reader);
}
