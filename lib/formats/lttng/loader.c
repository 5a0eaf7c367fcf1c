#include "formats/lttng/loader.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/parse.h"
#include "base/thread.h"
#include "base/time.h"

#define LOAD_TIMEOUT (10 * CT_SECOND)
#define LIBRARY_BYTES (2 * CT_MIB) /* that LTTng-UST's code and data map */

/* A tracepoint provider must never be unloaded, and lazy binding would take ld.so's lock later. */
#define OPEN_FLAGS (RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE)

#ifdef LM_ID_BASE
#define OPEN dlmopen
#define OPEN_NAME "dlmopen"
#define OPEN_ARGUMENTS(file) LM_ID_BASE, file, OPEN_FLAGS
#else /* musl */
#define OPEN dlopen
#define OPEN_NAME "dlopen"
#define OPEN_ARGUMENTS(file) file, OPEN_FLAGS
#endif

/*
 * `make install` writes the plugin's path into this section of the installed archive, so that no
 * object has to be compiled for a prefix. In the shared library it stays empty.
 */
__attribute__((section(".cactus_trace_plugin_path"), used)) static char installed_path[PATH_MAX];

/* Static, since the thread may outlast the wait for it. */
static struct {
    struct ct_thread thread;
    bool running;
    const struct ct_lttng_plugin *plugin;
    int code;
    struct ct_error error;
} loader;

static int check_plugin(void *module, struct ct_error *error)
{
    const struct ct_lttng_plugin *plugin = dlsym(module, CT_LTTNG_SYMBOL);
    struct link_map *map = NULL;
    const char *path = dlinfo(module, RTLD_DI_LINKMAP, &map) == 0 ? map->l_name : CT_LTTNG_FILE;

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

/*
 * The dynamic loader finds the plugin beside the shared library, whose RUNPATH is $ORIGIN. The
 * archive cannot ask for a RUNPATH, since glibc crashes on one in a -static-pie program.
 *
 * dlmopen(LM_ID_BASE) does what dlopen() does, but sanitizers do not intercept it; their dlopen()
 * would search their own RUNPATH. It is looked up by name, because a direct reference makes every
 * -static link print a warning.
 */
static int open_plugin(struct ct_error *error)
{
    __typeof__(OPEN) *open_module =
        __extension__(__typeof__(OPEN) *) dlsym(RTLD_DEFAULT, OPEN_NAME);

    if (!open_module)
        return CT_FAIL(error, ENOTSUP,
                       "a program linked with -static cannot load the LTTng plugin");

    void *module = open_module(OPEN_ARGUMENTS(CT_LTTNG_FILE));

    if (!module && access(installed_path, F_OK) == 0)
        module = open_module(OPEN_ARGUMENTS(installed_path));
    if (module)
        return check_plugin(module, error);

    /* This starts with the full path of a file that was found, and else with its bare name. */
    const char *reason = dlerror();

    if (strncmp(reason, CT_LTTNG_FILE ":", strlen(CT_LTTNG_FILE ":")) == 0)
        return CT_FAIL(error, ENOENT,
                       "the LTTng plugin %s is missing; `make install LTTNG=on` builds and "
                       "installs it",
                       CT_LTTNG_FILE);
    return CT_FAIL(error, ELIBACC, "cannot load the LTTng plugin: %s", reason);
}

/*
 * LTTng-UST starts two threads with stacks of the default size. If it cannot, it reports nothing,
 * traces nothing, and crashes at exit. A mapping with no access counts against the same limits.
 */
static int check_room(struct ct_error *error)
{
    pthread_attr_t defaults;
    size_t stack = 0;

    if (dlsym(RTLD_DEFAULT, "lttng_ust_probe_register") || pthread_attr_init(&defaults) != 0)
        return 0; /* the program has loaded it */
    pthread_attr_getstacksize(&defaults, &stack);
    pthread_attr_destroy(&defaults);

    const size_t bytes = 2 * stack + LIBRARY_BYTES;
    void *probe = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (probe != MAP_FAILED)
        return munmap(probe, bytes);
    return CT_FAIL(error, ENOBUFS,
                   "LTTng needs %zu KiB for its libraries and the stacks of its two threads, which "
                   "is more than %s",
                   bytes / CT_KIB,
                   errno == EAGAIN
                       ? "is left of the limit on locked memory: raise RLIMIT_MEMLOCK (ulimit -l)"
                       : "the process may map: raise RLIMIT_AS (ulimit -v)");
}

/* LTTng-UST starts threads as it is loaded, which inherit this one's priority and cores. */
static void load_in_thread(void *unused)
{
    (void)unused;
    if ((loader.code = check_room(&loader.error)) == 0)
        loader.code = open_plugin(&loader.error);
}

/* Adds to our own timeout the time for which LTTng-UST may wait for the session daemon. */
static uint64_t load_deadline(void)
{
    struct ct_strview setting = ct_strview(secure_getenv("LTTNG_UST_REGISTER_TIMEOUT"));
    uint64_t ms = 0;

    if (ct_strview_is(setting, "-1") || (ct_parse_count(setting, &ms) && ms > UINT32_MAX))
        return CT_NEVER;
    return ct_now() + LOAD_TIMEOUT + ms * CT_MS;
}

/* LTTng-UST loads the code that these name. It guards against set-user-ID, but not capabilities. */
static bool would_load_untrusted_code(void)
{
    return getauxval(AT_SECURE) &&
           (getenv("LTTNG_UST_CLOCK_PLUGIN") || getenv("LTTNG_UST_GETCPU_PLUGIN"));
}

int ct_lttng_load(const struct ct_lttng_plugin **plugin, struct ct_error *error)
{
    if (would_load_untrusted_code())
        return CT_FAIL(error, EPERM,
                       "a program with privileges cannot use lttng while LTTNG_UST_CLOCK_PLUGIN or "
                       "LTTNG_UST_GETCPU_PLUGIN is set");
    if (!loader.running && !loader.plugin) {
        /* LTTng lists the process under the name of the thread that loaded it. */
        int code = ct_thread_start(&loader.thread, program_invocation_short_name, load_in_thread,
                                   NULL, error);

        if (code)
            return code;
        loader.running = true;
    }

    /* This times out if the caller is inside dlopen(), whose lock the thread needs. */
    if (loader.running && !ct_thread_join(&loader.thread, load_deadline()))
        return CT_FAIL(error, ETIMEDOUT,
                       "the LTTng plugin did not load in time; it cannot be loaded from a "
                       "constructor that dlopen runs");
    loader.running = false;
    *plugin = loader.plugin;
    if (loader.code)
        *error = loader.error;
    return loader.code;
}
