#include "runtime/session.h"

#include "base/alloc.h"
#include "collect/drain_thread.h"
#include "formats/print/print.h"
#include "record/gates.h"
#include "record/memlock_limit.h"
#include "record/registry.h"
#include "record/slow_path.h"
#include "runtime/fatal_signals.h"
#include "runtime/last_thread.h"
#include "runtime/memory_sizes.h"
#include "runtime/toggle_signal.h"

#define INIT_PATIENCE (10 * CT_MS)

struct switching {
    struct ct_session *session;
    bool on;
};

/* Completes the files. A program that may live on is traced on, in the same file if it has one. */
static void answer_fatal_signal(struct ct_drain *drain, struct ct_session *session)
{
    struct ct_dispatcher *dispatcher = &session->dispatcher;
    bool was_on = dispatcher->on;
    struct ct_error reported;
    struct ct_fatal_signal fatal;

    if (!ct_fatal_signal_take(&fatal))
        return;
    ct_drain_snapshot(drain, fatal.name);
    if (!fatal.may_survive || ct_settings_have_flight_recorder(&session->settings))
        ct_dispatcher_set(dispatcher, false);
    ct_outputs_wait(&session->outputs, CT_PEER_TIMEOUT, &reported);
    ct_subscribers_flush(&session->subscribers);
    if (fatal.may_survive)
        ct_dispatcher_set(dispatcher, was_on);
    ct_fatal_signal_release(&fatal);
}

static void on_wake(struct ct_drain *drain, void *argument)
{
    struct ct_session *session = argument;
    struct ct_dispatcher *dispatcher = &session->dispatcher;

    /* No line is left once the session is shut, and there is then nothing to switch. */
    if (!dispatcher->settled || dispatcher->line_count == 0)
        return;
    answer_fatal_signal(drain, session);
    for (unsigned toggles = ct_toggle_take(); toggles; toggles--) {
        if (dispatcher->on && ct_settings_have_flight_recorder(&session->settings))
            ct_drain_snapshot(drain, "signal");
        else
            ct_dispatcher_set(dispatcher, !dispatcher->on);
    }
    ct_dispatcher_watch_clock(dispatcher);
    ct_last_thread_check();
}

static void begin(struct ct_drain *drain, void *argument)
{
    struct ct_session *session = argument;

    (void)drain;
    ct_drain_thread_listen(session->signal);
    ct_dispatcher_set(&session->dispatcher, session->settings.start);
}

static void shut(struct ct_drain *drain, void *argument)
{
    struct ct_session *session = argument;

    (void)drain;
    ct_drain_thread_listen(0);
    ct_dispatcher_stop(&session->dispatcher);
}

static void set(struct ct_drain *drain, void *argument)
{
    const struct switching *switching = argument;

    (void)drain;
    ct_dispatcher_set(&switching->session->dispatcher, switching->on);
}

struct ct_async_sink_options ct_session_async_sink_options(struct ct_session *session,
                                                           const char *name)
{
    return (struct ct_async_sink_options){
        .name = name,
        .bytes = session->settings.buffer,
        .may_wait = ct_dispatcher_may_wait,
        .context = &session->dispatcher,
    };
}

static int open_printer(struct ct_session *session, struct ct_error *error)
{
    struct ct_async_sink_options options = ct_session_async_sink_options(session, "log printing");
    struct ct_sink *sink = ct_print_sink();

    options.bytes = CT_MIN(options.bytes, CT_PRINT_BUFFER);

    int code =
        sink ? ct_async_sink_new(&session->printer, sink, &options, error) : CT_FAIL_MEMORY(error);

    if (code)
        return code;
    session->print_filter = ct_print_filter(ct_async_sink_input(session->printer),
                                            (enum ct_level)session->settings.print);
    if (!session->print_filter ||
        !ct_dispatcher_add(&session->dispatcher, session->print_filter, CT_ROLE_PRINTER))
        return CT_FAIL_MEMORY(error);
    return 0;
}

