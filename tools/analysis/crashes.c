#include "analysis/crashes.h"

#include <inttypes.h>

#include "analysis/explain.h"
#include "analysis/tracks.h"
#include "cli/status.h"
#include "cli/xalloc.h"
#include "table/cell.h"

#define CRASHES_MAX 16
#define THREADS_MAX 256 /* of each */

static size_t shown_depth(const struct ct_thread_at_crash *at)
{
    return CT_MIN(at->depth, CT_CRASH_SPANS_MAX);
}

static void describe_track(struct ct_thread_at_crash *at, const struct ct_analysis_track *track)
{
    at->thread = track->thread;
    at->depth = track->depth;
    for (size_t i = 0; i < shown_depth(at); i++) {
        const struct ct_open_span *span = &track->open[track->depth - shown_depth(at) + i];

        at->spans[i].series = span->series;
        at->spans[i].start = span->start;
        at->spans[i].is_cut = span->flags & CT_CUT;
    }
}

static bool has_no_end(const struct ct_crash *crash)
{
    return strcmp(crash->cause, CT_CAUSE_NO_END) == 0;
}

/* A trace with no end cannot tell that a thread was in no span. An idle lane gets no line. */
static bool is_worth_listing(const struct ct_analysis_track *track, const struct ct_crash *crash)
{
    return track && track->thread->pid == crash->thread->pid && !track->is_sched_lane &&
           (track->depth || (track->thread->kind == CT_THREAD_TRACK && !has_no_end(crash)));
}

void ct_crash_add(struct ct_analysis *analysis, const struct ct_analysed_thread *thread,
                  const struct ct_event *event)
{
    struct ct_crash **link = &analysis->crashes;

    if (analysis->crash_count++ >= CRASHES_MAX)
        return;
    while (*link)
        link = &(*link)->next;

    const size_t room = CT_MIN(analysis->track_capacity, THREADS_MAX);
    struct ct_crash *crash = *link = ct_xalloc(sizeof *crash + room * sizeof *crash->threads);

    crash->thread = thread;
    crash->time = event->time;
    memcpy(crash->cause, event->value.text,
           ct_text_fit(event->value.text, event->length, sizeof crash->cause - 1));
    if (analysis->last_log.thread && analysis->last_log.thread->pid == thread->pid)
        crash->last_log = analysis->last_log;
    for (uint32_t number = 0; number < analysis->track_capacity; number++) {
        const struct ct_analysis_track *track = ct_analysis_track(analysis, number);

        if (!is_worth_listing(track, crash))
            continue;
        if (crash->thread_count < room)
            describe_track(&crash->threads[crash->thread_count++], track);
        else
            crash->threads_left_out++;
    }
}

void ct_crashes_free(struct ct_analysis *analysis)
{
    for (struct ct_crash *crash; (crash = analysis->crashes); ct_free(crash))
        analysis->crashes = crash->next;
}

struct ct_sentence ct_explain_crash(const struct ct_analysis *analysis,
                                    const struct ct_crash *crash)
{
    const struct ct_sentence process = ct_explain_process(crash->thread);
    const struct ct_short_text time = ct_format_time(crash->time, analysis->origin);

    if (has_no_end(crash))
        return ct_sentence_of("the trace of %s stops at %s with no end; the process died or still "
                              "runs, or the file was cut",
                              process.text, time.text);
    if (!*crash->cause)
        return ct_sentence_of("%s died at %s, of a cause that is not known", process.text,
                              time.text);
    return ct_sentence_of("%s died at %s (%s)", process.text, time.text, crash->cause);
}

