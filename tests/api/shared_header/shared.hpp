// Markers in functions that first.cpp and second.cpp share. ../shared_header.c builds them.
#pragma once

#include <cactus_trace/cactus_trace.h>

#include "../../support/task.hpp"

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

// The scope's guard becomes a member of the coroutine's frame, a type that all files share.
inline Task in_coroutine()
{
    CACTUS_TRACE_SCOPE("coroutine");
    co_await std::suspend_never{};
}

static inline bool use_all()
{
    in_template(1);
    Exported().in_method();
    in_static_function();
    in_own_category();
    in_coroutine();
    return in_inline_function();
}
