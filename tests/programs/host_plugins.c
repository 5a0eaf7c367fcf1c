/* Loads two plugins in turn, and unloads each while its events are still in the rings. */
#include <cactus_trace/cactus_trace.h>
#include <dlfcn.h>
#include <limits.h>

#include "programs/host.h"

static int done;

static void *work_on_a_thread(void *work)
{
    REQUIRE(cactus_trace_thread_register("helper", 0) == 0);
    (*(void (**)(void))work)();
    CACTUS_TRACE_END();
    return NULL;
}

/* Returns where the plugin was. */
static uintptr_t use(const char *directory, const char *name)
{
    char path[PATH_MAX];
    void (*work)(void);

    snprintf(path, sizeof path, "%s/%s.so", directory, name);

    void *plugin = dlopen(path, RTLD_NOW);

    REQUIRE(plugin != NULL);
    *(void **)&work = dlsym(plugin, "plugin_work");
    join(start(work_on_a_thread, (void *)&work));
    work();
    REQUIRE(dlclose(plugin) == 0 && !dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    CACTUS_TRACE_END();
    return (uintptr_t)work;
}

static void use_in_turn(const char *directory)
{
    int same = 0;

    for (int round = 0; round < 25; round++) {
        uintptr_t first = use(directory, "alpha");

        same += first == use(directory, "omega");
    }
    report("same_address", same);
}

static void swap(const char *directory)
{
    REQUIRE(cactus_trace_init(NULL) == 0);
    use_in_turn(directory);
}

static void *toggle(void *unused)
{
    while (!GET(done)) {
        REQUIRE(cactus_trace_stop() == 0 && cactus_trace_start() == 0);
        sleep_ms(1);
    }
    return unused;
}

static void swap_while_toggling(const char *directory)
{
    REQUIRE(cactus_trace_init(NULL) == 0);

    pthread_t toggler = start(toggle, NULL);

    use_in_turn(directory);
    ADD(done, 1);
    join(toggler);
    use(directory, "alpha");
}

SCENARIOS({"swap", swap}, {"toggling", swap_while_toggling})
