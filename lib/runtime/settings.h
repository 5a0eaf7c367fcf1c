/* The options and the environment, checked and in usable form. */
#ifndef CT_RUNTIME_SETTINGS_H
#define CT_RUNTIME_SETTINGS_H

#include "base/parse.h"
#include "formats/tracy/tracy.h"

struct cactus_trace_options;

#define CT_PRINT_BUFFER CT_MIB /* at most */
#define CT_UNSET UINT64_MAX

enum ct_clock_choice {
    CT_CLOCK_AUTO,
    CT_CLOCK_COUNTER,
    CT_CLOCK_MONOTONIC
};

/* The words point into the options or the environment, and so hold only during init. */
struct ct_settings {
    struct ct_strview output;
    bool start;
    int signal; /* 0 for none */
    bool signal_was_named;
    uint64_t ring;
    uint64_t pool;
    uint64_t buffer;
    bool shrunk; /* the defaults of those three, to fit into locked memory */
    enum ct_clock_choice clock;
    struct ct_strview categories;
    int32_t print;   /* a level, or CT_PRINT_NOTHING */
    uint64_t rotate; /* bytes; here and in the next three, 0 if unset */
    uint64_t keep;
    uint64_t flight_ns;
    uint64_t flight_bytes;
    uint64_t flight_after; /* ns; here and in the next, CT_UNSET if unset */
    uint64_t flight_hold_off;
    bool flight_fatal;
    bool sched;
    bool control;
    struct ct_strview control_directory; /* empty for the default */
    uint64_t tracy_wait;
    struct ct_tracy_options tracy; /* all but the address and the port */
};

/* `options` may be NULL. After a failure, the settings before the bad one are read. */
int ct_settings_read(struct ct_settings *settings, const struct cactus_trace_options *options,
                     struct ct_error *error);

static inline bool ct_settings_have_flight_recorder(const struct ct_settings *settings)
{
    return settings->flight_ns || settings->flight_bytes;
}

#endif
