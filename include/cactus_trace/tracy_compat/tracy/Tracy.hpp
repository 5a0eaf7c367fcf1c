/*
 * Tracy's C++ markup, recorded by cactus_trace. This is not Tracy's header: it takes that one's
 * place in a build with `pkg-config cactus_trace-tracy` or cactus_trace::tracy, and needs C++17.
 * docs/guides/from-tracy.md says what each macro becomes.
 */
#ifndef CACTUS_TRACE_TRACY_HPP
#define CACTUS_TRACE_TRACY_HPP

#include "../../tracy_markup/colors.hpp"
#include "../../tracy_markup/profiler.h"

#ifdef TRACY_ENABLE
/* Programs rely on getting these three from Tracy's header. */
#include <assert.h>
#include <atomic>
#include <string.h>

#include "../../tracy_markup/classes.hpp"
#endif

namespace tracy
{

enum class MessageSeverity : uint8_t {
    Trace,
    Debug,
    Info,
    Warning,
    Error,
    Fatal
};
enum class PlotFormatType : uint8_t {
    Number,
    Memory,
    Percentage
};

static inline void SetThreadName(const char *name)
{
    cactus_trace_tracy_name_thread_(name);
}

static inline void SetThreadNameWithHint(const char *name, int32_t /* group */)
{
    cactus_trace_tracy_name_thread_(name);
}

#ifdef TRACY_ENABLE

static inline void StartupProfiler()
{
    cactus_trace_start_for_tracy_();
}

static inline void ShutdownProfiler()
{
    cactus_trace_shutdown();
}

static inline bool IsProfilerStarted()
{
    return CACTUS_TRACE_TRACY_IS_STARTED_;
}

template <typename Number>
CACTUS_TRACE_INLINE_ void plot_(cactus_trace_marker_ marker, const char *name, Number value)
{
    if constexpr (cactus_trace_class_<Number>::real)
        cactus_trace_tracy_plot_(marker, name, static_cast<double>(value));
    else
        cactus_trace_tracy_plot_int_(marker, name, static_cast<int64_t>(value));
}

CACTUS_TRACE_INLINE_ void log_(cactus_trace_marker_ marker, MessageSeverity severity, size_t size,
                               const char *text)
{
    cactus_trace_tracy_message_(marker, static_cast<int>(severity), text, size);
}

CACTUS_TRACE_INLINE_ void log_(cactus_trace_marker_ marker, MessageSeverity severity,
                               const char *text)
{
    log_(marker, severity, CACTUS_TRACE_TO_THE_NUL_, text);
}

#endif

} // namespace tracy

/* ZONES. In a macro's name, N stands for a name, C for a colour and S for a stack's depth. */

#define ZoneNamedNCS(variable, name, color, depth, active)                                         \
    CACTUS_TRACE_TRACY_(tracy::ScopedZone variable(                                                \
        (CACTUS_TRACE_TRACY_IGNORE_(color, depth), CACTUS_TRACE_MARKER_(name)), active))
#define ZoneNamedNC(variable, name, color, active) ZoneNamedNCS(variable, name, color, 0, active)
#define ZoneNamedNS(variable, name, depth, active) ZoneNamedNCS(variable, name, 0, depth, active)
#define ZoneNamedN(variable, name, active) ZoneNamedNCS(variable, name, 0, 0, active)
#define ZoneNamedCS(variable, color, depth, active)                                                \
    ZoneNamedNCS(variable, CACTUS_TRACE_FUNCTION_NAME_, color, depth, active)
#define ZoneNamedC(variable, color, active) ZoneNamedCS(variable, color, 0, active)
#define ZoneNamedS(variable, depth, active) ZoneNamedCS(variable, 0, depth, active)
#define ZoneNamed(variable, active) ZoneNamedCS(variable, 0, 0, active)

/* One in an inner block hides that of the outer one, on purpose. */
/* clang-format off */
#define ZoneScopedNCS(name, color, depth)                                                          \
    _Pragma("GCC diagnostic push")                                                                 \
    _Pragma("GCC diagnostic ignored \"-Wshadow\"")                                                 \
    ZoneNamedNCS(___tracy_scoped_zone, name, color, depth, true) CACTUS_TRACE_TRACY_(;)            \
    _Pragma("GCC diagnostic pop")