static int assemble(struct ct_session *session, struct ct_error *error)
{
    const struct ct_settings *settings = &session->settings;
    struct ct_outputs *outputs = &session->outputs;

    if (!ct_dispatcher_init(&session->dispatcher, settings))
        return CT_FAIL_MEMORY(error);

    /* Outputs before rings: loading LTTng may fork, which is dearer the more is mapped. */
    int code =
        ct_outputs_open(outputs, settings, ct_session_async_sink_options(session, NULL), error);

    for (size_t i = 0; i < outputs->count && code == 0; i++)
        if (!ct_dispatcher_add(&session->dispatcher,
                               ct_async_sink_input(outputs->items[i].async_sink), CT_ROLE_OUTPUT))
            code = CT_FAIL_MEMORY(error);
    if (code == 0 && settings->print != CT_PRINT_NOTHING)
        code = open_printer(session, error);
    if (code == 0)
        code = ct_pool_fill(settings->pool, settings->ring, error);
    if (code == 0)
        code = ct_units_choose_categories(settings->categories, error);
    if (code == 0)
        code = ct_drain_thread_start(session->dispatcher.drain, on_wake, session, error);
    session->drain_runs = code == 0;
    return code;
}

static int explain(int code, const struct ct_settings *settings, struct ct_error *error)
{
    bool memory = code == -ENOMEM || code == -EAGAIN;

    return memory && ct_explain_locked_memory(ct_memory_sizes_total(settings), error) ? -ENOMEM
                                                                                      : code;
}

int ct_session_open(struct ct_session **session, const struct ct_settings *settings,
                    struct ct_error *error)
{
    struct ct_session *made = ct_alloc(sizeof *made);
    struct ct_error reported;

    if (!made)
        return explain(CT_FAIL_MEMORY(error), settings, error);
    made->settings = *settings;
    pthread_mutex_init(&made->subscribers.mutex, NULL);

    int code = assemble(made, error);

    if (code) {
        ct_session_close(made, false);
        return explain(code, settings, error);
    }
    ct_memory_sizes_announce(settings);
    ct_record_prefault();
    made->signal = ct_toggle_install(settings);
    ct_drain_thread_run(begin, made);
    if (settings->flight_fatal)
        ct_fatal_signal_install();

    /* So that the files exist on return. A failure from here on is one output's, and is printed. */
    ct_outputs_wait(&made->outputs, INIT_PATIENCE, &reported);
    made->socket = ct_control_server_open(made);
    *session = made;
    return 0;
}

void ct_session_close(struct ct_session *session, bool at_exit)
{
    ct_control_server_stop(session->socket);
    if (session->drain_runs) {
        ct_drain_thread_run(shut, session);
        ct_drain_thread_stop();
    }
    if (session->printer)
        ct_async_sink_begin_closing(session->printer);
    ct_subscribers_begin_closing(&session->subscribers);
    ct_outputs_close(&session->outputs);
    ct_subscribers_close(&session->subscribers);
    ct_control_server_free(session->socket);
    if (session->printer)
        ct_async_sink_close(session->printer);
    ct_fatal_signal_remove();
    ct_sink_close(session->print_filter);
    ct_dispatcher_free(&session->dispatcher);
    ct_registry_trim();
    if (session->drain_runs && !at_exit)
        ct_toggle_remove();
    ct_free(session);
}

static int wait_for_outputs(struct ct_session *session, struct ct_error *error)
{
    if (session->printer)
        ct_async_sink_wait(session->printer, CT_PEER_TIMEOUT, error);
    return ct_outputs_wait(&session->outputs, CT_PEER_TIMEOUT, error);
}

int ct_session_switch(struct ct_session *session, bool on, struct ct_error *error)
{
    ct_drain_thread_run(set, &(struct switching){session, on});
    return wait_for_outputs(session, error);
}

int ct_session_flush(struct ct_session *session, struct ct_error *error)
{
    ct_drain_thread_catch_up();
    ct_subscribers_flush(&session->subscribers);
    return wait_for_outputs(session, error);
}
