/* The API's set-up calls, and what the library does at load, unload, fork and exit. */
#include <cactus_trace/cactus_trace.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/lock.h"
#include "base/thread.h"
#include "black_box/black_box.h"
#include "black_box/site_table.h"
#include "collect/drain_thread.h"
#include "record/gates.h"
#include "record/producer.h"
#include "record/registry.h"
#include "record/site_search.h"
#include "record/slow_path.h"
#include "runtime/auto_init.h"
#include "runtime/control/server.h"
#include "runtime/last_thread.h"
#include "runtime/memory_sizes.h"
#include "runtime/privileges.h"
#include "runtime/session.h"
#include "runtime/setup_call.h"
#include "runtime/thread_registration.h"
#include "runtime/toggle_signal.h"
#include "runtime/unload.h"
#include "runtime/watch_library.h"
#include "stream/evidence.h"

#define VERSION(major, minor, patch)                                                               \
    CACTUS_TRACE_STRING_(major) "." CACTUS_TRACE_STRING_(minor) "." CACTUS_TRACE_STRING_(patch)

/* Init and shutdown hold it for writing. The other calls only use the session, and may overlap. */
static pthread_rwlock_t session_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_mutex_t waiting_for_session = PTHREAD_MUTEX_INITIALIZER;
static struct ct_session *session;
static struct ct_control_server *control_server;
static pid_t known_pid;

/* The mutex keeps new readers from overtaking a writer that waits, which musl has no option for. */
static void lock_session(int (*lock)(pthread_rwlock_t *))
{
    pthread_mutex_lock(&waiting_for_session);
    lock(&session_lock);
    pthread_mutex_unlock(&waiting_for_session);
}

/* No fork handler runs after vfork or a bare clone. Such a child must not wait for our threads. */
static bool is_child_without_handlers(void)
{
    return known_pid && known_pid != getpid();
}

/* If so, this closes the gates. The session is never freed: its threads cannot be woken. */
static bool has_lost_descriptors(void)
{
    if (!session || !ct_drain_thread_lost_descriptors())
        return false;
    ct_gates_switch(false, CT_PRINT_NOTHING);
    return true;
}

/* A list of categories lasts as long as the session. */
static void forget_session(void)
{
    if (session)
        ct_gates_set_categories(ct_strview(NULL), CT_IGNORE_ERROR);
    session = NULL;
    ct_watch_library_stop();
}

static void close_session(bool at_exit)
{
    ct_watch_library_stop();
    ct_control_server_stop(control_server);
    ct_session_close(session);
    ct_control_server_free(control_server);
    if (!at_exit)
        ct_toggle_remove();
}

static void shut_down(bool at_exit)
{
    struct ct_setup_call call;

    if (is_child_without_handlers() || !ct_setup_call_enter(&call))
        return;
    lock_session(pthread_rwlock_wrlock);
    if (!at_exit) /* while the handler is still there, for a signal that is pending */
        ct_toggle_unblock();
    if (session && !has_lost_descriptors()) {
        close_session(at_exit);
        forget_session();
    }
    ct_black_box_remove(); /* if the descriptors were lost, this is still a clean end */
    if (at_exit)
        ct_toggle_disarm();
    pthread_rwlock_unlock(&session_lock);
    ct_setup_call_leave(&call, CT_KEEP_LAST_ERROR);
}

/* A destructor rather than an atexit handler, so that every atexit handler can still record. */
__attribute__((destructor(101))) static void shut_down_at_exit(void)
{
    shut_down(true);
    ct_auto_init_report_missing();
}

/* At load, and again in the child of a fork. */
static void start_in_process(void)
{
    known_pid = getpid();
    ct_last_thread_watch();
    ct_flow_ids_seed();
}

static void before_fork(void)
{
    ct_lock_all();
    if (ct_black_box_was_opened())
        ct_producer_suspend();
}

static void after_fork_in_parent(void)
{
    ct_producer_resume();
    ct_unlock_all();
}

