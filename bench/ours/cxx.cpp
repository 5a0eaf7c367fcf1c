#include "ours/cxx.h"

#include <cactus_trace/cactus_trace.hpp>
#include <mutex>
#include <tracy/Tracy.hpp>

using namespace std::chrono_literals;

namespace
{

std::string_view joint(size_t count)
{
    return count % 2 ? "left shoulder" : "right elbow";
}

void functions(size_t count)
{
    while (count--) {
        CACTUS_TRACE_FUNCTION();
    }
}

void deadlines(size_t count)
{
    const auto release = std::chrono::steady_clock::now();

    while (count--) {
        CACTUS_TRACE_SCOPE_DEADLINE("tick", release, 1s);
    }
}

void views(size_t count)
{
    while (count--) {
        CACTUS_TRACE_SCOPE_DYNAMIC(joint(count));
    }
}

void constant_spans(size_t count)
{
    while (count--) {
        const cactus_trace::Span span(CACTUS_TRACE_SITE("request"));
    }
}

void named_spans(size_t count)
{
    while (count--) {
        const cactus_trace::Span span(joint(count));
    }
}

void zones(size_t count)
{
    while (count--) {
        ZoneScoped;
    }
}

void plots(size_t count)
{
    while (count--)
        TracyPlot("error", static_cast<double>(count));
}

void locks(size_t count)
{
    static TracyLockable(std::mutex, state);

    while (count--) {
        const std::lock_guard hold(state);
    }
}

} // namespace

const ct_bench_cxx_case ct_bench_cxx_cases[] = {
    {"FUNCTION", functions, 1.05},
    {"SCOPE_DEADLINE with std::chrono", deadlines, 1.1},
    {"SCOPE_DYNAMIC with a string_view", views, 2},
    {"Span with a constant name", constant_spans, 2},
    {"Span with a string_view", named_spans, 3},
    {"ZoneScoped", zones, 1.05},
    {"TracyPlot", plots, 0.6},
    {"TracyLockable, locked and unlocked", locks, 6},
    {},
};
