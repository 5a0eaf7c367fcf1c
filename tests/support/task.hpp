// The least that a C++20 coroutine needs as its result.
#pragma once

#include <coroutine>

// Starts at once, and frees itself at its end.
struct Task {
    struct promise_type {
        Task get_return_object()
        {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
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

    std::coroutine_handle<> handle;
};
