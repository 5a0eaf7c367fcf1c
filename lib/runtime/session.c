#include "runtime/session.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "black_box/black_box.h"
#include "collect/drain_thread.h"
#include "record/gates.h"
#include "record/memlock_limit.h"
#include "record/registry.h"
#include "record/slow_path.h"
#include "runtime/fatal_signals.h"
#include "runtime/last_thread.h"
#include "runtime/memory_sizes.h"
#include "runtime/thread_registration.h"
#include "runtime/toggle_signal.h"
#include "runtime/watch_library.h"

#define INIT_PEER_TIMEOUT (10 * CT_MS)

/* Completes the files. If the program may survive, tracing goes on, in the same file if it can. */
static void save_on_fatal_signal(struct ct_drain *drain, struct ct_session *session)
{
    struct ct_dispatcher *dispatcher = &session->dispatcher;
    bool was_on = dispatcher->on;
    struct ct_fatal_signal signal;

    if (!ct_fatal_signal_take(&signal))
        return;
    if (session->settings.flight_fatal)
        ct_drain_snapshot(drain, signal.name);
    if (!signal.may_survive)
        ct_dispatcher_end_in_crash(dispatcher, signal.tid, signal.name);
    else if (ct_settings_have_flight_recorder(&session->settings))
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
    ct_dispatcher_restart_failed(dispatcher);
    ct_dispatcher_set(dispatcher, true);
}

static void switch_off(struct ct_drain *drain, void *dispatcher)
{
    (void)drain;
    ct_dispatcher_set(dispatcher, false);
}

static void install_fatal_signals(const struct ct_session *session)
{
    const struct ct_settings *settings = &session->settings;
    const bool has_black_box = settings->black_box == CT_NAMED_BLACK_BOX;

    if (settings->flight_fatal)
        ct_fatal_signal_install(has_black_box ? CT_FATAL_NOTE : CT_FATAL_SAVE);
    else if (session->outputs.has_tracy && !has_black_box && !settings->flight_fatal_was_named)
        ct_fatal_signal_install(CT_FATAL_NOTIFY);
}

static int fill_pool(const struct ct_settings *settings, struct ct_error *error)
{
    const struct ct_pool_shape shape = {(size_t)settings->pool, settings->pool_ring,
                                        settings->is_elastic};
    const bool needs_black_box = settings->black_box == CT_NAMED_BLACK_BOX;

    ct_pooled_threads_watch();

    int code = ct_registry_fill_pool(shape, needs_black_box, error);

    if (code && needs_black_box)
        ct_error_set(error, 0, "CACTUS_TRACE_BLACK_BOX: %s", error->text);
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

    /* Before any of the library's threads starts, so that they inherit what follows threads. */
    int code = ct_drain_watch(session->dispatcher.drain, settings->watch,
                              ct_watch_library_connect(settings->watch), error);

    if (code == 0)
        code = ct_history_setup_open(&session->history, settings, &session->dispatcher, error);

    /* Outputs before rings: loading LTTng may fork, which is slower the more is mapped. */
    if (code == 0)
        code = ct_outputs_open(&session->outputs, settings, &session->dispatcher, error);
    if (code == 0 && settings->print != CT_PRINT_NOTHING)
        code = ct_printer_open(&session->printer, &session->dispatcher, error);
    if (code == 0)
        code = fill_pool(settings, error);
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
    struct ct_error warning;

    /* Queues take their memory as they fill, which must not map any or depend on the program. */
    uint64_t heap = ct_memory_sizes_heap(settings);
    bool has_heap = heap <= PTRDIFF_MAX && ct_heap_reserve((size_t)heap);
    struct ct_session *session = has_heap ? ct_alloc(sizeof *session) : NULL;
    int code = session ? acquire_resources(session, settings, error) : CT_FAIL_MEMORY(error);

    if (code) {
        bool short_of_memory = code == -ENOMEM || code == -EAGAIN;

        if (session)
            ct_session_close(session);
        return short_of_memory && ct_explain_locked_memory(needed, error) ? -ENOMEM : code;
    }
    settings = &session->settings;
    if (settings->shrunk)
        ct_message("memory is locked under a limit (ulimit -l), so this runs with rings of "
                   "%" PRIu64 " KiB, a pool of %" PRIu64 " of %zu KiB, and queues of %" PRIu64
                   " KiB",
                   settings->ring / CT_KIB, settings->pool, settings->pool_ring / CT_KIB,
                   settings->buffer / CT_KIB);
    /* An automatic init comes before most of the code has been loaded. */
    if (settings->categories.length && !settings->is_automatic &&
        ct_gates_find_unknown_category(&warning))
        ct_message("CACTUS_TRACE_CATEGORIES: %s", warning.text);
    ct_record_prefault();
    session->toggle_signal = ct_toggle_install(settings);
    ct_drain_thread_run(start_dispatching, session);
    install_fatal_signals(session);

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
    ct_black_box_remove();

    /* All begin to close before any is waited for, so that their timeouts run side by side. */
    if (session->printer.output)
        ct_async_sink_begin_closing(session->printer.output);
    ct_subscribers_begin_closing(&session->subscribers);
    ct_outputs_close(&session->outputs);
    ct_subscribers_close(&session->subscribers);
    if (session->printer.output)
        ct_async_sink_close(session->printer.output);
    ct_fatal_signal_remove();
    ct_dispatcher_free(&session->dispatcher);
    ct_registry_trim();
    ct_history_setup_close(&session->history);
    ct_free(session->settings.strings);
    ct_free(session);
}

static int wait_for_outputs(struct ct_session *session, struct ct_error *error)
{
    if (session->printer.output)
        ct_async_sink_wait(session->printer.output, CT_PEER_TIMEOUT, error);
    return ct_outputs_wait(&session->outputs, CT_PEER_TIMEOUT, error);
}

int ct_session_switch(struct ct_session *session, bool on, struct ct_error *error)
{
    ct_drain_thread_run(on ? switch_on : switch_off, &session->dispatcher);
    return wait_for_outputs(session, error);
}

int ct_session_flush(struct ct_session *session, struct ct_error *error)
{
    ct_drain_thread_flush();
    ct_subscribers_flush(&session->subscribers);
    return wait_for_outputs(session, error);
}
