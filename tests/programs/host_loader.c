/* Knows nothing of tracing, and loads a plugin that brings the library along. */
#include <dlfcn.h>
#include <sys/wait.h>

#include "programs/host.h"

/* The thread has registered, and outlives the plugin. */
static void *use(void *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    void (*work)(void);

    REQUIRE(plugin != NULL);
    *(void **)&work = dlsym(plugin, "plugin_work");
    work();
    REQUIRE(dlclose(plugin) == 0);
    return NULL;
}

static void reload(const char *path)
{
    for (int round = 0; round < 3; round++)
        join(start(use, (void *)path));
}

/* Nothing may be left that leads into the plugin's code. */
static void outlive(const char *path)
{
    int descriptors = descriptor_count();
    int tids[LIST_MAX];
    int status;

    reload(path);
    REQUIRE(!dlopen(path, RTLD_NOW | RTLD_NOLOAD) && descriptor_count() == descriptors);
    AWAIT(threads_named("cactus-", tids) == 0);
    raise(SIGUSR1);

    pid_t child = fork();

    if (child == 0)
        _exit(0);
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

SCENARIOS({"reload", reload}, {"outlive", outlive})
