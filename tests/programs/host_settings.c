/* Takes its settings from wherever they come, and records around its init. */
#include <cactus_trace/cactus_trace.h>
#include <sys/auxv.h>

#include "programs/host.h"

/* `output` may be empty. */
static void init_late(const char *output)
{
    struct cactus_trace_options options = CACTUS_TRACE_OPTIONS_INIT;

    options.output = output;
    CACTUS_TRACE_INSTANT("before init");
    report("init", cactus_trace_init(&options));
    CACTUS_TRACE_INSTANT("after init");
    report("again", cactus_trace_init(&options));
}

/* `trust` is the option TRUST_ENVIRONMENT. */
static void init_twice(const char *trust)
{
    struct cactus_trace_options options = CACTUS_TRACE_OPTIONS_INIT;

    skip_unless(getauxval(AT_SECURE), "exec gives no privileges here, as with no_new_privs");
    options.trust_environment = trust;
    for (int i = 0; i < 2; i++) {
        REQUIRE(cactus_trace_init(&options) == 0);
        CACTUS_TRACE_INSTANT("privileged");
        cactus_trace_shutdown();
    }
}

SCENARIOS({"late", init_late}, {"privileged", init_twice})
