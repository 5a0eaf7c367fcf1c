#include "runtime/auto_init.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/auxv.h>

#include "base/symbol_users.h"
#include "runtime/privileges.h"

static bool has_had_init; /* atomic and relaxed: it guards no other data */

/* Only constructors and destructors use these, which the loader runs one at a time. */
static bool is_loaded, has_tracy_markup;
static bool has_markers; /* a module with markers has attached a unit */
static bool lacks_init;  /* `has_markers`, and no module that was loaded by then calls init */

bool ct_program_calls_init(void)
{
    /* The shared library has the name too. */
    return ct_symbol_users("cactus_trace_init").count > 1;
}

static bool is_in_other_module(const void *address)
{
    Dl_info own, other;

    return dladdr(&is_loaded, &own) && dladdr(address, &other) && own.dli_fbase != other.dli_fbase;
}

bool ct_library_is_outside_program(void)
{
    return is_in_other_module((void *)getauxval(AT_PHDR));
}

static bool is_static_copy_in_plugin(void)
{
    Dl_info own;

    return ct_library_is_outside_program() && dladdr(&is_loaded, &own) &&
           !strstr(own.dli_fname, "libcactus_trace.so");
}

static bool is_before_init(void)
{
    return !__atomic_load_n(&has_had_init, __ATOMIC_RELAXED);
}

/* It is decided when the library is loaded, and again when the first module with markers is. */
bool ct_auto_init_is_due(const struct cactus_trace_unit_ *attached)
{
    struct ct_settings settings;

    if (has_markers || !is_before_init())
        return false;
    has_markers = is_in_other_module(attached) || is_static_copy_in_plugin();
    if (is_loaded && !has_markers)
        return false;
    is_loaded = true;
    lacks_init = has_markers && !ct_program_calls_init();
    ct_settings_read(&settings, NULL, CT_IGNORE_ERROR); /* init will report a bad one */
    if (lacks_init && !settings.uses_environment)
        ct_environment_report_ignored(settings.asks_for_trust);

    /*
     * `capture --` sets AUTO for all its descendants. That must not start a shell that only has the
     * library preloaded, nor come before the init of a program that has one.
     */
    return settings.auto_init && (lacks_init || !settings.capture_directory.length);
}

bool ct_auto_init_is_due_for_tracy(void)
{
    struct ct_settings settings;

    if (has_tracy_markup || !is_before_init())
        return false;
    has_tracy_markup = true;
    ct_settings_read(&settings, NULL, CT_IGNORE_ERROR);
    return !settings.auto_init_was_named || settings.auto_init;
}

void ct_auto_init_adapt(struct ct_settings *settings, enum ct_initiator initiator)
{
    const bool is_captured = settings->capture_directory.length;

    __atomic_store_n(&has_had_init, true, __ATOMIC_RELAXED);
    settings->is_automatic = initiator != CT_BY_PROGRAM;

    /* The program knows nothing of the library, and its user has not asked for the toggle. */
    if ((initiator == CT_BY_RUN || (initiator == CT_BY_AUTO && is_captured)) &&
        !settings->signal_was_named)
        settings->signal = 0;
    if (initiator == CT_BY_TRACY_MARKUP && !is_captured && !settings->output.length &&
        !ct_settings_have_flight_recorder(settings)) {
        settings->output = ct_strview("tracy");
        settings->start |= !settings->start_was_named;
    }
}

void ct_auto_init_report_missing(void)
{
    struct ct_settings settings;
    struct ct_error error;

    if (!is_before_init() || !lacks_init || ct_program_calls_init())
        return;
    if (ct_settings_read(&settings, NULL, &error) != 0)
        ct_message("%s", error.text);
    else if (settings.start && !settings.auto_init_was_named)
        ct_message("nothing was traced, since this program never calls cactus_trace_init; set "
                   "CACTUS_TRACE_AUTO=on");
}