/* The child has none of our threads. What they owned is left as it is, and never used again. */
static void after_fork_in_child(void)
{
    ct_unlock_all();
    session_lock = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
    waiting_for_session = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    ct_gates_switch(false, CT_PRINT_NOTHING);
    forget_session();
    ct_producer_forget();
    ct_registry_forget();
    ct_site_table_forget();
    ct_threads_forget();
    ct_drain_thread_forget();
    ct_fd_close_all();
    ct_toggle_forget();
    start_in_process();
}

static int init_and_report(const struct cactus_trace_options *options, enum ct_initiator initiator);

static void init_for_run(void)
{
    init_and_report(NULL, CT_BY_RUN);
}

static void on_first_attach(void)
{
    start_in_process();
    ct_watch_library_load(init_for_run);
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* This and the next are called by each source file that includes the header. */
void cactus_trace_attach_(struct cactus_trace_unit_ *unit, uint32_t abi)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, on_first_attach);
    ct_unit_attach(unit, abi);
    ct_site_search_module_of(unit);
    if (ct_auto_init_is_due(unit))
        init_and_report(NULL, CT_BY_AUTO);
}

void cactus_trace_detach_(struct cactus_trace_unit_ *unit)
{
    struct ct_setup_call call;

    /* Only exit gets here from inside a set-up call, and it unmaps nothing. */
    if (is_child_without_handlers() || !ct_setup_call_enter(&call))
        return;
    ct_unload_unit(unit);
    ct_setup_call_leave(&call, CT_KEEP_LAST_ERROR);
}

/* True if the session that has started by itself goes on as the program's. If not, it is closed. */
static bool take_over_session(const struct ct_settings *settings)
{
    if (settings->hash == session->settings.hash && settings->signal == session->settings.signal) {
        session->settings.is_automatic = false;
        ct_watch_library_start(settings->watch, true);
        return true;
    }
    close_session(false);
    session = NULL;
    return false;
}

static int init(const struct cactus_trace_options *options, enum ct_initiator initiator,
                struct ct_error *error)
{
    static bool has_atexit_handler;
    struct ct_settings settings;

    if (has_lost_descriptors())
        return CT_FAIL(error, EBADF, CT_LOST_DESCRIPTORS_MESSAGE);
    if (session && (!session->settings.is_automatic || initiator != CT_BY_PROGRAM))
        return CT_FAIL(error, EALREADY, "cactus_trace_init has been called already");

    int code = ct_settings_read(&settings, options, error);

    ct_auto_init_adapt(&settings, initiator);
    if (code || (session && take_over_session(&settings)))
        return code;
    if (!settings.uses_environment)
        ct_environment_report_ignored(settings.asks_for_trust);
    ct_memory_sizes_choose(&settings);
    if ((code = ct_session_open(&session, &settings, error)))
        return code;
    control_server = ct_control_server_open(session);
    ct_watch_library_start(settings.watch, initiator != CT_BY_RUN);
    ct_toggle_unblock_if_taken();
    /* If this thread registered before init, the options may have named another signal since. */
    if (ct_producer_ring() && ct_producer_ring()->registered)
        ct_toggle_block(NULL);
    /* LTTng's destructors may run before ours, so its output must be closed earlier. */
    if (session->outputs.has_lttng && !has_atexit_handler)
        has_atexit_handler = atexit(shut_down_at_exit) == 0;
    return 0;
}

static int init_and_report(const struct cactus_trace_options *options, enum ct_initiator initiator)
{
    struct ct_setup_call call;

    if (!ct_setup_call_enter(&call))
        return -EDEADLK;
    lock_session(pthread_rwlock_wrlock);

    int code = init(options, initiator, &call.error);
    const bool is_tracing = session && code != -EBADF;

    pthread_rwlock_unlock(&session_lock);

    /* Print it too: few programs check, and an operator needs to hear of a mistyped variable. */
    if (code && code != -EALREADY)
        ct_message("%s; %s", call.error.text,
                   is_tracing ? "going on with the settings from before" : "not tracing");
    return ct_setup_call_leave(&call, code);
}

