// The stock Tracy client. Start it only through support/tracy.h, which keeps it off the network.
#include <tracy/Tracy.hpp>

#include "tracy/loop.h"

void ct_loop_prepare()
{
    tracy::SetThreadName("loop");
}

void ct_loop_record(unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        ZoneScopedN("zone");
    }
}
