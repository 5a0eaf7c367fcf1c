#include "analysis/flow_paths.h"

#include <stdio.h>

#include "cli/xalloc.h"
#include "stream/site.h"

struct ct_series *ct_flow_path_of(struct ct_analysis *analysis, uint32_t from, uint32_t to,
                                  const struct ct_analysed_thread *thread)
{
    struct ct_series_map *map = &analysis->series[CT_SERIES_FLOW];
    struct ct_series **cached = ct_hash_table_find(&analysis->paths, (uint64_t)from << 32 | to, 0);
    char name[(size_t)2 * CT_SITE_TEXT_MAX + sizeof CT_PATH_ARROW];

    if (cached)
        return *cached;
    snprintf(name, sizeof name, "%s" CT_PATH_ARROW "%s", ct_site(from)->name, ct_site(to)->name);

    /* It counts as a run-time name, so that paths leave the other limit to whole flows. */
    struct ct_series *series = ct_series_of_name(map, ct_strview(name), true, CT_FLOW_PATH, thread);

    if (series == map->other)
        return NULL;
    cached = ct_allocated(
        ct_hash_table_add(&analysis->paths, (uint64_t)from << 32 | to, 0, sizeof(void *)));
    return *cached = series;
}

/*
 * Of the markers with one name, a path starts at just one: where the hop to `marker` starts, or
 * else the latest begin or step, or else the latest end.
 */
static unsigned rank_of(const struct ct_flow_history *history, size_t index,
                        const struct ct_flow_marker *marker)
{
    const unsigned sort = index == marker->from ? 2 : !history->markers[index].is_end;

    return sort * CT_FLOW_MARKERS_KEPT + (unsigned)index;
}

static bool starts_path(const struct ct_flow_history *history, size_t index,
                        const struct ct_flow_marker *marker)
{
    for (size_t other = 0; other < history->count; other++)
        if (history->markers[other].name == history->markers[index].name &&
            rank_of(history, other, marker) > rank_of(history, index, marker))
            return false;
    return true;
}

/* Links the names, so that rules on `unmatched` can find the ends of a flow. */
static void note_end(struct ct_analysis *analysis, struct ct_series *path, struct ct_series *flow,
                     const struct ct_flow_marker *end)
{
    path->flow.flow = flow;
    path->flow.end =
        ct_series_of_site(&analysis->series[CT_SERIES_FLOW], end->name, CT_WHOLE_FLOW, end->thread);
}

void ct_flow_paths_add(struct ct_analysis *analysis, const struct ct_flow *flow,
                       const struct ct_flow_marker *marker)
{
    const struct ct_flow_history *history = flow->data;

    for (size_t i = 0; i < history->count; i++) {
        const struct ct_flow_marker *from = &history->markers[i];
        struct ct_series *series =
            starts_path(history, i, marker)
                ? ct_flow_path_of(analysis, from->name, marker->name, marker->thread)
                : NULL;
        const uint64_t duration = marker->time - CT_MIN(from->time, marker->time);

        if (!series)
            continue;
        ct_histogram_add(&series->values, duration, from->time);
        series->flow.hops += i == marker->from;
        series->flow.is_from_begin |= i == 0;
        if (i == 0 && marker->is_end && !series->flow.end)
            note_end(analysis, series, history->series, marker);
        if (analysis->options.on_path)
            analysis->options.on_path(
                &(struct ct_analysed_path){
                    series, ct_site(from->name)->name, ct_site(marker->name)->name, marker->thread,
                    flow->serial, from->time, duration, i == marker->from, i == 0},
                analysis->options.context);
    }
}
