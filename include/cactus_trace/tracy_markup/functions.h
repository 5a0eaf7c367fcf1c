/* Private: the types and functions behind Tracy's C macros, which programs also call directly. */
#ifndef CACTUS_TRACE_TRACY_FUNCTIONS_H
#define CACTUS_TRACE_TRACY_FUNCTIONS_H

#include <stdlib.h>
#include <string.h>

#include "lock.h"

struct ___tracy_source_location_data {
    const char *name;
    const char *function;
    const char *file;
    uint32_t line;
    uint32_t color;
};

typedef struct ___tracy_c_zone_context {
    uint32_t id; /* 0 if the begin was not recorded */
    int32_t active;
} TracyCZoneCtx;

/* NULL if memory was short, and nothing is then recorded for the lock. */
typedef struct cactus_trace_tracy_lock_ *TracyCLockCtx, *TracyCSharedLockCtx;

/* `kind` is CACTUS_TRACE_IS_BEGIN_, or its dynamic form with the text's address as `value`. */
CACTUS_TRACE_INLINE_ TracyCZoneCtx cactus_trace_tracy_begin_zone_(
    struct cactus_trace_marker_ marker, bool active, unsigned kind, uint64_t value)
{
    const TracyCZoneCtx zone = {active ? cactus_trace_begin_(marker, kind, value) : 0, active};

    return zone;
}

CACTUS_TRACE_INLINE_ TracyCZoneCtx cactus_trace_tracy_begin_named_zone_(const char *name,
                                                                        bool active)
{
    return cactus_trace_tracy_begin_zone_(cactus_trace_tracy_unnamed_(), active,
                                          CACTUS_TRACE_IS_BEGIN_DYNAMIC_,
                                          cactus_trace_address_(name));
}

CACTUS_TRACE_INLINE_ TracyCZoneCtx
___tracy_emit_zone_begin(const struct ___tracy_source_location_data *at, int32_t active)
{
    return cactus_trace_tracy_begin_named_zone_(at->name ? at->name : at->function, active);
}

/* A location that is made at run time is a copy of its name, which the zone's begin frees. */
CACTUS_TRACE_INLINE_ uint64_t cactus_trace_tracy_copy_name_(const char *name, size_t size)
{
    char *copy = CACTUS_TRACE_CONVERT_(char *, calloc(size + 1, 1));

    if (copy)
        memcpy(copy, name, size);
    return cactus_trace_address_(copy);
}

CACTUS_TRACE_INLINE_ TracyCZoneCtx ___tracy_emit_zone_begin_alloc(uint64_t location, int32_t active)
{
    char *name = CACTUS_TRACE_CAST_(char *, location);
    const TracyCZoneCtx zone = cactus_trace_tracy_begin_named_zone_(name, active);

    free(name);
    return zone;
}

CACTUS_TRACE_INLINE_ void ___tracy_emit_zone_end(TracyCZoneCtx zone)
{
    if (zone.active)
        cactus_trace_end_();
}

#define ___tracy_alloc_srcloc(line, file, file_size, function, size, ...)                          \
    (CACTUS_TRACE_TRACY_IGNORE_(line, file, file_size, __VA_ARGS__),                               \
     cactus_trace_tracy_copy_name_(function, size))
#define ___tracy_alloc_srcloc_name(line, file, file_size, function, function_size, name, size,     \
                                   ...)                                                            \
    (CACTUS_TRACE_TRACY_IGNORE_(function, function_size),                                          \
     ___tracy_alloc_srcloc(line, file, file_size, name, size, __VA_ARGS__))
#define ___tracy_emit_zone_begin_callstack(at, depth, active)                                      \
    (CACTUS_TRACE_TRACY_IGNORE_(depth), ___tracy_emit_zone_begin(at, active))
#define ___tracy_emit_zone_begin_alloc_callstack(location, depth, active)                          \
    (CACTUS_TRACE_TRACY_IGNORE_(depth), ___tracy_emit_zone_begin_alloc(location, active))
#define ___tracy_emit_zone_text(zone, text, size)                                                  \
    cactus_trace_tracy_zone_text_((zone).id, text, size)
#define ___tracy_emit_zone_name(zone, text, size)                                                  \
    cactus_trace_tracy_zone_name_((zone).id, text, size)
#define ___tracy_emit_zone_value(zone, value) cactus_trace_tracy_zone_value_((zone).id, value)
#define ___tracy_emit_zone_color(zone, color) CACTUS_TRACE_TRACY_IGNORE_((zone).id, color)
#define ___tracy_emit_frame_mark(name) cactus_trace_tracy_frame_(name)
#define ___tracy_emit_frame_mark_start(name) cactus_trace_tracy_start_frame_(name)
#define ___tracy_emit_frame_mark_end(name) cactus_trace_tracy_end_frame_(name)
#define ___tracy_emit_plot(name, value)                                                            \
    CACTUS_TRACE_TRACY_NAMED_(cactus_trace_tracy_plot_, name, value)
#define ___tracy_emit_plot_float(name, value)                                                      \
    ___tracy_emit_plot(name, CACTUS_TRACE_CONVERT_(double, value))
#define ___tracy_emit_plot_int(name, value)                                                        \
    CACTUS_TRACE_TRACY_NAMED_(cactus_trace_tracy_plot_int_, name, value)
#define ___tracy_fiber_enter(name) cactus_trace_tracy_enter_fiber_(name)
#define ___tracy_fiber_leave() CACTUS_TRACE_FIBER_LEAVE()
#define ___tracy_connected() cactus_trace_is_on_(&cactus_trace_here_)
#define ___tracy_startup_profiler() cactus_trace_start_for_tracy_()
#define ___tracy_shutdown_profiler() cactus_trace_shutdown()
#define ___tracy_profiler_started() CACTUS_TRACE_TRACY_IS_STARTED_

static inline TracyCLockCtx cactus_trace_tracy_new_lock_(const char *name)
{
    TracyCLockCtx lock = CACTUS_TRACE_CONVERT_(TracyCLockCtx, calloc(1, sizeof *lock));

    if (lock)
        cactus_trace_tracy_name_lock_(lock, name, CACTUS_TRACE_TO_THE_NUL_);
    return lock;
}

/* True if the call after the lock is to be made. */
CACTUS_TRACE_INLINE_ bool cactus_trace_tracy_before_lock_(TracyCLockCtx lock)
{
    if (lock)
        cactus_trace_tracy_begin_wait_(lock);
    return lock;
}

/* Runs the statements if there is a context, which they have as `cactus_trace_lock_`. */
#define CACTUS_TRACE_TRACY_WITH_LOCK_(lock, ...)                                                   \
    __extension__({                                                                                \
        TracyCLockCtx cactus_trace_lock_ = lock;                                                   \
        if (cactus_trace_lock_) {                                                                  \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
    })

#endif
