// Uses all that cactus_trace.hpp adds; tests/api/cxx.c has the results.
#include <cactus_trace/cactus_trace.hpp>
#include <map>
#include <thread>
#include <vector>

using namespace std::chrono_literals;
using namespace std::string_view_literals;

namespace robot
{

struct Pid {
    void update() const
    {
        CACTUS_TRACE_FUNCTION();
    }
};

template <typename Real, int size> struct Mpc {
    Mpc()
    {
        CACTUS_TRACE_FUNCTION();
    }

    ~Mpc()
    {
        CACTUS_TRACE_FUNCTION();
    }

    template <typename Input>
    static std::map<int, const Real *> *update(const Input &, int (*)(int))
    {
        CACTUS_TRACE_FUNCTION();
        return nullptr;
    }

    bool operator<(const Mpc &) const &
    {
        CACTUS_TRACE_FUNCTION();
        return false;
    }

    void operator()() noexcept
    {
        CACTUS_TRACE_FUNCTION();
    }

    explicit operator bool() const
    {
        CACTUS_TRACE_FUNCTION();
        return true;
    }
};

namespace
{

int (*operator_table())(int)
{
    CACTUS_TRACE_FUNCTION();
    return nullptr;
}

} // namespace

void plan(int steps)
{
    struct Step {
        static void take()
        {
            CACTUS_TRACE_FUNCTION();
        }
    };

    Step::take();
    [](auto) { CACTUS_TRACE_FUNCTION(); }(steps);
}

} // namespace robot

namespace
{

void functions()
{
    robot::Pid().update();

    robot::Mpc<float, 3> mpc;

    mpc.update(std::vector<int>(), robot::operator_table());
    const auto &same = mpc;

    if (!(mpc < same) && mpc)
        mpc();
    robot::plan(1);
}

void strings()
{
    const std::string joint = "left elbow, with a name that is on the heap";
    const std::string_view left = std::string_view(joint).substr(0, 4);

    CACTUS_TRACE_SCOPE_DYNAMIC(left);
    CACTUS_TRACE_ARG("string", joint);
    CACTUS_TRACE_ARG("view", left);
    CACTUS_TRACE_ARG("empty", std::string_view());
    CACTUS_TRACE_SCOPE_DYNAMIC(std::string("temporary"));
    CACTUS_TRACE_INSTANT_DYNAMIC(joint.substr(5, 5));
    CACTUS_TRACE_INSTANT_DYNAMIC("C string");
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%s/%d/%s", left, 7, joint.substr(5, 5));
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%.2s/%6s", joint, left);
    cactus_trace_snapshot(left);
}

void times()
{
    const auto now = std::chrono::steady_clock::now();

    {
        CACTUS_TRACE_SCOPE_BUDGET("whole", 100s);
        CACTUS_TRACE_ARG("period", 2ms);
    }
    {
        CACTUS_TRACE_SCOPE_BUDGET("real", 1.5min);
    }
    {
        CACTUS_TRACE_SCOPE_BUDGET("spent", -1ms);
    }
    {
        CACTUS_TRACE_SCOPE_BUDGET("endless", std::chrono::hours::max());
    }
    {
        CACTUS_TRACE_SCOPE_DEADLINE("late", now - 5s, 1s);
    }
    CACTUS_TRACE_SPAN_AT("exposure", now, now + 3us);
    CACTUS_TRACE_COUNTER("latency", 1.5us);
}

constexpr const char *POINTER = "pointer";
constexpr char ARRAY[] = "array";
constexpr std::string_view VIEW = "view and more"sv.substr(0, 4);

template <typename Stage> void run_stage()
{
    CACTUS_TRACE_SCOPE(Stage::name);
}

struct Filter {
    static constexpr std::string_view name = "filter";
};

constexpr int clamp(int value)
{
    CACTUS_TRACE_FUNCTION();
    CACTUS_TRACE_ARG("value", value);
    CACTUS_TRACE_INSTANT("clamping");
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "was %d", value);
    return value > 9 ? 9 : value;
}

static_assert(clamp(12) == 9);

void constants(int at_run_time)
{
    CACTUS_TRACE_SCOPE(POINTER);
    CACTUS_TRACE_INSTANT(ARRAY);
    CACTUS_TRACE_BEGIN(VIEW);
    CACTUS_TRACE_END();
    run_stage<Filter>();
    CACTUS_TRACE_COUNTER("clamped", clamp(at_run_time));
}

void categories()
{
    CACTUS_TRACE_SCOPE_IN("solver", "solve");
    CACTUS_TRACE_SCOPE_IN("noisy", "iterate");
    const cactus_trace::Span muted(CACTUS_TRACE_SITE_IN("noisy", "muted span"));
    const cactus_trace::Span kept("kept span", CACTUS_TRACE_SITE_IN("solver", ""));
    CACTUS_TRACE_INSTANT("in the file's category");
}

void exception()
{
    try {
        const cactus_trace::Span span("range");

        CACTUS_TRACE_SCOPE("throws");
        throw std::exception();
    } catch (const std::exception &) {
        CACTUS_TRACE_INSTANT("caught");
    }
}

// Each instant comes just before the true end of the span that it names.
void moves()
{
    std::vector<cactus_trace::Span> spans;
    cactus_trace::Span replaced(CACTUS_TRACE_SITE("replaced"));

    spans.emplace_back(std::string("first"));
    spans.emplace_back("second half"sv.substr(0, 6));
    CACTUS_TRACE_INSTANT("replaced ends");
    replaced = std::move(spans[1]);
    std::thread([span = std::move(spans[0])]() mutable {
        CACTUS_TRACE_INSTANT("first ends");
        span.end();
        span.end();
    }).join();
    spans.clear();
    CACTUS_TRACE_INSTANT("second ends");
}

} // namespace

int main(int argc, char **argv)
{
    const std::string_view name = argc == 2 ? argv[1] : "";

    if (cactus_trace_init(nullptr) != 0 || cactus_trace_thread_register("main", 0) != 0)
        return 1;
    if (name == "functions")
        functions();
    else if (name == "strings")
        strings();
    else if (name == "times")
        times();
    else if (name == "constants")
        constants(argc * 10);
    else if (name == "categories")
        categories();
    else if (name == "exception")
        exception();
    else if (name == "moves")
        moves();
    return 0;
}
