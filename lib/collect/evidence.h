/* What the parts of the drain that gather evidence share: their set-up, and how they write it. */
#pragma once

#include <string.h>

#include "collect/cpu_history.h"
#include "collect/drain_state.h"

/* Opens what `watch` needs. False if memory is short. */
bool ct_evidence_init(struct ct_drain *drain);
void ct_evidence_free(struct ct_drain *drain);

/* When a window opens or closes. */
void ct_evidence_set_running(struct ct_drain *drain, bool running);

/* Says once, with the remedy, that perf_event_open has failed with that negative errno. */
void ct_evidence_report_refusal(struct ct_drain *drain, int code);

/* The innermost span of a track, to which the next five add arguments. `name` is a constant. */
struct ct_innermost {
    struct ct_drain *drain;
    uint32_t track, thread;
};

static inline struct ct_innermost ct_innermost_of(struct ct_drain *drain,
                                                  const struct ct_ring_reader *reader)
{
    return (struct ct_innermost){drain, reader->track, reader->thread};
}

void ct_add_number(struct ct_innermost span, const char *name, int64_t value);
void ct_add_text(struct ct_innermost span, const char *name, struct ct_strview text);

/* Does nothing for a black box, which does not hold its process's modules. */
void ct_add_stack(struct ct_innermost span, const char *name, const struct ct_stack *stack,
                  size_t words);

/* The name of a thread of this process. */
void ct_add_thread_name(struct ct_innermost span, const char *name, int32_t tid);

/* CT_ARG_PREEMPTED_BY and its pid. */
void ct_add_preemptor(struct ct_innermost span, struct ct_task task);

static inline bool ct_site_has_category(uint32_t site, const char *category)
{
    return strcmp(ct_site(site)->category, category) == 0;
}
