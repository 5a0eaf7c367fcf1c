/* Runs ./plugin.so, and prints its result and whether dlclose really unloaded it. */
#include <cactus_trace/cactus_trace.h>
#include <dlfcn.h>
#include <stdio.h>

int main(void)
{
    if (cactus_trace_init(NULL) != 0)
        return 1;

    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    int (*run)(void);

    if (!plugin || !(*(void **)&run = dlsym(plugin, "run")))
        return 1;
    printf("on=%d", run());
    dlclose(plugin);
    printf(" loaded=%d\n", dlopen("./plugin.so", RTLD_NOW | RTLD_NOLOAD) != NULL);
    return cactus_trace_stop();
}
