#include "formats/lttng/loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/parse.h"
#include "base/thread.h"
#include "base/time.h"

#define LIBRARY_PREFIX "libcactus_trace.so"
#define INSTALLED_PATH CT_LIBDIR "/" CT_LTTNG_FILE
#define PATIENCE (10 * CT_SECOND)

/* A provider must never be unloaded, and a lazy binding would take the loader's lock later. */
#define MODE (RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)

/* Static, since the thread may outlast the wait for it. */
static struct {
    struct ct_thread thread;
    bool running;
    const struct ct_lttng_plugin *plugin;
    int code;
    struct ct_error error;
} loader;

/* Asked for by name, since a reference would make every -static link warn. NULL in such a host. */
typedef void *open_call(const char *path, int mode);

static open_call *find_dlopen(void)
{
    void *symbol = dlsym(RTLD_DEFAULT, "dlopen");
    open_call *call;

    memcpy(&call, &symbol, sizeof call);
    return call;
}

/* False if this code was linked into a program or a library of the host's. */
static bool path_beside_library(char *path, size_t size)
{
    char directory[PATH_MAX];
    struct link_map *self = NULL;
    Dl_info info;

    if (!dladdr1(&loader, &info, (void **)&self, RTLD_DL_LINKMAP) ||
        strncmp(basename(self->l_name), LIBRARY_PREFIX, strlen(LIBRARY_PREFIX)) != 0)
        return false;

    /* Unlike l_name, the origin is absolute, and so still right after a chdir. */
    return dlinfo(self, RTLD_DI_ORIGIN, directory) == 0 &&
           snprintf(path, size, "%s/%s", directory, CT_LTTNG_FILE) < (int)size;
}

static int check_plugin(void *module, const char *path, struct ct_error *error)
{
    const struct ct_lttng_plugin *plugin = dlsym(module, CT_LTTNG_SYMBOL);

    if (!plugin)
        return CT_FAIL(error, ELIBBAD, "%s is not cactus_trace's LTTng plugin", path);
    if (plugin->interface != CT_LTTNG_INTERFACE)
        return CT_FAIL(error, ELIBBAD,
                       "the LTTng plugin %s is from another release of cactus_trace: it has "
                       "interface %u, and the library needs %u",
                       path, plugin->interface, CT_LTTNG_INTERFACE);
    loader.plugin = plugin;
    return 0;
}

static int open_plugin(struct ct_error *error)
{
    open_call *open_module = find_dlopen();
    char beside[PATH_MAX + sizeof CT_LTTNG_FILE];
    const char *path = beside;
    void *module;

    if (!open_module)
        return CT_FAIL(error, ENOTSUP,
                       "a program linked with -static cannot load the LTTng plugin");
    if (!path_beside_library(beside, sizeof beside)) {
        if ((module = open_module(CT_LTTNG_FILE, MODE)))
            return check_plugin(module, CT_LTTNG_FILE, error);
        if (strncmp(path = dlerror(), CT_LTTNG_FILE ":", strlen(CT_LTTNG_FILE ":")) != 0)
            return CT_FAIL(error, ELIBACC, "cannot load the LTTng plugin: %s", path);
        path = INSTALLED_PATH;
    }
    if (access(path, F_OK) != 0 && errno == ENOENT)
        return CT_FAIL(error, ENOENT,
                       "the LTTng plugin %s is missing; `make install` builds and installs it",
                       path);
    if (!(module = open_module(path, MODE)))
        return CT_FAIL(error, ELIBACC, "cannot load the LTTng plugin: %s", dlerror());
    return check_plugin(module, path, error);
}

/* LTTng-UST starts threads as it is loaded, which inherit this one's priority and cores. */
static void run(void *unused)
{
    (void)unused;
    loader.code = open_plugin(&loader.error);
}

/* LTTng-UST itself waits for the session daemon for as long as its own variable says. */
static uint64_t deadline(void)
{
    struct ct_strview setting = ct_strview(secure_getenv("LTTNG_UST_REGISTER_TIMEOUT"));
    uint64_t ms = 0;

    if (ct_strview_is(setting, "-1") || (ct_parse_count(setting, &ms) && ms > UINT32_MAX))
        return CT_NEVER;
    return ct_now() + PATIENCE + ms * CT_MS;
}

int ct_lttng_load(const struct ct_lttng_plugin **plugin, struct ct_error *error)
{
    if (!loader.running && !loader.plugin) {
        /* LTTng lists the process under the name of the thread that loaded it. */
        int code = ct_thread_start(&loader.thread, program_invocation_short_name, run, NULL, error);

        if (code)
            return code;
        loader.running = true;
    }

    /* A caller inside dlopen holds the lock that the thread needs. */
    if (loader.running && !ct_thread_join(&loader.thread, deadline()))
        return CT_FAIL(error, ETIMEDOUT,
                       "the LTTng plugin did not load in time; it cannot be loaded from a "
                       "constructor that dlopen runs");
    loader.running = false;
    *plugin = loader.plugin;
    if (loader.code)
        *error = loader.error;
    return loader.code;
}
