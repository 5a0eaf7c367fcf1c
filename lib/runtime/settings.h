/* Reads the options and the CACTUS_TRACE_ variables, and checks them. See docs/settings.md. */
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

/* The strviews are empty if unset. They point into the options, the environment or `strings`. */
struct ct_settings {
    struct ct_strview output;
    bool start;
    int signal; /* the toggle, or 0 for none */
    bool signal_was_named;
    uint64_t ring; /* here and in the next two: CT_UNSET until ct_memory_sizes_choose() */
    uint64_t pool;
    uint64_t buffer;
    bool shrunk; /* the defaults of those three were lowered, to fit into locked memory */
    enum ct_clock_choice clock;
    struct ct_strview categories;
    int32_t print;   /* a level, or CT_PRINT_NOTHING */
    uint64_t rotate; /* bytes, or 0 */
    uint64_t keep;   /* files, or 0 */
    struct ct_flight_recorder_options flight;
    struct ct_strview ambiguous_flight; /* the "10" of "10m", which may have meant minutes */
    bool flight_fatal;
    bool sched;
    bool control;
    struct ct_strview control_directory;
    uint64_t tracy_wait;
    struct ct_tracy_options tracy; /* all but the address and the port */
    char *strings;                 /* set by ct_settings_copy(), for its caller to free */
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
