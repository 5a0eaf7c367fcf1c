/*
 * The input interface: a trace that is read a batch of events at a time. It is one window, and
 * keeps the rules in stream/event.h. File readers implement it, and so do stages such as clip.c.
 */
#pragma once

#include "input/piece.h"
#include "stream/sink.h"

struct ct_input;

struct ct_input_calls {
    int (*read)(struct ct_input *, const struct ct_event **events, struct ct_error *error);
    int (*rewind)(struct ct_input *, struct ct_error *error);
    void (*close)(struct ct_input *);
};

/* The first member of each implementation. */
struct ct_input {
    const struct ct_input_calls *calls;
    const char *name; /* for messages */
    uint64_t size;    /* the work that one pass over it reports to cli/progress.h */
    uint64_t origin;  /* the whole trace's start, from which --from and --to count */
    struct ct_window window;
    uint64_t end; /* when the window stops; valid once all has been read */
    /* See piece.h. A file may hold several pieces; the last two are valid along with `end`. */
    uint64_t first_piece, last_piece;
    bool end_is_estimate;
};

static inline struct ct_piece_edge ct_input_start_edge(const struct ct_input *input)
{
    return (struct ct_piece_edge){input->window.time, input->first_piece, false};
}

static inline struct ct_piece_edge ct_input_stop_edge(const struct ct_input *input)
{
    return (struct ct_piece_edge){input->end, input->last_piece, input->end_is_estimate};
}

/* The next events, valid until the next call: their count, 0 at the end, or a negative errno. */
static inline int ct_input_read(struct ct_input *input, const struct ct_event **events,
                                struct ct_error *error)
{
    return input->calls->read(input, events, error);
}

/* For an input that was opened as rewindable. Frees most of its memory until the next read. */
static inline int ct_input_rewind(struct ct_input *input, struct ct_error *error)
{
    return input->calls->rewind(input, error);
}

static inline void ct_input_close(struct ct_input *input)
{
    if (input)
        input->calls->close(input);
}