int cactus_trace_init(const struct cactus_trace_options *options)
{
    return init_and_report(options, CT_BY_PROGRAM);
}

void cactus_trace_start_for_tracy_(void)
{
    if (ct_auto_init_is_due_for_tracy())
        init_and_report(NULL, CT_BY_TRACY_MARKUP);
}

void cactus_trace_shutdown(void)
{
    shut_down(false);
}

static int register_thread(const char *name, size_t ring_bytes, struct ct_error *error)
{
    struct ct_settings environment;

    if (ring_bytes > CT_RING_MAX)
        return CT_FAIL(error, EINVAL,
                       "a ring of %zu bytes is too large; the most is " CT_RING_MAX_GIB " GiB",
                       ring_bytes);
    if (!session) {
        ct_settings_read(&environment, NULL, error); /* init will report a bad variable */
        ct_memory_sizes_choose(&environment);
    }

    const struct ct_settings *settings = session ? &session->settings : &environment;
    int code =
        ct_thread_register(name, ct_ring_size(ring_bytes ? ring_bytes : (size_t)settings->ring),
                           ring_bytes == 0 && settings->is_elastic, error);

    if (code == 0)
        ct_toggle_block(session ? NULL : &environment);
    /* The thread's context switches are watched from the pass in which the drain finds it. */
    if (code == 0 && session && (session->settings.watch & CT_WATCH_SCHED))
        ct_drain_thread_catch_up();
    if (code == 0)
        ct_watch_library_watch_thread();
    return code;
}

int cactus_trace_thread_register(const char *name, size_t ring_bytes)
{
    struct ct_setup_call call;

    if (!ct_setup_call_enter(&call))
        return -EDEADLK;
    lock_session(pthread_rwlock_rdlock);

    int code = register_thread(name, ring_bytes, &call.error);

    pthread_rwlock_unlock(&session_lock);
    return ct_setup_call_leave(&call, code);
}

enum action {
    FLUSH,
    START,
    STOP
};

static int perform(enum action action)
{
    struct ct_setup_call call;
    int code = 0;

    if (!ct_setup_call_enter(&call))
        return -EDEADLK;
    lock_session(pthread_rwlock_rdlock);
    if (has_lost_descriptors())
        code = CT_FAIL(&call.error, EBADF, CT_LOST_DESCRIPTORS_MESSAGE);
    else if (session && action == FLUSH)
        code = ct_session_flush(session, &call.error);
    else if (session)
        code = ct_session_switch(session, action == START, &call.error);
    else if (action == START)
        code = CT_FAIL(&call.error, ESRCH, "there is nothing to start before cactus_trace_init");
    pthread_rwlock_unlock(&session_lock);
    return ct_setup_call_leave(&call, code);
}

int cactus_trace_flush(void)
{
    return perform(FLUSH);
}

int cactus_trace_start(void)
{
    return perform(START);
}

int cactus_trace_stop(void)
{
    return perform(STOP);
}

int cactus_trace_set_categories(const char *categories)
{
    struct ct_setup_call call;

    if (!ct_setup_call_enter(&call))
        return -EDEADLK;

    const int code = ct_gates_set_categories(ct_strview(categories), &call.error);

    if (code == 0 && ct_gates_find_unknown_category(&call.error))
        ct_message("%s", call.error.text);
    return ct_setup_call_leave(&call, code);
}

void cactus_trace_set_message_handler(void (*handler)(const char *message, void *context),
                                      void *context)
{
    ct_message_redirect(handler, context);
}

const char *cactus_trace_version(void)
{
    return VERSION(CACTUS_TRACE_VERSION_MAJOR, CACTUS_TRACE_VERSION_MINOR,
                   CACTUS_TRACE_VERSION_PATCH);
}
