#include "runtime/control/requests.h"

#include <string.h>

#include "base/text.h"
#include "black_box/black_box.h"
#include "collect/drain_thread.h"
#include "record/gates.h"
#include "record/registry.h"

/* The argument of the functions here that run on the drain thread. */
struct context {
    struct ct_session *session;
    const char *argument; /* the request's text */
    struct ct_ipc_reply reply;
    int code;
    struct ct_error outcome; /* in words, for success as well as failure */
};

/* From the registry, since the drain has no readers while tracing is off. */
static void count_thread(struct ct_ring *ring, void *count)
{
    *(uint64_t *)count += !ct_registry_thread_is_gone(ring);
}

static void describe_process(struct ct_drain *drain, void *argument)
{
    struct context *context = argument;
    const struct ct_session *session = context->session;
    struct ct_ipc_reply *reply = &context->reply;
    struct ct_drain_totals totals = ct_drain_totals(drain);

    reply->process = ct_drain_point(drain).window.process;
    reply->flags =
        (session->dispatcher.on ? CT_IPC_TRACING_IS_ON : 0) |
        (ct_dispatcher_has_failed_output(&session->dispatcher) ? CT_IPC_OUTPUT_HAS_FAILED : 0) |
        (session->dispatcher.black_box == CT_NAMED_BLACK_BOX ? CT_IPC_HAS_BLACK_BOX : 0) |
        (ct_settings_have_flight_recorder(&session->settings) ? CT_IPC_HAS_FLIGHT_RECORDER : 0);
    reply->subscribers = (uint32_t)ct_dispatcher_subscribers(&session->dispatcher);
    ct_registry_visit(count_thread, &reply->threads);
    reply->events = totals.events;
    reply->dropped = totals.dropped;
}

/* `passed` is a descriptor, or -1. */
static bool send_reply(struct ct_session *session, int fd, int code, const char *text, int passed)
{
    struct context context = {.session = session, .reply.head = ct_ipc_header(code)};
    struct ct_ipc_reply *reply = &context.reply;

    ct_drain_thread_run(describe_process, &context);
    ct_gates_get_categories(reply->categories, sizeof reply->categories);
    ct_text_set(reply->text, sizeof reply->text, text);
    return passed < 0 ? ct_ipc_send(fd, reply, sizeof *reply)
                      : ct_ipc_send_with_fd(fd, reply, sizeof *reply, passed);
}

bool ct_request_reply(struct ct_session *session, int fd, int code, const char *text)
{
    return send_reply(session, fd, code, text, -1);
}

/* Only the drain thread begins a window, so while it runs this, an idle output's path is stable. */
static void append_file_names(struct ct_drain *drain, void *argument)
{
    struct context *context = argument;
    const struct ct_outputs *outputs = &context->session->outputs;
    char *text = context->outcome.text;

    (void)drain;
    for (size_t i = 0; i < outputs->count && !context->session->dispatcher.on; i++) {
        const struct ct_output *output = &outputs->items[i];
        size_t used = strlen(text);

        if (output->file && ct_async_sink_wait(output->async_sink, 0, CT_IGNORE_ERROR) == 0 &&
            output->file->size &&
            used + strlen(output->file->path) + sizeof "; wrote " <= sizeof context->outcome.text)
            stpcpy(stpcpy(text + used, "; wrote "), output->file->path);
    }
}

static int switch_tracing(struct context *context, bool on)
{
    ct_drain_thread_run(describe_process, context);

    bool was_on = context->reply.flags & CT_IPC_TRACING_IS_ON;
    bool had_failed = context->reply.flags & CT_IPC_OUTPUT_HAS_FAILED;
    int code = ct_session_switch(context->session, on, &context->outcome);

    if (code)
        return code;
    if (on && had_failed)
        ct_error_set(&context->outcome, 0, "restarted the output that had failed");
    else if (on == was_on)
        ct_error_set(&context->outcome, 0, "was %s already", on ? "on" : "off");
    else
        ct_error_set(&context->outcome, 0, on ? "started" : "stopped");
    if (was_on && !on && !ct_settings_have_flight_recorder(&context->session->settings))
        ct_drain_thread_run(append_file_names, context);
    return 0;
}

static void take_snapshot(struct ct_drain *drain, void *argument)
{
    struct context *context = argument;
    struct ct_error *outcome = &context->outcome;
    const struct ct_dispatcher *dispatcher = &context->session->dispatcher;
    bool has_flight_recorder = ct_settings_have_flight_recorder(&context->session->settings);

    if (has_flight_recorder && !dispatcher->on)
        context->code = CT_FAIL(outcome, ENODATA, "its flight recorder is stopped");
    else if (!dispatcher->recording)
        context->code = CT_FAIL(outcome, ENODATA,
                                "it has no flight recorder; run it with CACTUS_TRACE_FLIGHT=10s");
    else if (has_flight_recorder)
        ct_error_set(outcome, 0, "triggered its flight recorder");
    else
        ct_error_set(outcome, 0, "marked the moment in its trace; it has no flight recorder");
    if (context->code == 0)
        ct_drain_snapshot(drain, context->argument);
}

/* After a success, the outcome is a warning or empty. */
static int set_categories(struct context *context)
{
    const int code = ct_gates_set_categories(ct_strview(context->argument), &context->outcome);

    if (code == 0)
        ct_gates_find_unknown_category(&context->outcome);
    return code;
}

static int run_command(struct context *context, int command)
{
    switch (command) {
    case CT_IPC_START:
    case CT_IPC_STOP:
        return switch_tracing(context, command == CT_IPC_START);
    case CT_IPC_SNAPSHOT:
        ct_drain_thread_run(take_snapshot, context);
        return context->code;
    case CT_IPC_SET_CATEGORIES:
        return set_categories(context);
    default:
        return CT_FAIL(&context->outcome, ENOTSUP, "its library is too old for this request");
    }
}

struct ct_subscriber *ct_request_serve(struct ct_session *session, int fd,
                                       struct ct_ipc_request *request)
{
    struct context context = {.session = session, .argument = request->text};
    struct ct_subscriber *subscriber = NULL;

    request->text[sizeof request->text - 1] = '\0';

    int code = request->head.code == CT_IPC_SUBSCRIBE
                   ? ct_subscriber_new(&session->subscribers, fd, &subscriber, &context.outcome)
                   : run_command(&context, request->head.code);
    bool sent = subscriber ? send_reply(session, fd, code, "", ct_black_box_fd())
                           : ct_request_reply(session, fd, code, context.outcome.text);

    /* Only after the reply, since the stream follows it on the same socket. */
    if (!subscriber || (sent && ct_subscriber_set_attached(subscriber, true)))
        return subscriber;
    ct_subscriber_free(subscriber);
    return NULL;
}
