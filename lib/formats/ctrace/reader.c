#include "formats/ctrace/reader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/alloc.h"
#include "chunk/decoder.h"
#include "formats/ctrace/scanner.h"
#include "stream/gap.h"

/* Input with no block that starts within this many bytes is refused. */
#define SEARCH_MAX (2 * CT_PAYLOAD_MAX)

/* The reader is a state machine, with a function for each phase. */
enum phase {
    SEEKING,        /* scanning for the next block */
    UNPACKING,      /* the block that was found */
    CHECKING_ORDER, /* whether it starts a window, continues one, or follows a gap */
    MARKING_GAP,    /* where blocks were lost */
    CUTTING_AT_GAP, /* ending the spans that were open when blocks were lost */
    DECODING,       /* the block's events */
    MARKING_END,    /* in a window whose last block says, or shows, that the rest is lost */
    MARKING_CRASH,  /* in a window whose last block is missing */
    CLOSING,        /* the window */
    FINISHING       /* the input has ended, or has been refused */
};

struct ct_ctrace_reader {
    enum phase phase, after_closing;
    bool recognised; /* an intact block has been found */
    bool in_window;
    struct ct_block_header header;
    struct ct_byte_reader payload;
    uint64_t block_offset;
    struct ct_block_position block;
    struct ct_window window;
    uint64_t next_block, next_event; /* what the next block's position should say */
    bool was_malformed;              /* since the last block that was whole */
    bool has_stray_damage;           /* bytes were lost outside any window, since the last one */
    bool has_lost_end;               /* the window ends with a gap */
    uint64_t stop_time;
    struct ct_track first_thread; /* for mark_crash(), if the window has no track */
    struct ct_gap_events gap;     /* for yield_gap() */
    int failure;
    struct ct_error cause;
    char text[256];
    struct ct_decoder *decoder;
    struct ct_scanner scanner;
};

struct ct_ctrace_reader *ct_ctrace_reader_new(void)
{
    struct ct_ctrace_reader *reader = ct_alloc(sizeof *reader);

    if (reader && !(reader->decoder = ct_decoder_new(CT_CHUNK_MAX))) {
        ct_free(reader);
        return NULL;
    }
    return reader;
}

void ct_ctrace_reader_free(struct ct_ctrace_reader *reader)
{
    if (reader)
        ct_decoder_free(reader->decoder);
    ct_free(reader);
}

/* The yield_ functions and the phases return true if they have filled in the item. */
static CT_PRINTF(3, 4) bool yield_damage(struct ct_ctrace_reader *reader,
                                         struct ct_ctrace_item *item, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(reader->text, sizeof reader->text, format, arguments);
    va_end(arguments);
    *item = (struct ct_ctrace_item){.kind = CT_CTRACE_DAMAGE, .text = reader->text};
    return true;
}

static bool yield_events(const struct ct_validator *validator, struct ct_ctrace_item *item)
{
    item->kind = CT_CTRACE_EVENTS;
    item->events = validator->events;
    item->count = validator->count;
    return validator->count > 0;
}

static bool yield_cut_ends(struct ct_validator *validator, uint64_t time,
                           struct ct_ctrace_item *item)
{
    validator->count = 0;
    ct_validator_cut(validator, time);
    return yield_events(validator, item);
}

/* The track of the process's first thread, or else any live track, or else CT_NO_TRACK. */
static uint32_t main_track(const struct ct_ctrace_reader *reader)
{
    const struct ct_stream_state *state = &reader->decoder->validator.state;
    uint32_t track = ct_stream_state_find_thread(state, reader->window.process.pid);

    for (uint32_t other = 0; track == CT_NO_TRACK && other < state->count; other++)
        track = ct_track_state(state, other) ? other : track;
    return track;
}

/* The gap starts at the last CT_PROGRESS, since all events before that are known to have come. */
static bool yield_gap(struct ct_ctrace_reader *reader, struct ct_gap gap,
                      struct ct_ctrace_item *item)
{
    struct ct_validator *validator = &reader->decoder->validator;
    const struct ct_track_state *main = ct_track_state(&validator->state, main_track(reader));
    /* If every number is taken, the declaration and the end are left out. */
    const uint32_t unused = ct_stream_state_unused_track(&validator->state);
    const bool has_lane = unused < CT_TRACK_MAX;

