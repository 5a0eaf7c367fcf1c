/* An overrun's figures, under the names that every output gives them. */
#ifndef CT_STREAM_OVERRUN_H
#define CT_STREAM_OVERRUN_H

#include <stddef.h>

#include "stream/event.h"

#define CT_OVERRUN_FIGURES_MAX 5

struct ct_figure {
    const char *name;
    uint64_t value;
};

/* Those that are known. Returns how many. */
static inline size_t ct_overrun_figures(const struct ct_overrun *overrun,
                                        struct ct_figure figures[CT_OVERRUN_FIGURES_MAX])
{
    figures[0] = (struct ct_figure){"budget_ns", overrun->budget};
    figures[1] = (struct ct_figure){"elapsed_ns", overrun->elapsed};
    figures[2] = (struct ct_figure){"preempted_ns", overrun->preempted};
    figures[3] = (struct ct_figure){"blocked_ns", overrun->blocked};
    figures[4] = (struct ct_figure){"page_faults", overrun->page_faults};
    return overrun->flags & CT_HAS_CAUSE ? CT_OVERRUN_FIGURES_MAX : 2;
}

#endif
