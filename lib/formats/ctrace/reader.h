/*
 * Reads .ctrace: bytes in, windows of events out. Whatever the bytes are, what comes out keeps the
 * rules of event.h, and memory stays bounded. Each START gets its STOP, before END or a failure.
 */
#ifndef CT_FORMATS_CTRACE_READER_H
#define CT_FORMATS_CTRACE_READER_H

#include "formats/ctrace/format.h"
#include "stream/sink.h"

enum ct_ctrace_item_kind {
    CT_CTRACE_START,      /* `window` */
    CT_CTRACE_EVENTS,     /* `events` and `count`, which is not 0 */
    CT_CTRACE_STOP,       /* `time` */
    CT_CTRACE_DAMAGE,     /* `text` says what is missing, in a line for the user. Reading goes on */
    CT_CTRACE_NEED_INPUT, /* nothing more until there are more bytes */
    CT_CTRACE_END,
};

/* What it points to is valid until the next call on the reader. */
struct ct_ctrace_item {
    enum ct_ctrace_item_kind kind;
    const struct ct_window *window;
    const struct ct_event *events;
    size_t count;
    uint64_t time;
    const char *text;
};

struct ct_ctrace_reader;

/* NULL if memory is short. */
struct ct_ctrace_reader *ct_ctrace_reader_new(void);
void ct_ctrace_reader_free(struct ct_ctrace_reader *reader);

/*
 * The next item from the bytes given so far. It fails, and goes on failing, for input that is
 * empty, of another format or of a newer version. No message names the file: the caller does.
 */
int ct_ctrace_next(struct ct_ctrace_reader *reader, struct ct_ctrace_item *item,
                   struct ct_error *error);

/* Copies in as many of the bytes as fit, and says how many. When NEED_INPUT, that is at least one.
 */
size_t ct_ctrace_feed(struct ct_ctrace_reader *reader, const void *data, size_t size);

/* No more bytes will come. */
void ct_ctrace_feed_end(struct ct_ctrace_reader *reader);

/* ct_ctrace_next(), fed from a file, pipe or socket. NEED_INPUT only if a read would block. */
int ct_ctrace_read(struct ct_ctrace_reader *reader, int fd, struct ct_ctrace_item *item,
                   struct ct_error *error);

/* How many bytes it has got through, to show progress. */
uint64_t ct_ctrace_offset(const struct ct_ctrace_reader *reader);

#endif
