// usage: tracy_markup CASE. Knows only Tracy's names; tests/tracy_markup has the results.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>
#include <tracy/Tracy.hpp>

namespace game
{

struct Early {
    Early() noexcept
    {
        ZoneScopedN("before main");
    }
} early;

struct World {
    void step([[maybe_unused]] const std::string &level)
    {
        ZoneScoped;
        ZoneText(level.data(), 5);
        ZoneTextF("%d lives", 3);
        ZoneValue(UINT64_MAX);
        ZoneColor(tracy::Color::Gray100);
        {
            ZoneScopedNC("coloured", tracy::Color::DarkOrange3) // Tracy needs no semicolon here
                ZoneName(level.data(), 5);
        }
        {
            ZoneTransientN(transient, level.c_str(), true);
            ZoneNamedN(inactive, "inactive", level.empty());
            ZoneTextV(inactive, "for no zone", 11);
            ZoneNameVF(inactive, "for no zone %d", ZoneIsActiveV(inactive));
            ZoneValueV(transient, ZoneIsActiveV(transient));
        }
        {
            ZoneScopedNS("renamed late", 10);
            TracyMessageL("first");
            ZoneNameF("level %d", 2);
        }
    }

    TracyLockableN(std::mutex, mutex, "world");
};

} // namespace game

namespace
{

void zones()
{
    game::World().step("castle keep");
#ifdef TRACY_ENABLE
    static constexpr tracy::SourceLocationData at{nullptr, "own macro", TracyFile, TracyLine, 0};
    const tracy::ScopedZone zone(&at, 0, true);
#endif
}

void plots_and_frames()
{
    static const char *const names[] = {"left", "right"};

    TracyPlotConfig("speed", tracy::PlotFormatType::Number, true, false, tracy::Color::Red);
    for ([[maybe_unused]] const char *name : names) {
        TracyPlot("speed", 0.5F);
        TracyPlot(name, INT64_MIN);
        FrameMarkStart(name);
        FrameMarkNamed(name);
        FrameMark;
    }
    FrameMarkEnd(names[0]);

    [[maybe_unused]] const uint32_t section = TracySectionEnter("level %d", 1);

    FrameMarkEnd(names[1]);
    TracySectionLeave(section);
}

void messages()
{
    [[maybe_unused]] const char text[] = {'1', '0', '0', '%', 's'};

    TracyMessage(text, sizeof text);
    TracyMessageLC("in colour", 0xFF0000);
    TracyLogString(tracy::MessageSeverity::Trace, 0, TRACY_CALLSTACK, "detail");
    TracyLogString(tracy::MessageSeverity::Warning, 0, TRACY_CALLSTACK, 3, "low fuel");
    TracyLogString(tracy::MessageSeverity::Fatal, 0, TRACY_CALLSTACK, "no fuel");
    TracyAppInfo("build 7", 7);
    TracyAllocN(text, sizeof text, "pool");
    TracyFree(text);
    FrameImage(text, 4, 4, 0, false);
    TracyParameterRegister([](void *, uint32_t, int32_t) {}, nullptr);
}

void fibers()
{
    [[maybe_unused]] static const char job[] = "job";

    TracyFiberEnter(job);
    {
        ZoneScopedN("across a yield");
        TracyFiberLeave;
        TracyMessageL("on the thread");
        TracyFiberEnterHint(job, 1);
        TracyMessageL("in the fiber");
    }
    TracyFiberLeave;
}

void locks()
{
    game::World world;
    TracyLockable(std::recursive_mutex, again);
    TracySharedLockable(std::shared_mutex, table);

    {
        const std::lock_guard<LockableBase(std::mutex)> hold(world.mutex);

        LockMark(world.mutex);
        std::thread([&] {
            if (world.mutex.try_lock())
                std::abort();
        }).join();
    }
    {
        const std::scoped_lock outer(again);

        again.lock();
        again.unlock();
        TracyMessageL("still held");
    }
    LockableName(table, "routes and more", 6);

    const std::shared_lock<SharedLockableBase(std::shared_mutex)> reader(table);

    std::thread([&] {
        tracy::SetThreadName("a reader with a long name");
        table.lock_shared();
        table.unlock_shared();
    }).join();
}

void serve()
{
    std::puts(TracyIsConnected ? "on" : "off");
}

void killed()
{
    zones();
    plots_and_frames();
    fibers();
    std::raise(SIGKILL);
}

} // namespace

int main(int argc, char **argv)
{
    const struct {
        std::string_view name;
        void (*run)();
    } cases[] = {{"zones", zones},       {"plots_and_frames", plots_and_frames},
                 {"messages", messages}, {"fibers", fibers},
                 {"locks", locks},       {"serve", serve},
                 {"killed", killed}};

#if defined(TRACY_ENABLE) && defined(TRACY_MANUAL_LIFETIME)
    tracy::StartupProfiler();
#endif
    tracy::SetThreadName("main");
    for (const auto &one : cases)
        if (argc == 2 && one.name == argv[1])
            one.run();
    return 0;
}
