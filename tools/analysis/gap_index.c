#include "analysis/gap_index.h"

#include "base/compiler.h"
#include "cli/xalloc.h"

/* The second key of the table. */
enum scope {
    ONE_PROCESS,
    ALL_PROCESSES,
};

/* Only the latest gap may still be ahead of events that are yet to come. */
struct gaps {
    uint64_t start, end;  /* of the latest */
    uint64_t earlier_end; /* of all before it; 0 if there is none */
};

void ct_gap_index_add(struct ct_gap_index *index, uint64_t process, const struct ct_event *event)
{
    const struct ct_gap *gap = event->value.payload;
    const bool is_of_all = gap->cause == CT_GAP_DAMAGE;

    if (!(gap->flags & CT_GAP_HAS_END)) /* nothing follows it, to measure up to */
        return;

    struct gaps *gaps =
        ct_allocated(ct_hash_table_get(&index->by_process, is_of_all ? 0 : process,
                                       is_of_all ? ALL_PROCESSES : ONE_PROCESS, sizeof *gaps));

    *gaps = (struct gaps){event->time, ct_gap_end(event), CT_MAX(gaps->earlier_end, gaps->end)};
}

void ct_gap_index_free(struct ct_gap_index *index)
{
    ct_hash_table_free(&index->by_process);
}

static bool overlaps(const struct gaps *gaps, uint64_t start, uint64_t end)
{
    return gaps && ((start <= gaps->end && end >= gaps->start) || start < gaps->earlier_end);
}

bool ct_gap_index_crosses(const struct ct_gap_index *index, uint64_t process, uint64_t start,
                          uint64_t end)
{
    return overlaps(ct_hash_table_find(&index->by_process, process, ONE_PROCESS), start, end) ||
           overlaps(ct_hash_table_find(&index->by_process, 0, ALL_PROCESSES), start, end);
}

bool ct_gap_index_cuts_flow(const struct ct_gap_index *index, const struct ct_flow *flow,
                            uint64_t process)
{
    return !ct_gap_index_is_empty(index) &&
           (ct_gap_index_crosses(index, process, flow->begin_time, flow->last_time) ||
            ct_gap_index_crosses(index, flow->process, flow->begin_time, flow->last_time));
}
