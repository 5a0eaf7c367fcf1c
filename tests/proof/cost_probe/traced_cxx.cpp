// The cost probe's use of cactus_trace.hpp, and of the headers for Tracy's markup.
#include <cactus_trace/cactus_trace.hpp>
#include <tracy/Tracy.hpp>

#include "proof/cost_probe/cost_probe.h"

namespace
{

// Too long for a std::string to hold in itself, so that a copy would allocate.
const std::string name(40, 'x'); // NOLINT(cert-err58-cpp)

struct NoLock {
    void lock()
    {
    }

    void unlock()
    {
    }
};

TracyLockable(NoLock, lockable); // NOLINT(cert-err58-cpp)

void use_standard_types()
{
    using namespace std::chrono_literals;
    const std::string_view view = name;
    cactus_trace::Span span(CACTUS_TRACE_SITE_IN("own", "span"));

    CACTUS_TRACE_SCOPE_IN("own", "scope");
    CACTUS_TRACE_SCOPE_DEADLINE("deadline", std::chrono::steady_clock::time_point(1s), 1.5ms);
    CACTUS_TRACE_SCOPE_DYNAMIC(name);
    CACTUS_TRACE_ARG("string", name);
    CACTUS_TRACE_INSTANT_DYNAMIC(view);
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%s %s", name, view);
    span = cactus_trace::Span(view);
}

void use_tracy_markup()
{
    ZoneScoped;
    ZoneName(name.data(), 3);
    ZoneText(name.data(), 3);
    TracyPlot(name.c_str(), 1);
    TracyMessage(name.data(), 3);
    FrameMark;
    lockable.lock();
    lockable.unlock();
    TracyFiberEnter("fiber");
    TracyFiberLeave;
}

} // namespace

void probe_use_cxx()
{
    use_standard_types();
    use_tracy_markup();
}
