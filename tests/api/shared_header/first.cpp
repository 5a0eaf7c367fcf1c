// A plugin's first file. Its category comes from the command line.
#include "shared.hpp"

// A class that is defined in a source file has inline functions too.
struct __attribute__((visibility("default"))) Local {
    void run()
    {
        CACTUS_TRACE_INSTANT("local");
    }
};

bool second();

extern "C" int run()
{
    Local().run();
    return use_all() + second();
}
