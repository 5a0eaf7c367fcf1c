#include "runtime/session.h"

#include <inttypes.h>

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

#define INIT_PEER_TIMEOUT (10 * CT_MS)

/* Completes the files. If the program may survive, tracing goes on, in the same file if it can. */
static void save_on_fatal_signal(struct ct_drain *drain, struct ct_session *session)
{
    struct ct_dispatcher *dispatcher = &session->dispatcher;
    bool was_on = dispatcher->on;
    struct ct_fatal_signal signal;

    if (!ct_fatal_signal_take(&signal))
        return;
    ct_drain_snapshot(drain, signal.name);
    if (!signal.may_survive || ct_settings_have_flight_recorder(&session->settings))
        ct_dispatcher_set(dispatcher, false);
    ct_outputs_wait(&session->outputs, CT_PEER_TIMEOUT, CT_IGNORE_ERROR);
    ct_subscribers_flush(&session->subscribers);
    if (signal.may_survive)
        ct_dispatcher_set(dispatcher, was_on);
    ct_fatal_signal_release(&signal);
}

static void on_drain_wake(struct ct_drain *drain, void *argument)
{
    struct ct_session *session = argument;
    struct ct_dispatcher *dispatcher = &session->dispatcher;

    /* There is nothing to switch before start_dispatching(), or after stop_dispatching(). */
    if (!dispatcher->past_init || dispatcher->count == 0)
        return;
    save_on_fatal_signal(drain, session);
    for (unsigned toggles = ct_toggle_take(); toggles; toggles--) {
        if (dispatcher->on && ct_settings_have_flight_recorder(&session->settings))
            ct_drain_snapshot(drain, "signal");
        else
            ct_dispatcher_set(dispatcher, !dispatcher->on);
    }
    ct_dispatcher_watch_clock(dispatcher);
    ct_last_thread_check();
}

/* This and the next three are requests, which run on the drain thread. */
static void start_dispatching(struct ct_drain *drain, void *argument)
{
    struct ct_session *session = argument;

    (void)drain;
    ct_drain_thread_listen(session->toggle_signal);
    ct_dispatcher_set(&session->dispatcher, session->settings.start);
}

static void stop_dispatching(struct ct_drain *drain, void *dispatcher)
{
    (void)drain;
    ct_drain_thread_listen(0);
    ct_dispatcher_stop(dispatcher);
}

static void switch_on(struct ct_drain *drain, void *dispatcher)
{
    (void)drain;
    ct_dispatcher_set(dispatcher, true);
}

static void switch_off(struct ct_drain *drain, void *dispatcher)
{
    (void)drain;
    ct_dispatcher_set(dispatcher, false);
}

static int open_printer(struct ct_session *session, struct ct_error *error)
{
    struct ct_dispatcher *dispatcher = &session->dispatcher;
    struct ct_async_sink_options options = ct_dispatcher_sink_options(dispatcher, "log printing");
    struct ct_sink *sink = ct_print_sink();

    options.bytes = CT_MIN(options.bytes, CT_PRINT_BUFFER_MAX);

    int code =
        sink ? ct_async_sink_new(&session->printer, sink, &options, error) : CT_FAIL_MEMORY(error);

    if (code == 0 &&
        !ct_dispatcher_add(dispatcher, ct_async_sink_input(session->printer), CT_ROLE_PRINTER))
        code = CT_FAIL_MEMORY(error);
    return code;
}

/* The part of init that can fail. */
static int acquire_resources(struct ct_session *session, const struct ct_settings *given,
                             struct ct_error *error)
{
    const struct ct_settings *settings = &session->settings;

    ct_subscribers_init(&session->subscribers, &session->dispatcher);
    if (!ct_settings_copy(&session->settings, given))
        return CT_FAIL_MEMORY(error);
    if (settings->ambiguous_flight.length)
        ct_message("CACTUS_TRACE_FLIGHT: the unit m is ambiguous, and is taken as a size; write "
                   "%.*sMiB for that, or %.*smin for a time",
                   CT_STRVIEW_FORMAT(settings->ambiguous_flight),
                   CT_STRVIEW_FORMAT(settings->ambiguous_flight));
    if (!ct_dispatcher_init(&session->dispatcher, settings))
        return CT_FAIL_MEMORY(error);

    /* Outputs before rings: loading LTTng may fork, which is slower the more is mapped. */
    int code = ct_outputs_open(&session->outputs, settings, &session->dispatcher, error);

    if (code == 0 && settings->print != CT_PRINT_NOTHING)
        code = open_printer(session, error);
    if (code == 0)
        code = ct_pool_fill(settings->pool, settings->ring, error);
    if (code == 0)
        code = ct_drain_thread_start(session->dispatcher.drain, on_drain_wake, session, error);
    session->has_drain_thread = code == 0;

    /* Last, so that a list from cactus_trace_set_categories() outlives an init that fails. */
    if (code == 0 && settings->categories.length)
        code = ct_gates_set_categories(settings->categories, error);
    return code;
}

int ct_session_open(struct ct_session **result, const struct ct_settings *settings,
                    struct ct_error *error)
{
    uint64_t needed = ct_memory_sizes_total(settings);
    struct ct_session *session = ct_alloc(sizeof *session);
    int code = session ? acquire_resources(session, settings, error) : CT_FAIL_MEMORY(error);

    if (code) {
        bool short_of_memory = code == -ENOMEM || code == -EAGAIN;

        if (session)
            ct_session_close(session);
        return short_of_memory && ct_explain_locked_memory(needed, error) ? -ENOMEM : code;
    }
    settings = &session->settings;
    if (settings->shrunk)
        ct_message("memory is locked under a limit (ulimit -l), so this runs with "
                   "CACTUS_TRACE_RING=%" PRIu64 "K CACTUS_TRACE_POOL=%" PRIu64
                   " CACTUS_TRACE_BUFFER=%" PRIu64 "K",
                   settings->ring / CT_KIB, settings->pool, settings->buffer / CT_KIB);
    ct_record_prefault();
    session->toggle_signal = ct_toggle_install(settings);
    ct_drain_thread_run(start_dispatching, session);
    if (settings->flight_fatal)
        ct_fatal_signal_install();

    /* So that the files exist on return. A failure from here on stops only its own output. */
    ct_outputs_wait(&session->outputs, INIT_PEER_TIMEOUT, CT_IGNORE_ERROR);
    *result = session;
    return 0;
}

void ct_session_close(struct ct_session *session)
{
    if (session->has_drain_thread) {
        ct_drain_thread_run(stop_dispatching, &session->dispatcher);
        ct_drain_thread_stop();
    }

    /* All begin to close before any is waited for, so that their timeouts run side by side. */
    if (session->printer)
        ct_async_sink_begin_closing(session->printer);
    ct_subscribers_begin_closing(&session->subscribers);
    ct_outputs_close(&session->outputs);
    ct_subscribers_close(&session->subscribers);
    if (session->printer)
        ct_async_sink_close(session->printer);
    ct_fatal_signal_remove();
    ct_dispatcher_free(&session->dispatcher);
    ct_registry_trim();
    ct_free(session->settings.strings);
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
    ct_drain_thread_run(on ? switch_on : switch_off, &session->dispatcher);
    return wait_for_outputs(session, error);
}

int ct_session_flush(struct ct_session *session, struct ct_error *error)
{
    ct_drain_thread_catch_up();
    ct_subscribers_flush(&session->subscribers);
    return wait_for_outputs(session, error);
}
