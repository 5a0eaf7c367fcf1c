// Markers in functions that first.cpp and second.cpp share. ../shared_header.c builds them.
#pragma once

#include <cactus_trace/cactus_trace.h>

inline bool in_inline_function()
{
    CACTUS_TRACE_SCOPE("inline");
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "log %s", "text");
    return cactus_trace_is_on();
}

template <typename Type> void in_template(Type value)
{
    CACTUS_TRACE_COUNTER("template", value);
}

// Plugins export their classes. Markers in them must still make no exported symbol.
struct __attribute__((visibility("default"))) Exported {
    void in_method()
    {
        CACTUS_TRACE_FUNCTION();
        [] { CACTUS_TRACE_INSTANT("lambda"); }();
    }
};

// Each file has its own copy of this one.
static inline void in_static_function()
{
    CACTUS_TRACE_INSTANT("static");
}

#pragma push_macro("CACTUS_TRACE_CATEGORY")
#undef CACTUS_TRACE_CATEGORY
#define CACTUS_TRACE_CATEGORY "own"
inline void in_own_category()
{
    CACTUS_TRACE_INSTANT("named");
}
#pragma pop_macro("CACTUS_TRACE_CATEGORY")

#ifdef __cpp_impl_coroutine
#include <coroutine>

struct Task {
    struct promise_type {
        Task get_return_object()
        {
            return {};
        }
        std::suspend_never initial_suspend()
        {
            return {};
        }
        std::suspend_never final_suspend() noexcept
        {
            return {};
        }
        void return_void()
        {
        }
        void unhandled_exception()
        {
        }
    };
};

// The scope's guard becomes a member of the coroutine's frame, a type that all files share.
inline Task in_coroutine()
{
    CACTUS_TRACE_SCOPE("coroutine");
    co_await std::suspend_never{};
}
#endif

static inline bool use_all()
{
    in_template(1);
    Exported().in_method();
    in_static_function();
    in_own_category();
#ifdef __cpp_impl_coroutine
    in_coroutine();
#endif
    return in_inline_function();
}