/* clang-format on */
#define ZoneScopedNC(name, color) ZoneScopedNCS(name, color, 0)
#define ZoneScopedNS(name, depth) ZoneScopedNCS(name, 0, depth)
#define ZoneScopedN(name) ZoneScopedNCS(name, 0, 0)
#define ZoneScopedCS(color, depth) ZoneScopedNCS(CACTUS_TRACE_FUNCTION_NAME_, color, depth)
#define ZoneScopedC(color) ZoneScopedCS(color, 0)
#define ZoneScopedS(depth) ZoneScopedCS(0, depth)
#define ZoneScoped ZoneScopedCS(0, 0)

/* Our sites are safe across dlclose, so only a name that is given has to be copied. */
#define ZoneTransientNC(variable, name, color, active)                                             \
    CACTUS_TRACE_TRACY_(tracy::ScopedZone variable(                                                \
        (CACTUS_TRACE_TRACY_IGNORE_(color), CACTUS_TRACE_MARKER_(CACTUS_TRACE_FUNCTION_NAME_)),    \
        active, CACTUS_TRACE_IS_SCOPE_DYNAMIC_, cactus_trace_address_(name)))
#define ZoneTransientNS(variable, name, depth, active)                                             \
    ZoneTransientNC(variable, name, depth, active)
#define ZoneTransientN(variable, name, active) ZoneTransientNC(variable, name, 0, active)
#define ZoneTransientS(variable, depth, active) ZoneNamedS(variable, depth, active)
#define ZoneTransient(variable, active) ZoneNamed(variable, active)

/* V stands for the zone's variable, and F for a format. */
#define ZoneTextV(variable, text, size) CACTUS_TRACE_TRACY_((variable).Text(text, size))
#define ZoneNameV(variable, text, size) CACTUS_TRACE_TRACY_((variable).Name(text, size))
#define ZoneValueV(variable, value) CACTUS_TRACE_TRACY_((variable).Value(value))
#define ZoneColorV(variable, color) CACTUS_TRACE_TRACY_IGNORE_(variable, color)
#define ZoneIsActiveV(variable) CACTUS_TRACE_TRACY_OR_(false, (variable).IsActive())
#define ZoneTextVF(variable, ...)                                                                  \
    CACTUS_TRACE_TRACY_((void)CACTUS_TRACE_TRACY_FORMATTED_(cactus_trace_tracy_zone_text_,         \
                                                            (variable).id_, __VA_ARGS__))
#define ZoneNameVF(variable, ...)                                                                  \
    CACTUS_TRACE_TRACY_((void)CACTUS_TRACE_TRACY_FORMATTED_(cactus_trace_tracy_zone_name_,         \
                                                            (variable).id_, __VA_ARGS__))
#define ZoneText(text, size) ZoneTextV(___tracy_scoped_zone, text, size)
#define ZoneName(text, size) ZoneNameV(___tracy_scoped_zone, text, size)
#define ZoneValue(value) ZoneValueV(___tracy_scoped_zone, value)
#define ZoneColor(color) ZoneColorV(___tracy_scoped_zone, color)
#define ZoneIsActive ZoneIsActiveV(___tracy_scoped_zone)
#define ZoneTextF(...) ZoneTextVF(___tracy_scoped_zone, __VA_ARGS__)
#define ZoneNameF(...) ZoneNameVF(___tracy_scoped_zone, __VA_ARGS__)

/* FRAMES, SECTIONS, PLOTS AND FIBERS */

#define FrameMark CACTUS_TRACE_TRACY_(cactus_trace_tracy_frame_(nullptr))
#define FrameMarkNamed(name) CACTUS_TRACE_TRACY_(cactus_trace_tracy_frame_(name))
#define FrameMarkStart(name) CACTUS_TRACE_TRACY_(cactus_trace_tracy_start_frame_(name))
#define FrameMarkEnd(name) CACTUS_TRACE_TRACY_(cactus_trace_tracy_end_frame_(name))

#define TracySectionEnterCategory(category, ...)                                                   \
    CACTUS_TRACE_TRACY_OR_(0, [&] {                                                                \
        CACTUS_TRACE_TRACY_IGNORE_(category);                                                      \
        return CACTUS_TRACE_TRACY_FORMATTED_(cactus_trace_tracy_enter_section_,                    \
                                             cactus_trace_tracy_section_id_(), __VA_ARGS__);       \
    }())
