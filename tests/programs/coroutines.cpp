// usage: coroutines CASE. Holds scopes across co_await; tests/api/coroutines.c has the results.
#include <cactus_trace/cactus_trace.hpp>
#include <string_view>
#include <thread>

#include "support/task.hpp"

namespace
{

// Each instant comes just before its scope's true end.
[[gnu::noinline]] Task fast()
{
    CACTUS_TRACE_SCOPE("fast");
    co_await std::suspend_always{};
    CACTUS_TRACE_INSTANT("fast ends");
}

[[gnu::noinline]] Task slow()
{
    CACTUS_TRACE_SCOPE("slow");
    co_await std::suspend_always{};
    CACTUS_TRACE_INSTANT("slow ends");
}

[[gnu::noinline]] Task phases()
{
    CACTUS_TRACE_SCOPE("before");
    co_await std::suspend_always{};
    CACTUS_TRACE_NEXT("after");
}

[[gnu::noinline]] Task with_span(std::string_view name)
{
    const cactus_trace::Span span(name);

    co_await std::suspend_always{};
    CACTUS_TRACE_INSTANT_DYNAMIC(std::string(name) + " ends");
}

// Runs the action much further in on the stack than the coroutines began.
template <typename Action> [[gnu::noinline]] void far_down(Action action)
{
    volatile char room[4096];

    room[0] = 0;
    action();
    room[1] = room[0];
}

void cross()
{
    CACTUS_TRACE_SCOPE("run");
    Task first = fast(), second = slow();

    first.handle.resume();
    CACTUS_TRACE_INSTANT("between");
    second.handle.resume();
}

void cross_with_spans()
{
    Task first = with_span("fast"), second = with_span("slow");

    first.handle.resume();
    CACTUS_TRACE_INSTANT("between");
    second.handle.resume();
}

void end_in_ticks()
{
    Task first = fast(), second = slow();

    far_down([&] {
        {
            CACTUS_TRACE_SCOPE("tick");
            first.handle.resume();
        }
        CACTUS_TRACE_BEGIN("by hand");
        second.handle.resume();
        CACTUS_TRACE_END();
    });
}

void outlive_a_tick()
{
    Task task;

    {
        CACTUS_TRACE_SCOPE("first");
        task = slow();
    }
    CACTUS_TRACE_SCOPE("second");
    task.handle.resume();
    CACTUS_TRACE_INSTANT("goes on");
}

void destroy()
{
    CACTUS_TRACE_SCOPE("run");
    Task task = slow();

    task.handle.destroy();
    CACTUS_TRACE_INSTANT("goes on");
}

void change_threads()
{
    CACTUS_TRACE_SCOPE("run");
    Task task = slow();

    std::thread([task] {
        cactus_trace_thread_register("worker", 0);
        CACTUS_TRACE_SCOPE("job");
        task.handle.resume();
        CACTUS_TRACE_INSTANT("goes on");
    }).join();
}

void next_after_a_resume()
{
    CACTUS_TRACE_SCOPE("run");
    Task task;

    far_down([&] { task = phases(); });
    task.handle.resume();
    CACTUS_TRACE_INSTANT("goes on");
}

} // namespace

int main(int argc, char **argv)
{
    const struct {
        std::string_view name;
        void (*run)();
    } cases[] = {{"cross", cross},
                 {"cross_with_spans", cross_with_spans},
                 {"end_in_ticks", end_in_ticks},
                 {"outlive_a_tick", outlive_a_tick},
                 {"destroy", destroy},
                 {"change_threads", change_threads},
                 {"next_after_a_resume", next_after_a_resume}};

    if (argc != 2 || cactus_trace_init(nullptr) != 0 ||
        cactus_trace_thread_register("main", 0) != 0)
        return 1;
    for (const auto &one : cases)
        if (one.name == argv[1])
            one.run();
    return 0;
}
