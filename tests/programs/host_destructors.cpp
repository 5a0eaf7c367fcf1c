// Records before main, after it, and while its threads end.
#include <cactus_trace/cactus_trace.h>
#include <pthread.h>

#include <cstdlib>
#include <thread>

namespace
{

struct Global {
    Global() noexcept
    {
        CACTUS_TRACE_INSTANT("before init");
        if (std::atexit([] { CACTUS_TRACE_SCOPE("early atexit"); }) != 0 ||
            cactus_trace_init(nullptr) != 0)
            std::abort();
        CACTUS_TRACE_SCOPE("constructor");
    }
    ~Global()
    {
        CACTUS_TRACE_SCOPE("static destructor");
    }
} global;

struct Local {
    bool used = false;
    ~Local()
    {
        CACTUS_TRACE_SCOPE("thread_local destructor");
    }
};

thread_local Local local;

__attribute__((destructor)) void finish()
{
    CACTUS_TRACE_SCOPE("destructor function");
}

void live(bool registered)
{
    pthread_key_t key;

    if (registered && cactus_trace_thread_register("worker", 0) != 0)
        std::abort();
    local.used = true;
    // Made after the library's own key, so its destructor runs later in each round.
    pthread_key_create(&key, [](void *) { CACTUS_TRACE_SCOPE("key destructor"); });
    pthread_setspecific(key, &global);
}

} // namespace

int main()
{
    std::thread(live, true).join();
    std::thread(live, false).join();
    local.used = true;
    return std::atexit([] { CACTUS_TRACE_SCOPE("late atexit"); });
}