    ct_gap_events_init(&reader->gap, has_lane ? unused : 0,
                       main ? &main->info.process : &reader->window.process, validator->progress,
                       gap);
    validator->count = 0;
    for (size_t i = 0; i < CT_COUNT(reader->gap.events); i++) {
        *ct_validator_next(validator) = reader->gap.events[i];
        if (has_lane || reader->gap.events[i].kind == CT_GAP)
            ct_validator_accept(validator);
    }
    return yield_events(validator, item);
}

static double seconds_into_window(const struct ct_ctrace_reader *reader, uint64_t time)
{
    return (double)(time - reader->window.time) / 1e9;
}

/* For a window whose last block is missing. */
static bool close_truncated_window(struct ct_ctrace_reader *reader, enum phase then,
                                   struct ct_ctrace_item *item)
{
    reader->stop_time = ct_validator_latest(&reader->decoder->validator);
    reader->phase = MARKING_CRASH;
    reader->after_closing = then;
    return yield_damage(reader, item,
                        "the trace of process %" PRId32 " has no end: whatever followed its first "
                        "%.3f s (%" PRIu64 " events) is missing",
                        reader->window.process.pid, seconds_into_window(reader, reader->stop_time),
                        reader->next_event);
}

static int refuse(struct ct_ctrace_reader *reader)
{
    const struct ct_scanner *scanner = &reader->scanner;

    if (scanner->offset == 0)
        return CT_FAIL(&reader->cause, ENODATA, "it is empty");
    if (!scanner->skip_reason)
        return CT_FAIL(&reader->cause, EINVAL, "it is not in the .ctrace format");
    return CT_FAIL(&reader->cause, EBADMSG, "it is damaged from the start: %s",
                   scanner->skip_reason);
}

static bool seek(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item)
{
    struct ct_scanner *scanner = &reader->scanner;
    enum ct_scan_result found = ct_scanner_next(scanner, &reader->header, &reader->payload);
    uint64_t skipped = scanner->skipped;

    reader->recognised |= found == CT_SCAN_BLOCK;
    if (found == CT_SCAN_NEED_INPUT && (reader->recognised || skipped < SEARCH_MAX)) {
        item->kind = CT_CTRACE_NEED_INPUT;
        return true;
    }
    reader->phase = found == CT_SCAN_BLOCK ? UNPACKING : FINISHING;
    reader->block_offset = scanner->offset;
    if (found == CT_SCAN_BLOCK)
        reader->block_offset -= CT_BLOCK_HEADER_SIZE + reader->header.size;
    else if (found == CT_SCAN_NEWER)
        reader->failure = CT_FAIL(&reader->cause, ENOTSUP,
                                  "it is in version %u of the .ctrace format, and this release "
                                  "reads up to version %d: use a newer cactus-trace",
                                  reader->header.version, CT_CTRACE_VERSION);
    else if (!reader->recognised)
        reader->failure = refuse(reader);
    scanner->skipped = 0;
    reader->has_stray_damage |= skipped && !reader->in_window;
    return skipped && reader->recognised &&
           yield_damage(reader, item,
                        "%" PRIu64 " bytes from offset %" PRIu64 " are unreadable: %s", skipped,
                        reader->block_offset - skipped,
                        scanner->skip_reason ? scanner->skip_reason : "no block starts there");
}

static bool yield_malformed(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item)
{
    reader->was_malformed = true;
    return yield_damage(reader, item, "the block at offset %" PRIu64 " is malformed",
                        reader->block_offset);
}

/* False if the block is malformed. */
static bool load_block(struct ct_ctrace_reader *reader)
{
    const struct ct_dictionary *dictionary = &reader->decoder->dictionary;
    const bool is_version_1 = reader->header.version < 2;

    if (!is_version_1)
        ct_block_position_read(&reader->payload, &reader->block);
    if (reader->payload.bad || !ct_decoder_load(reader->decoder, reader->payload))
        return false;
    if (is_version_1)
        reader->block = dictionary->position;
    reader->block.window.process = dictionary->process;
    return dictionary->is_version_1 == is_version_1;
}

