/* Reads the options, the file and the variables, and checks them. See docs/settings.md. */
#pragma once

#include "base/strview.h"
#include "flight_recorder/flight_recorder.h"
#include "formats/tracy/tracy.h"

struct cactus_trace_options;

#define CT_BUFFER_MIN (256 * CT_KIB)
#define CT_PRINT_BUFFER_MAX CT_MIB
#define CT_UNSET UINT64_MAX

enum ct_clock_choice {
    CT_CLOCK_AUTO,
    CT_CLOCK_COUNTER,
    CT_CLOCK_MONOTONIC
};

enum ct_black_box_choice {
    CT_NO_BLACK_BOX,
    CT_NAMED_BLACK_BOX,    /* the user has asked for one */
    CT_CAPTURES_BLACK_BOX, /* unset, in a program that `capture` runs: one with no name, if it fits
                            */
};

/* The strviews are empty if unset. They point into their source, or into `strings`. */
struct ct_settings {
    struct ct_strview output;
    bool start, start_was_named;
    int signal; /* the toggle, or 0 for none */
    bool signal_was_named;
    uint64_t ring; /* here and in the next two: CT_UNSET until ct_memory_sizes_choose() */
    uint64_t pool;
    uint64_t buffer;
    /* That function also chooses these, which are no settings. */
    bool is_elastic; /* `ring` was unset, so a thread may get more room */
    size_t pool_ring, chunk;
    uint64_t history_size; /* bytes; 0 for no history */
    uint64_t history_span;
    bool is_limited; /* all must fit under the limit on locked memory, now or later */
    bool shrunk;     /* memory is locked now, and defaults were lowered for that */
    enum ct_clock_choice clock;
    struct ct_strview categories;
    int32_t print;   /* a level, or CT_PRINT_NOTHING */
    uint64_t rotate; /* bytes, or 0 */
    uint64_t keep;   /* files, or 0 */
    bool keep_across_runs;
    struct ct_flight_recorder_options flight;
    struct ct_strview ambiguous_flight; /* the "10" of "10m", which may have meant minutes */
    bool flight_fatal, flight_fatal_was_named;
    enum ct_black_box_choice black_box;
    struct ct_strview black_box_directory;
    unsigned watch; /* enum ct_watch */
    bool control;
    struct ct_strview control_directory;
    uint64_t tracy_wait;
    struct ct_tracy_options tracy; /* all but the address and the port */
    bool asks_for_trust;           /* TRUST_ENVIRONMENT */
    bool uses_environment;         /* see privileges.h */
    bool auto_init, auto_init_was_named;
    bool is_automatic;                   /* the program has not called init itself */
    struct ct_strview capture_directory; /* CT_CAPTURE_VARIABLE */
    uint64_t hash; /* of the text of all that are set, to tell whether two are the same */
    char *strings; /* set by ct_settings_copy(), for its caller to free */
};

/* `options` may be NULL. After a failure, the settings before the bad one have been read. */
int ct_settings_read(struct ct_settings *settings, const struct cactus_trace_options *options,
                     struct ct_error *error);

/* Makes a copy that owns its strings. False if memory is short. */
bool ct_settings_copy(struct ct_settings *copy, const struct ct_settings *settings);

static inline bool ct_settings_have_flight_recorder(const struct ct_settings *settings)
{
    return settings->flight.span || settings->flight.size;
}
