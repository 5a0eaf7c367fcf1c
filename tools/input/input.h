/*
 * A stored trace, whatever its format, as one window of events that keep the model's rules.
 * Damage that can be read past is told on stderr.
 */
#ifndef CT_INPUT_INPUT_H
#define CT_INPUT_INPUT_H

#include "cli/subcommand.h"
#include "stream/sink.h"

/* A part of a trace. Spans that reach over its edges are cut there. A zeroed struct is all. */
struct ct_interval {
    struct ct_trace_time from, to;
};

/* The rows of an option table that fill in a struct ct_interval. */
/* clang-format off */
#define CT_INTERVAL_OPTIONS(interval)                                                              \
    {.name = "from", .kind = CT_OPTION_TIME, .target = &(interval).from, .value = "TIME",          \
     .help = "leave out all before TIME: 1.5s counts from the trace's start, and @8641.5s is on "  \
             "its own clock"},                                                                     \
    {.name = "to", .kind = CT_OPTION_TIME, .target = &(interval).to, .value = "TIME",              \
     .help = "leave out all from TIME on"}
/* clang-format on */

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
    uint64_t size;    /* what one reading of it adds to the progress line */
    uint64_t origin;  /* the whole trace's start, from which --from and --to count */
    struct ct_window window;
    uint64_t end; /* the window's, once all has been read */
};

/*
 * Opens .ctrace or Chrome JSON, either perhaps gzipped, told apart by content. `path` is "-" for
 * stdin, and must outlive the input. `interval` may be NULL.
 */
int ct_input_open(struct ct_input **input, const char *path, const struct ct_interval *interval,
                  struct ct_error *error);

/* The whole of a trace, for reading more than once. A pipe is copied to a temporary file. */
int ct_input_open_rewindable(struct ct_input **input, const char *path, struct ct_error *error);

/* Narrows an input that has not been read yet. On failure `*input` stays as it is. */
int ct_input_clip(struct ct_input **input, const struct ct_interval *interval,
                  struct ct_error *error);

/* The next events, valid until the next call: their count, 0 at the end, or a negative errno. */
static inline int ct_input_read(struct ct_input *input, const struct ct_event **events,
                                struct ct_error *error)
{
    return input->calls->read(input, events, error);
}

/* Only after ct_input_open_rewindable(). Frees most of its memory until the next read. */
static inline int ct_input_rewind(struct ct_input *input, struct ct_error *error)
{
    return input->calls->rewind(input, error);
}

/* Starts the sink, writes all events to it, and stops it. */
int ct_input_pump(struct ct_input *input, struct ct_sink *sink, struct ct_error *error);

static inline void ct_input_close(struct ct_input *input)
{
    if (input)
        input->calls->close(input);
}

/* Open, pump and close. */
int ct_input_pump_file(const char *path, const struct ct_interval *interval, struct ct_sink *sink,
                       struct ct_error *error);

#endif
