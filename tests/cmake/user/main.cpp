// Records a span with a sleep in it, and prints what it found among Tracy's headers.
#include <cactus_trace/cactus_trace.h>
#include <cstdio>
#include <unistd.h>

#ifdef TRACY_ENABLE
#include <added_header.h>
#else
#define ADDED_HEADER ""
#endif

int main()
{
    if (cactus_trace_init(nullptr) != 0 || cactus_trace_thread_register("main", 0) != 0)
        return 1;

    CACTUS_TRACE_SCOPE("tick");
    usleep(1000);
    std::fputs(ADDED_HEADER, stdout);
}
