#include "runtime/control/requests.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "collect/drain_thread.h"
#include "record/gates.h"
#include "record/registry.h"

/* What an errand works on. */
struct job {
    struct ct_session *session;
    const char *text;
    struct ct_ipc_reply *answer;
    int code;
    struct ct_error *outcome; /* in words, good or bad */
};

/* The drain's own count stands still while tracing is off. */
static void count_thread(struct ct_ring *ring, void *count)
{
    *(uint64_t *)count += !ct_registry_thread_is_gone(ring);
}

static void describe(struct ct_drain *drain, void *argument)
{
    const struct job *job = argument;
    const struct ct_session *session = job->session;
    struct ct_ipc_reply *answer = job->answer;
    struct ct_drain_totals totals = ct_drain_totals(drain);

    answer->process = ct_drain_window(drain).process;
    answer->flags =
        (session->dispatcher.on ? CT_IS_ON : 0) |
        (ct_settings_have_flight_recorder(&session->settings) ? CT_HAS_FLIGHT_RECORDER : 0);
    for (size_t i = 0; i < session->dispatcher.line_count; i++)
        answer->subscribers += session->dispatcher.lines[i].role == CT_ROLE_SUBSCRIBER;
    ct_registry_visit(count_thread, &answer->threads);
    answer->events = totals.events;
    answer->dropped = totals.dropped;
}

bool ct_request_reply(struct ct_session *session, int fd, int code, const char *text)
{
    struct ct_ipc_reply answer = {.head = ct_ipc_header(code)};

    ct_drain_thread_run(describe, &(struct job){.session = session, .answer = &answer});
    ct_units_get_categories(answer.categories, sizeof answer.categories);
    ct_text_set(answer.text, sizeof answer.text, text);
    return ct_ipc_send(fd, &answer, sizeof answer);
}

/* Only the drain begins a window. So while it runs this, an output that is idle keeps its path. */
static void name_files(struct ct_drain *drain, void *argument)
{
    const struct job *job = argument;
    const struct ct_outputs *outputs = &job->session->outputs;
    char *text = job->outcome->text;
    struct ct_error busy;

    (void)drain;
    for (size_t i = 0; i < outputs->count && !job->session->dispatcher.on; i++) {
        const struct ct_output *output = &outputs->items[i];
        size_t used = strlen(text);

        if (output->file && ct_async_sink_wait(output->async_sink, 0, &busy) == 0 &&
            output->file->size &&
            used + strlen(output->file->path) + sizeof "; wrote " <= sizeof job->outcome->text)
            stpcpy(stpcpy(text + used, "; wrote "), output->file->path);
    }
}

static int switch_to(struct job *job, bool on)
{
    struct ct_ipc_reply before = {0};

    ct_drain_thread_run(describe, &(struct job){.session = job->session, .answer = &before});

    bool changes = on != !!(before.flags & CT_IS_ON);
    int code = ct_session_switch(job->session, on, job->outcome);

    if (code)
        return code;
    if (changes)
        ct_error_set(job->outcome, 0, on ? "started" : "stopped");
    else
        ct_error_set(job->outcome, 0, "was %s already", on ? "on" : "off");
    if (changes && !on && !(before.flags & CT_HAS_FLIGHT_RECORDER))
        ct_drain_thread_run(name_files, job);
    return 0;
}

static void snapshot(struct ct_drain *drain, void *argument)
{
    struct job *job = argument;
    const struct ct_dispatcher *dispatcher = &job->session->dispatcher;
    bool flies = ct_settings_have_flight_recorder(&job->session->settings);

    if (flies && !dispatcher->on)
        job->code = CT_FAIL(job->outcome, ENODATA, "its flight recorder is stopped");
    else if (!dispatcher->recording)
        job->code = CT_FAIL(job->outcome, ENODATA,
                            "it has no flight recorder; run it with CACTUS_TRACE_FLIGHT=10s");
    else if (flies)
        ct_error_set(job->outcome, 0, "triggered its flight recorder");
    else
        ct_error_set(job->outcome, 0, "marked the moment in its trace; it has no flight recorder");
    if (job->code == 0)
        ct_drain_snapshot(drain, job->text);
}

static int perform(struct job *job, int verb)
{
    switch (verb) {
    case CT_START:
    case CT_STOP:
        return switch_to(job, verb == CT_START);
    case CT_TAKE_SNAPSHOT:
        ct_drain_thread_run(snapshot, job);
        return job->code;
    case CT_SET_CATEGORIES:
        return ct_units_choose_categories(ct_strview(job->text), job->outcome);
    default:
        return CT_FAIL(job->outcome, ENOTSUP, "its library is too old for this request");
    }
}

struct ct_subscriber *ct_request_serve(struct ct_session *session, int fd,
                                       struct ct_ipc_request *request)
{
    struct ct_error outcome = {""};
    struct job job = {.session = session, .text = request->text, .outcome = &outcome};
    struct ct_subscriber *subscriber = NULL;

    request->text[sizeof request->text - 1] = '\0';

    int code = request->head.code == CT_SUBSCRIBE
                   ? ct_subscriber_new(session, fd, &subscriber, &outcome)
                   : perform(&job, request->head.code);
    bool heard = ct_request_reply(session, fd, code, subscriber ? "" : outcome.text);

    if (!subscriber || (heard && ct_subscriber_attach(session, subscriber)))
        return subscriber;
    ct_subscriber_free(session, subscriber);
    return NULL;
}