static bool unpack(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item)
{
    reader->phase = SEEKING;
    if (reader->header.type != CT_BLOCK_OF_EVENTS)
        return false;
    if (!load_block(reader))
        return yield_malformed(reader, item);
    reader->phase = CHECKING_ORDER;
    return false;
}

static bool open_window(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item)
{
    reader->window = reader->block.window;
    reader->in_window = true;
    reader->next_block = reader->next_event = 0;
    ct_validator_start(&reader->decoder->validator, reader->window.time);
    item->kind = CT_CTRACE_START;
    item->window = &reader->window;
    item->piece = reader->block.piece;
    return true;
}

static bool check_order(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item)
{
    const struct ct_block_position *block = &reader->block;

    if (!reader->in_window)
        return open_window(reader, item);
    if (block->window.time != reader->window.time ||
        block->window.process.key != reader->window.process.key ||
        (block->number == 0 && reader->next_block))
        return close_truncated_window(reader, CHECKING_ORDER, item);
    if (block->number < reader->next_block) {
        reader->phase = SEEKING;
        return yield_damage(reader, item,
                            "the block at offset %" PRIu64 " is out of order, and left out",
                            reader->block_offset);
    }
    reader->phase = block->number > reader->next_block ? CUTTING_AT_GAP : DECODING;
    /* Damage ahead of a window's first block may have been a whole window. */
    if (reader->was_malformed || block->events_before > reader->next_event ||
        (reader->has_stray_damage && block->number == 0))
        reader->phase = MARKING_GAP;
    reader->next_block = block->number + 1;
    reader->was_malformed = reader->has_stray_damage = false;
    return block->events_before > reader->next_event &&
           yield_damage(reader, item,
                        "%" PRIu64 " events are missing, from about %.3f s into the trace",
                        block->events_before - reader->next_event,
                        seconds_into_window(reader, reader->decoder->validator.progress));
}

/* Threads come in runs, so the gap reaches past every event on either side of the lost blocks. */
static bool mark_gap(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item)
{
    const struct ct_validator *validator = &reader->decoder->validator;
    const struct ct_dictionary *next = &reader->decoder->dictionary;
    const uint64_t missing =
        reader->block.events_before - CT_MIN(reader->next_event, reader->block.events_before);
    uint64_t end = CT_MAX(ct_validator_latest(validator), next->start_time);

    if (reader->block.last)
        end = CT_MAX(end, reader->block.stop_time);
    for (size_t i = 0; i < next->saved_tracks.count; i++)
        end = CT_MAX(end, next->saved_tracks.items[i].time);
    reader->phase = CUTTING_AT_GAP;
    return yield_gap(reader,
                     (struct ct_gap){CT_GAP_HAS_END | (missing ? CT_GAP_HAS_COUNT : 0),
                                     CT_GAP_DAMAGE, end - validator->progress, missing},
                     item);
}

static bool cut_at_gap(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item)
{
    if (yield_cut_ends(&reader->decoder->validator, reader->decoder->validator.progress, item))
        return true;
    reader->phase = DECODING;
    return false;
}

static bool decode(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item)
{
    struct ct_decoder *decoder = reader->decoder;
    const struct ct_block_position *block = &reader->block;

    if (ct_decoder_next(decoder))
        return yield_events(&decoder->validator, item);
    reader->next_event = block->events_before + decoder->decoded;
    reader->stop_time = CT_MAX(block->stop_time, reader->window.time);
    reader->phase = block->last ? MARKING_END : SEEKING;
    reader->after_closing = SEEKING;
    return decoder->malformed && yield_malformed(reader, item);
}

static bool mark_lost_end(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item)
{
    const bool is_damaged = reader->was_malformed;

    reader->has_lost_end = is_damaged || reader->block.is_cut_short;
    reader->phase = CLOSING;
    reader->was_malformed = false;
    return reader->has_lost_end &&
           yield_gap(reader,
                     (struct ct_gap){.cause = is_damaged ? CT_GAP_DAMAGE : CT_GAP_OUTPUT_FAILED},
                     item);
}