static struct ct_sentence explain_thread(const struct ct_analysis *analysis,
                                         const struct ct_crash *crash,
                                         const struct ct_thread_at_crash *at)
{
    struct ct_sentence line = ct_explain_thread(analysis, at->thread);
    const size_t shown = shown_depth(at);

    ct_sentence_add(&line, " was in %s",
                    shown == 0          ? "no span"
                    : shown < at->depth ? "... > "
                                        : "");
    for (size_t i = 0; i < shown; i++)
        ct_sentence_add(&line, "%s%.*s", i ? " > " : "", CT_SHORT_NAME(at->spans[i].series->name));
    if (shown)
        ct_sentence_add(
            &line, ", since %s%s", at->spans[shown - 1].is_cut ? "before " : "",
            ct_format_time(CT_MIN(at->spans[shown - 1].start, crash->time), analysis->origin).text);
    return line;
}

void ct_explain_crash_details(const struct ct_analysis *analysis, const struct ct_crash *crash,
                              void (*print)(FILE *out, const struct ct_sentence *line), FILE *out)
{
    const struct ct_last_log *log = &crash->last_log;
    struct ct_sentence line;

    for (size_t i = 0; i < crash->thread_count; i++) {
        line = explain_thread(analysis, crash, &crash->threads[i]);
        print(out, &line);
    }
    if (crash->threads_left_out) {
        line = ct_sentence_of("and %s more thread%s", CT_COUNTED(crash->threads_left_out));
        print(out, &line);
    }
    if (log->thread) {
        line = ct_sentence_of("the last log message, at %s on %s: %s",
                              ct_format_time(log->time, analysis->origin).text,
                              ct_explain_thread(analysis, log->thread).text, log->text);
        print(out, &line);
    }
}

static void print_indented(FILE *out, const struct ct_sentence *line)
{
    ct_print_line(out, "  ", line);
}

void ct_crashes_print(FILE *out, const struct ct_analysis *analysis)
{
    for (const struct ct_crash *crash = analysis->crashes; crash; crash = crash->next) {
        const struct ct_sentence line = ct_explain_crash(analysis, crash);

        ct_print_line(out, CT_NOT_CLEAN ": ", &line);
        ct_explain_crash_details(analysis, crash, print_indented, out);
    }
    if (analysis->crash_count > CRASHES_MAX)
        fprintf(out, "Nor did %s more.\n",
                ct_format_count(analysis->crash_count - CRASHES_MAX).text);
    if (analysis->crashes)
        fputc('\n', out);
}

void ct_crashes_warn(const struct ct_analysis *analysis)
{
    for (const struct ct_crash *crash = analysis->crashes; crash; crash = crash->next)
        ct_cli_warn("the run did not end cleanly: %s", ct_explain_crash(analysis, crash).text);
}

static void print_thread_json(FILE *out, const struct ct_thread_at_crash *at)
{
    ct_print_escaped(out, "{\"thread\": ", CT_STYLE_JSON, at->thread->name);
    fprintf(out, ", \"tid\": %" PRId32 ", \"spans\": [", at->thread->tid);
    for (size_t i = 0; i < shown_depth(at); i++)
        ct_print_escaped(out, i ? ", " : "", CT_STYLE_JSON, at->spans[i].series->name);
    fputs("]}", out);
}

void ct_crashes_print_json(FILE *out, const struct ct_analysis *analysis)
{
    fputc('[', out);
    for (const struct ct_crash *crash = analysis->crashes; crash; crash = crash->next) {
        ct_print_escaped(out, "\n    {\"process\": ", CT_STYLE_JSON, crash->thread->process_name);
        fprintf(out, ", \"pid\": %" PRId32 ", \"at_ns\": %" PRIu64, crash->thread->pid,
                crash->time);
        ct_print_escaped(out, ", \"cause\": ", CT_STYLE_JSON, crash->cause);
        fputs(", \"threads\": [", out);
        for (size_t i = 0; i < crash->thread_count; i++) {
            fputs(i ? ", " : "", out);
            print_thread_json(out, &crash->threads[i]);
        }
        fputs(crash->next ? "]}," : "]}\n  ", out);
    }
    fputc(']', out);
}
