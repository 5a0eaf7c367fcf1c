// Records a span with a sleep in it, and a zone if it is built for Tracy's markup.
#include <cactus_trace/cactus_trace.hpp>
#include <unistd.h>

#ifdef TRACY_ENABLE
#include <tracy/Tracy.hpp>
#endif

int main()
{
    if (cactus_trace_init(nullptr) != 0 || cactus_trace_thread_register("main", 0) != 0)
        return 1;

    CACTUS_TRACE_SCOPE("tick");
#ifdef TRACY_ENABLE
    ZoneScopedN("zone");
#endif
    usleep(1000);
}
