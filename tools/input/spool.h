/* A sink that keeps what is written to it, text and all: where a stage that pushes meets a puller.
 */
#ifndef CT_INPUT_SPOOL_H
#define CT_INPUT_SPOOL_H

#include "base/buffer.h"
#include "stream/batch.h"

struct ct_spool {
    struct ct_sink sink; /* takes only writes */
    size_t count;
    struct ct_event *events; /* their text is usable only once they have been taken */
    /* The rest is private. */
    size_t capacity;
    struct ct_buffer text;
};

void ct_spool_init(struct ct_spool *spool);
void ct_spool_free(struct ct_spool *spool);

/* Empties it. The count of what it held; those events are valid until the next write. */
int ct_spool_take(struct ct_spool *spool, const struct ct_event **events);

/* The same after sending `batch`, whose sink it is; or that batch's failure. */
int ct_spool_take_batch(struct ct_spool *spool, struct ct_batch *batch,
                        const struct ct_event **events, struct ct_error *error);

static inline size_t ct_spool_bytes(const struct ct_spool *spool)
{
    return spool->count * sizeof *spool->events + spool->text.length;
}

#endif
