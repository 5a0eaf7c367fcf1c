/*
 * Tracy's C markup, recorded by cactus_trace. This is not Tracy's header: it takes that one's place
 * in a build with `pkg-config cactus_trace-tracy` or cactus_trace::tracy. docs/guides/from-tracy.md
 * says what each macro becomes.
 */
#ifndef CACTUS_TRACE_TRACY_C_H
#define CACTUS_TRACE_TRACY_C_H

#include "../../tracy_markup/profiler.h"

#ifdef TRACY_ENABLE
#include "../../tracy_markup/functions.h"
#else
typedef const void *TracyCZoneCtx, *TracyCLockCtx, *TracyCSharedLockCtx;
#endif

enum TracyPlotFormatEnum {
    TracyPlotFormatNumber,
    TracyPlotFormatMemory,
    TracyPlotFormatPercentage,
    TracyPlotFormatWatt
};

/* Most of Tracy's C macros end in a semicolon, and programs rely on that. */
#define CACTUS_TRACE_TRACY_DO_(...) CACTUS_TRACE_TRACY_(__VA_ARGS__;)

#define ___tracy_set_thread_name(name) cactus_trace_tracy_name_thread_(name)
#define TracyCSetThreadName(name) ___tracy_set_thread_name(name);
#define TracyCIsConnected CACTUS_TRACE_TRACY_OR_(0, ___tracy_connected())
#define TracyCIsStarted CACTUS_TRACE_TRACY_OR_(0, ___tracy_profiler_started())

/* ZONES. In a macro's name, N stands for a name, C for a colour and S for a stack's depth. */

#define TracyCZoneNCS(zone, name, color, depth, active)                                            \
    CACTUS_TRACE_TRACY_DO_(                                                                        \
        TracyCZoneCtx zone = cactus_trace_tracy_begin_zone_(                                       \
            (CACTUS_TRACE_TRACY_IGNORE_(color, depth), CACTUS_TRACE_MARKER_(name)), active,        \
            CACTUS_TRACE_IS_BEGIN_, 0))
#define TracyCZoneNC(zone, name, color, active) TracyCZoneNCS(zone, name, color, 0, active)
#define TracyCZoneNS(zone, name, depth, active) TracyCZoneNCS(zone, name, 0, depth, active)
#define TracyCZoneN(zone, name, active) TracyCZoneNCS(zone, name, 0, 0, active)
#define TracyCZoneCS(zone, color, depth, active)                                                   \
    TracyCZoneNCS(zone, CACTUS_TRACE_FUNCTION_NAME_, color, depth, active)
#define TracyCZoneC(zone, color, active) TracyCZoneCS(zone, color, 0, active)
#define TracyCZoneS(zone, depth, active) TracyCZoneCS(zone, 0, depth, active)
#define TracyCZone(zone, active) TracyCZoneCS(zone, 0, 0, active)
#define TracyCZoneEnd(zone) CACTUS_TRACE_TRACY_DO_(___tracy_emit_zone_end(zone))

#define TracyCZoneText(zone, text, size)                                                           \
    CACTUS_TRACE_TRACY_DO_(___tracy_emit_zone_text(zone, text, size))
#define TracyCZoneName(zone, text, size)                                                           \
    CACTUS_TRACE_TRACY_DO_(___tracy_emit_zone_name(zone, text, size))
#define TracyCZoneValue(zone, value) CACTUS_TRACE_TRACY_DO_(___tracy_emit_zone_value(zone, value))
#define TracyCZoneColor(zone, color) CACTUS_TRACE_TRACY_DO_(___tracy_emit_zone_color(zone, color))
#define TracyCZoneTextF(zone, ...)                                                                 \
    CACTUS_TRACE_TRACY_DO_((void)CACTUS_TRACE_TRACY_FORMATTED_(cactus_trace_tracy_zone_text_,      \
                                                               (zone).id, __VA_ARGS__))
#define TracyCZoneNameF(zone, ...)                                                                 \
    CACTUS_TRACE_TRACY_DO_((void)CACTUS_TRACE_TRACY_FORMATTED_(cactus_trace_tracy_zone_name_,      \
                                                               (zone).id, __VA_ARGS__))

/* FRAMES, PLOTS AND FIBERS */

#define TracyCFrameMark TracyCFrameMarkNamed(CACTUS_TRACE_NULL_)
#define TracyCFrameMarkNamed(name) CACTUS_TRACE_TRACY_DO_(___tracy_emit_frame_mark(name))
#define TracyCFrameMarkStart(name) CACTUS_TRACE_TRACY_DO_(___tracy_emit_frame_mark_start(name))
#define TracyCFrameMarkEnd(name) CACTUS_TRACE_TRACY_DO_(___tracy_emit_frame_mark_end(name))
#define TracyCPlot(name, value) CACTUS_TRACE_TRACY_DO_(___tracy_emit_plot(name, value))
#define TracyCPlotF(name, value) CACTUS_TRACE_TRACY_DO_(___tracy_emit_plot_float(name, value))
#define TracyCPlotI(name, value) CACTUS_TRACE_TRACY_DO_(___tracy_emit_plot_int(name, value))
#define TracyCFiberEnter(name) CACTUS_TRACE_TRACY_DO_(___tracy_fiber_enter(name))
#define TracyCFiberLeave CACTUS_TRACE_TRACY_DO_(___tracy_fiber_leave())

/* MESSAGES. L stands for a literal, which has no size. */

#define TracyCMessageCS(text, size, color, depth)                                                  \
    CACTUS_TRACE_TRACY_DO_(CACTUS_TRACE_TRACY_IGNORE_(color, depth),                               \
                           CACTUS_TRACE_TRACY_MESSAGE_(text, size))