#define TracySectionEnter(...) TracySectionEnterCategory(0, __VA_ARGS__)
#define TracySectionLeave(id) CACTUS_TRACE_TRACY_(cactus_trace_tracy_leave_section_(id))

#define TracyPlot(name, value)                                                                     \
    CACTUS_TRACE_TRACY_(CACTUS_TRACE_TRACY_NAMED_(tracy::plot_, name, +(value)))

#define TracyFiberEnter(name) CACTUS_TRACE_TRACY_(cactus_trace_tracy_enter_fiber_(name))
#define TracyFiberEnterHint(name, group)                                                           \
    CACTUS_TRACE_TRACY_((CACTUS_TRACE_TRACY_IGNORE_(group), TracyFiberEnter(name)))
#define TracyFiberLeave CACTUS_TRACE_TRACY_(CACTUS_TRACE_FIBER_LEAVE())

/* MESSAGES. L stands for a literal, which has no size. */

#define TracyLogString(severity, color, depth, ...)                                                \
    CACTUS_TRACE_TRACY_(                                                                           \
        (CACTUS_TRACE_TRACY_IGNORE_(color, depth),                                                 \
         tracy::log_(CACTUS_TRACE_MARKER_(CACTUS_TRACE_TRACY_FORMAT_), severity, __VA_ARGS__)))
#define TracyMessageCS(text, size, color, depth)                                                   \
    TracyLogString(tracy::MessageSeverity::Info, color, depth, size, text)
#define TracyMessageC(text, size, color) TracyMessageCS(text, size, color, 0)
#define TracyMessageS(text, size, depth) TracyMessageCS(text, size, 0, depth)
#define TracyMessage(text, size) TracyMessageCS(text, size, 0, 0)
#define TracyMessageLCS(text, color, depth)                                                        \
    TracyLogString(tracy::MessageSeverity::Info, color, depth, text)
#define TracyMessageLC(text, color) TracyMessageLCS(text, color, 0)
#define TracyMessageLS(text, depth) TracyMessageLCS(text, 0, depth)
#define TracyMessageL(text) TracyMessageLCS(text, 0, 0)
#define TracyAppInfo(text, size) TracyMessage(text, size)

/* LOCKS */

#define LockableBase(type) CACTUS_TRACE_TRACY_OR_(type, tracy::Lockable<type>)
#define SharedLockableBase(type) CACTUS_TRACE_TRACY_OR_(type, tracy::SharedLockable<type>)
#define TracyLockableN(type, variable, name) LockableBase(type) variable CACTUS_TRACE_TRACY_({name})
#define TracySharedLockableN(type, variable, name)                                                 \
    SharedLockableBase(type) variable CACTUS_TRACE_TRACY_({name})
#define TracyLockable(type, variable) TracyLockableN(type, variable, #variable)
#define TracySharedLockable(type, variable) TracySharedLockableN(type, variable, #variable)
#define LockableName(variable, text, size) CACTUS_TRACE_TRACY_((variable).CustomName(text, size))
#define LockMark(variable) (void)(variable)

/* THE PROFILER'S STATE */

#define TracyIsConnected CACTUS_TRACE_TRACY_OR_(false, cactus_trace_is_on_(&cactus_trace_here_))
#define TracyIsStarted CACTUS_TRACE_TRACY_OR_(false, CACTUS_TRACE_TRACY_IS_STARTED_)

/* THESE RECORD NOTHING */

#define TracyNoop CACTUS_TRACE_TRACY_IGNORE_(0)
#define FrameImage(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyPlotConfig(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracySectionSetup(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracySetProgramName(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracySourceCallbackRegister(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyParameterRegister(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyParameterSetup(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyParamTypeInt 0
#define TracyParamTypeBool 1
#define TracyParamTypeTrigger 2
#define TracyAlloc(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyAllocN(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyAllocS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyAllocNS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyFree(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyFreeN(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyFreeS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyFreeNS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracySecureAlloc(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracySecureAllocN(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracySecureAllocS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracySecureAllocNS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracySecureFree(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracySecureFreeN(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracySecureFreeS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracySecureFreeNS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyMemoryDiscard(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracyMemoryDiscardS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracySecureMemoryDiscard(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)
#define TracySecureMemoryDiscardS(...) CACTUS_TRACE_TRACY_IGNORE_(__VA_ARGS__)

#endif
