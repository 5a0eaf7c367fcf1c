/* Loads plugins, and unloads each while its events are still in the rings. */
#include <cactus_trace/cactus_trace.h>
#include <dlfcn.h>
#include <limits.h>
#include <sys/eventfd.h>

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

static __thread bool counting;

/* Replaces libc's. A thread that waits for the drain first wakes it through an eventfd. */
__attribute__((visibility("default"))) int eventfd_write(int fd, eventfd_t value) /* NOLINT */
{
    if (counting)
        report("wake", 1);
    return write(fd, &value, sizeof value) < 0 ? -1 : 0;
}

static void *load(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);

    REQUIRE(plugin != NULL && cactus_trace_init(NULL) == 0);
    counting = true;
    return plugin;
}

static void count_at_dlclose(const char *path)
{
    REQUIRE(dlclose(load(path)) == 0 && !dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    counting = false;
}

static void count_at_exit(const char *path)
{
    load(path);
}

SCENARIOS({"swap", swap}, {"toggling", swap_while_toggling}, {"dlclose", count_at_dlclose},
          {"exit", count_at_exit})