#define TracyCMessageC(text, size, color) TracyCMessageCS(text, size, color, 0)
#define TracyCMessageS(text, size, depth) TracyCMessageCS(text, size, 0, depth)
#define TracyCMessage(text, size) TracyCMessageCS(text, size, 0, 0)
#define TracyCMessageLCS(text, color, depth)                                                       \
    TracyCMessageCS(text, CACTUS_TRACE_TO_THE_NUL_, color, depth)
#define TracyCMessageLC(text, color) TracyCMessageLCS(text, color, 0)
#define TracyCMessageLS(text, depth) TracyCMessageLCS(text, 0, depth)
#define TracyCMessageL(text) TracyCMessageLCS(text, 0, 0)
#define TracyCAppInfo(text, size) TracyCMessage(text, size)

/* LOCKS. One is named after its context, as that is written in the announcement. */

#define CACTUS_TRACE_TRACY_LOCK_(lock, ...)                                                        \
    CACTUS_TRACE_TRACY_DO_(CACTUS_TRACE_TRACY_WITH_LOCK_(lock, __VA_ARGS__))

#define TracyCLockAnnounce(lock)                                                                   \
    CACTUS_TRACE_TRACY_DO_((lock) = cactus_trace_tracy_new_lock_(#lock))
#define TracyCLockTerminate(lock) CACTUS_TRACE_TRACY_DO_(free(lock))
#define TracyCLockCustomName(lock, name, size)                                                     \
    CACTUS_TRACE_TRACY_LOCK_(lock, cactus_trace_tracy_name_lock_(cactus_trace_lock_, name, size))
#define TracyCLockBeforeLock(lock) CACTUS_TRACE_TRACY_DO_(cactus_trace_tracy_before_lock_(lock))
#define TracyCLockAfterLock(lock)                                                                  \
    CACTUS_TRACE_TRACY_LOCK_(lock, cactus_trace_end_(),                                            \
                             cactus_trace_tracy_acquired_(cactus_trace_lock_))
#define TracyCLockAfterTryLock(lock, acquired)                                                     \
    CACTUS_TRACE_TRACY_LOCK_(lock, if (acquired) cactus_trace_tracy_acquired_(cactus_trace_lock_))
#define TracyCLockAfterUnlock(lock)                                                                \
    CACTUS_TRACE_TRACY_LOCK_(lock, cactus_trace_tracy_released_(cactus_trace_lock_))

#define TracyCSharedLockAnnounce(lock) TracyCLockAnnounce(lock)
#define TracyCSharedLockTerminate(lock) TracyCLockTerminate(lock)
#define TracyCSharedLockCustomName(lock, name, size) TracyCLockCustomName(lock, name, size)
#define TracyCSharedLockBeforeLock(lock) TracyCLockBeforeLock(lock)
#define TracyCSharedLockAfterLock(lock) TracyCLockAfterLock(lock)
#define TracyCSharedLockAfterTryLock(lock, acquired) TracyCLockAfterTryLock(lock, acquired)
#define TracyCSharedLockAfterUnlock(lock) TracyCLockAfterUnlock(lock)
#define TracyCSharedLockBeforeSharedLock(lock) TracyCLockBeforeLock(lock)
#define TracyCSharedLockAfterSharedLock(lock)                                                      \
    CACTUS_TRACE_TRACY_LOCK_(lock, cactus_trace_end_(),                                            \
                             cactus_trace_tracy_begin_hold_(cactus_trace_lock_))
#define TracyCSharedLockAfterTrySharedLock(lock, acquired)                                         \
    CACTUS_TRACE_TRACY_LOCK_(lock, if (acquired) cactus_trace_tracy_begin_hold_(cactus_trace_lock_))
#define TracyCSharedLockAfterSharedUnlock(lock)                                                    \
    CACTUS_TRACE_TRACY_LOCK_(lock, cactus_trace_tracy_end_hold_(cactus_trace_lock_))

/* THESE RECORD NOTHING */

#define CACTUS_TRACE_TRACY_SKIP_(...)                                                              \
    CACTUS_TRACE_TRACY_DO_(CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__))

#define TracyCBeginSamplingProfiling() 0
#define TracyCEndSamplingProfiling() CACTUS_TRACE_TRACY_IGNORE_(0)
#define TracyCFrameImage(...) CACTUS_TRACE_TRACY_SKIP_(__VA_ARGS__)
#define TracyCPlotConfig(...) CACTUS_TRACE_TRACY_SKIP_(__VA_ARGS__)
#define TracyCLockMark(...) CACTUS_TRACE_TRACY_SKIP_(__VA_ARGS__)
#define TracyCSharedLockMark(...) CACTUS_TRACE_TRACY_SKIP_(__VA_ARGS__)
#define TracyCAlloc(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCAllocN(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCAllocS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCAllocNS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCFree(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCFreeN(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCFreeS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCFreeNS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCSecureAlloc(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCSecureAllocN(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCSecureAllocS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCSecureAllocNS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCSecureFree(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCSecureFreeN(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCSecureFreeS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCSecureFreeNS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyCMemoryDiscard(...) CACTUS_TRACE_TRACY_SKIP_(__VA_ARGS__)
#define TracyCMemoryDiscardS(...) CACTUS_TRACE_TRACY_SKIP_(__VA_ARGS__)
#define TracyCSecureMemoryDiscard(...) CACTUS_TRACE_TRACY_SKIP_(__VA_ARGS__)
#define TracyCSecureMemoryDiscardS(...) CACTUS_TRACE_TRACY_SKIP_(__VA_ARGS__)

#endif
