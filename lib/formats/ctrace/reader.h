/*
 * Reads .ctrace: bytes go in, and windows of events come out. Whatever the bytes are, the events
 * keep the rules of event.h and memory stays bounded. Each CT_CTRACE_START is followed by its
 * CT_CTRACE_STOP, before the end or a failure. A window whose last block is missing gets a
 * CT_CRASH, and one that lacks any other events a CT_GAP.
 */
#pragma once

#include "formats/ctrace/block.h"
#include "stream/sink.h"

/* Each says which fields of the item are set. */
enum ct_ctrace_item_kind {
    CT_CTRACE_START,      /* `window` and `piece` */
    CT_CTRACE_EVENTS,     /* `events` and `count`, which is not 0 */
    CT_CTRACE_STOP,       /* `time` */
    CT_CTRACE_DAMAGE,     /* `text` says what is missing, in a line for the user. Reading goes on */
    CT_CTRACE_NEED_INPUT, /* nothing more until there are more bytes */
    CT_CTRACE_END, /* `has_lost_end`: no window follows the last damage, to hold its CT_GAP */
};

/* The pointers are valid until the next call on the reader. */
struct ct_ctrace_item {
    enum ct_ctrace_item_kind kind;
    const struct ct_window *window;
    uint64_t piece;
    const struct ct_event *events;
    size_t count;
    uint64_t time;
    const char *text;
    bool has_lost_end;
};

struct ct_ctrace_reader;

/* NULL if memory is short. */
struct ct_ctrace_reader *ct_ctrace_reader_new(void);
void ct_ctrace_reader_free(struct ct_ctrace_reader *reader);

/*
 * Gets the next item from the bytes fed so far. It fails, on this and every later call, if the
 * input is empty, of another format or of a newer version. The caller adds the file's name to the
 * error.
 */
int ct_ctrace_next(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item,
                   struct ct_error *error);

/*
 * After CT_CTRACE_NEED_INPUT: gives room for `*size` more bytes, at least one. Follow it with the
 * count that was put there, or with 0 if no more will come.
 */
void *ct_ctrace_room(struct ct_ctrace_reader *reader, size_t *size);
void ct_ctrace_filled(struct ct_ctrace_reader *reader, size_t size);

/* ct_ctrace_next(), filling itself from `fd`. It needs input only if a read would block. */
int ct_ctrace_read(struct ct_ctrace_reader *reader, int fd, struct ct_ctrace_item *item,
                   struct ct_error *error);

/*
 * After CT_CTRACE_NEED_INPUT, when the source has broken off inside a window: discards the block
 * that is incomplete, and gives the position at which other input can go on. False outside a
 * window.
 */
bool ct_ctrace_break_off(struct ct_ctrace_reader *reader, struct ct_block_position *next);