/* Before the open spans are cut. */
static bool mark_crash(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item)
{
    struct ct_validator *validator = &reader->decoder->validator;
    const int32_t pid = reader->window.process.pid;
    uint32_t track = main_track(reader);

    reader->was_malformed = false;
    validator->count = 0;
    if (track == CT_NO_TRACK) {
        reader->first_thread = (struct ct_track){reader->window.process, .tid = pid};
        *ct_validator_next(validator) =
            ct_track_event(track = 0, reader->stop_time, &reader->first_thread);
        ct_validator_accept(validator);
    }
    *ct_validator_next(validator) =
        ct_event_with(CT_CRASH, track, reader->stop_time, CT_CAUSE_NO_END, strlen(CT_CAUSE_NO_END));
    ct_validator_accept(validator);
    reader->stop_time = CT_MIN(reader->stop_time + 1, CT_TIME_MAX);
    reader->phase = CLOSING;
    return yield_events(validator, item);
}

static bool close_window(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item)
{
    struct ct_validator *validator = &reader->decoder->validator;

    /* A span may have ended anywhere in a gap, so it is known to be open only up to that. */
    if (yield_cut_ends(validator, reader->has_lost_end ? validator->progress : reader->stop_time,
                       item))
        return true;
    reader->in_window = reader->has_lost_end = false;
    reader->phase = reader->after_closing;
    item->kind = CT_CTRACE_STOP;
    item->time = reader->stop_time;
    return true;
}

static bool finish(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item)
{
    uint64_t unknown = reader->decoder->unknown;

    if (reader->in_window)
        return close_truncated_window(reader, FINISHING, item);
    reader->decoder->unknown = 0;
    item->kind = CT_CTRACE_END;
    item->has_lost_end = reader->has_stray_damage || reader->was_malformed;
    return !unknown ||
           yield_damage(reader, item, "%" PRIu64 " events of a newer release's kinds are left out",
                        unknown);
}

int ct_ctrace_next(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item,
                   struct ct_error *error)
{
    static bool (*const phases[])(struct ct_ctrace_reader *, struct ct_ctrace_item *) = {
        [SEEKING] = seek,
        [UNPACKING] = unpack,
        [CHECKING_ORDER] = check_order,
        [MARKING_GAP] = mark_gap,
        [CUTTING_AT_GAP] = cut_at_gap,
        [DECODING] = decode,
        [MARKING_END] = mark_lost_end,
        [MARKING_CRASH] = mark_crash,
        [CLOSING] = close_window,
        [FINISHING] = finish,
    };

    *item = (struct ct_ctrace_item){0};
    while (!phases[reader->phase](reader, item))
        continue;
    if (item->kind != CT_CTRACE_END || !reader->failure)
        return 0;
    *error = reader->cause;
    return reader->failure;
}

void *ct_ctrace_room(struct ct_ctrace_reader *reader, size_t *size)
{
    return ct_scanner_room(&reader->scanner, size);
}

void ct_ctrace_filled(struct ct_ctrace_reader *reader, size_t size)
{
    reader->scanner.end += size;
    reader->scanner.ended = size == 0;
}

bool ct_ctrace_break_off(struct ct_ctrace_reader *reader, struct ct_block_position *next)
{
    if (!reader->in_window)
        return false;
    reader->scanner.end = reader->scanner.start;
    *next = (struct ct_block_position){reader->window, reader->next_block, reader->next_event,
                                       .sequence = reader->block.sequence,
                                       .piece = reader->block.piece};
    return true;
}

int ct_ctrace_read(struct ct_ctrace_reader *reader, int fd, struct ct_ctrace_item *item,
                   struct ct_error *error)
{
    for (;;) {
        int code = ct_ctrace_next(reader, item, error);

        if (code || item->kind != CT_CTRACE_NEED_INPUT)
            return code;

        size_t size;
        uint8_t *room = ct_scanner_room(&reader->scanner, &size);
        ssize_t got = read(fd, room, size);

        if (got >= 0 || errno == ECONNRESET) {
            ct_ctrace_filled(reader, (size_t)CT_MAX(got, 0));
        } else if (errno == EAGAIN) {
            return 0;
        } else if (errno != EINTR) {
            reader->failure = CT_FAIL_ERRNO(&reader->cause, "cannot read it");
            reader->phase = FINISHING;
        }
    }
}
