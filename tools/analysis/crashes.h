/* The processes of a trace that did not end cleanly, and what their threads were in. */
#pragma once

#include <stdio.h>

#include "analysis/analysis.h"
#include "table/human_text.h"

#define CT_CRASH_SPANS_MAX 8 /* of each thread: the innermost */

struct ct_thread_at_crash {
    const struct ct_analysed_thread *thread;
    size_t depth; /* of its open spans, which may be more than those below */
    struct {
        const struct ct_series *series;
        uint64_t start;
        bool is_cut;             /* it began earlier than that */
    } spans[CT_CRASH_SPANS_MAX]; /* outermost first */
};

struct ct_crash {
    struct ct_crash *next;
    const struct ct_analysed_thread *thread; /* that it is marked on */
    uint64_t time;
    char cause[128];
    struct ct_last_log last_log; /* of its process, if that was the last of all */
    size_t thread_count, threads_left_out;
    struct ct_thread_at_crash threads[];
};

/* For a CT_CRASH. Only the first few are kept in `crashes`, and all count in `crash_count`. */
void ct_crash_add(struct ct_analysis *analysis, const struct ct_analysed_thread *thread,
                  const struct ct_event *event);
void ct_crashes_free(struct ct_analysis *analysis);

#define CT_NOT_CLEAN "The run did not end cleanly"

/* "robot 4211 died at 3.214567 s: SIGSEGV" */
struct ct_sentence ct_explain_crash(const struct ct_analysis *analysis,
                                    const struct ct_crash *crash);

/* Calls `print` with each of the sentences that say what its threads were in, and last logged. */
void ct_explain_crash_details(const struct ct_analysis *analysis, const struct ct_crash *crash,
                              void (*print)(FILE *out, const struct ct_sentence *line), FILE *out);

/* All of that for every crash, as text; nothing if there is none. */
void ct_crashes_print(FILE *out, const struct ct_analysis *analysis);

/* A warning for each on stderr, for output that has no place for them. */
void ct_crashes_warn(const struct ct_analysis *analysis);

/* As a JSON array. */
void ct_crashes_print_json(FILE *out, const struct ct_analysis *analysis);
