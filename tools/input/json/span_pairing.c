#include "input/json/span_pairing.h"

#include "stream/site.h"

#define NONE SIZE_MAX

/* A "B" that is open, or an "E" that waits for a "B" of the same time. */
struct edge {
    struct ct_buffer copy; /* of its record */
    uint64_t name;
    bool outlived_parent; /* a span that began earlier has ended, so this one may never end */
};

/* A removed entry goes beyond `depth`, where it keeps its memory. */
struct edges {
    CT_SPAN_STACK(struct edge);
};

struct thread_pairing {
    struct edges begins, early_ends;
    bool trusts_order; /* of the file, for edges of equal time */
};

struct pairing {
    struct ct_json_trace *trace;
    struct ct_json_sorter out;
    struct thread_pairing *threads;
};

static bool needs_pairing(const struct ct_json_thread *thread)
{
    return thread->has_begins && (thread->has_complete_spans || thread->edges.needs_pairing);
}

static struct ct_json_record *record_of(const struct edge *edge)
{
    return (void *)edge->copy.data;
}

static void push(struct edges *edges, const struct ct_json_record *record, uint64_t name)
{
    struct edge *edge = ct_allocated(CT_SPAN_PUSH(*edges));

    edge->copy.length = 0;
    edge->name = name;
    edge->outlived_parent = false;
    ct_json_record_append(&edge->copy, record, record->size);
}

static void remove_at(struct edges *edges, size_t index)
{
    const struct edge removed = edges->open[index];

    edges->depth--;
    memmove(&edges->open[index], &edges->open[index + 1], (edges->depth - index) * sizeof removed);
    edges->open[edges->depth] = removed;
}

static void free_edges(struct edges *edges)
{
    for (size_t i = 0; i < edges->capacity; i++)
        ct_buffer_free(&edges->open[i].copy);
    CT_SPAN_STACK_FREE(*edges);
}

/* Makes a complete span of the begin at `index`, with the arguments of `end` too, if not NULL. */
static void complete_span(struct pairing *pairing, struct edges *begins, size_t index,
                          const struct ct_json_record *end)
{
    struct edge *begin = &begins->open[index];

    if (end) {
        ct_json_record_append(&begin->copy, ct_json_record_args(end),
                              (size_t)(ct_json_record_end(end) - ct_json_record_args(end)));
        pairing->trace->table.threads[end->thread].records--;
        pairing->trace->record_count--;
        for (size_t i = index + 1; i < begins->depth; i++)
            begins->open[i].outlived_parent |= record_of(&begins->open[i])->time < end->time;
    }

    struct ct_json_record *span = record_of(begin);

    span->type = end ? CT_JSON_SPAN : CT_JSON_UNFINISHED;
    span->extent = end ? (uint64_t)(end->time - span->time) + 1 : UINT64_MAX;
    span->depth = (uint16_t)index;
    ct_json_sorter_add(&pairing->out, span);
    remove_at(begins, index);
}

static bool names_match(uint64_t end_name, uint64_t begin_name)
{
    return !end_name || end_name == begin_name;
}

/* Of the matching begins below `limit`: the latest, and of those the closest before `end`. */
static size_t find_begin(const struct edges *begins, size_t limit, const struct ct_json_record *end)
{
    const struct ct_json_record *best = NULL;
    size_t found = NONE;

    for (size_t i = limit; i-- > 0;) {
        const struct ct_json_record *begin = record_of(&begins->open[i]);

        if (best && begin->time < best->time)
            break;
        /* The difference wraps for a begin that is later in the file, which so comes last. */
        if (names_match(end->value, begins->open[i].name) &&
            (!best || end->place - begin->place < end->place - best->place)) {
            best = begin;
            found = i;
        }
    }
    return found;
}

/* How many of the begins are before that time. */
static size_t count_before(const struct edges *begins, int64_t time)
{
    size_t count = begins->depth;

    while (count && record_of(&begins->open[count - 1])->time == time)
        count--;
    return count;
}

static size_t choose_begin(struct pairing *pairing, const struct thread_pairing *thread,
                           const struct ct_json_record *end)
{
    const struct edges *begins = &thread->begins;
    const size_t older = count_before(begins, end->time);
    const size_t latest = find_begin(begins, begins->depth, end);

    if (latest == NONE || latest < older)
        return latest;

    /* Only the innermost of the older spans could end here and still nest. */
    const size_t earlier = find_begin(begins, older, end);

    if (earlier == NONE ||
        record_of(&begins->open[earlier])->time < record_of(&begins->open[older - 1])->time)
        return latest;
    /* For an end with no name, the format says that the file's order decides. */
    pairing->trace->ambiguous_ends += end->value || !thread->trusts_order;
    return thread->trusts_order ? latest : earlier;
}

/* They stay ends, which the replay counts as having no begin. */
static void give_up_early_ends(struct pairing *pairing, struct edges *early_ends)
{
    while (early_ends->depth)
        ct_json_sorter_add(&pairing->out, record_of(CT_SPAN_POP(*early_ends)));
}

static void take_end(struct pairing *pairing, struct thread_pairing *thread,
                     const struct ct_json_record *end)
{
    const size_t index = choose_begin(pairing, thread, end);

    if (index != NONE)
        complete_span(pairing, &thread->begins, index, end);
    else if (!thread->trusts_order && thread->early_ends.depth < CT_DEPTH_MAX)
        push(&thread->early_ends, end, end->value);
    else
        ct_json_sorter_add(&pairing->out, end);
}

/* False if all the open spans are still running, and so nest too deep. */
static bool make_room(struct pairing *pairing, struct edges *begins)
{
    for (size_t i = 0; begins->depth == CT_DEPTH_MAX && i < begins->depth; i++)
        if (begins->open[i].outlived_parent)
            complete_span(pairing, begins, i, NULL);
    return begins->depth < CT_DEPTH_MAX;
}

static uint64_t name_of_begin(const struct ct_json_record *begin)
{
    const char *name = ct_site(begin->site)->name;

    return begin->flags & CT_TEXT ? ct_json_name_hash(ct_json_record_text(begin), begin->length)
                                  : ct_json_name_hash(name, strlen(name));
}

static void take_begin(struct pairing *pairing, struct thread_pairing *thread,
                       const struct ct_json_record *begin)
{
    const uint64_t name = name_of_begin(begin);
    struct edges *early_ends = &thread->early_ends;

    push(&thread->begins, begin, name);
    for (size_t i = early_ends->depth; i-- > 0;) {
        if (names_match(early_ends->open[i].name, name)) {
            complete_span(pairing, &thread->begins, thread->begins.depth - 1,
                          record_of(&early_ends->open[i]));
            remove_at(early_ends, i);
            return;
        }
    }
}

static int pair_records(struct pairing *pairing, struct ct_error *error)
{
    struct ct_json_trace *trace = pairing->trace;

    for (const struct ct_json_record *record; (record = ct_json_sorter_next(&trace->sorter));) {
        struct thread_pairing *thread = &pairing->threads[record->thread];

        if (thread->early_ends.depth && record_of(thread->early_ends.open)->time < record->time)
            give_up_early_ends(pairing, &thread->early_ends);
        if ((record->type != CT_JSON_BEGIN && record->type != CT_JSON_END) ||
            !needs_pairing(&trace->table.threads[record->thread]))
            ct_json_sorter_add(&pairing->out, record);
        else if (record->type == CT_JSON_END)
            take_end(pairing, thread, record);
        else if (make_room(pairing, &thread->begins))
            take_begin(pairing, thread, record);
        else
            return CT_JSON_FAIL_DEPTH(trace, error);
    }
    return ct_json_sorter_check(&trace->sorter, error);
}

int ct_json_pair_spans(struct ct_json_trace *trace, struct ct_error *error)
{
    const struct ct_thread_table *table = &trace->table;
    bool any = false;

    for (size_t i = 0; i < table->thread_count; i++)
        any |= needs_pairing(&table->threads[i]);
    if (!any)
        return 0;

    struct pairing pairing = {trace,
                              .threads = ct_xalloc(table->thread_count * sizeof *pairing.threads)};

    for (size_t i = 0; i < table->thread_count; i++)
        pairing.threads[i].trusts_order = ct_edge_order_holds_at_ties(&table->threads[i].edges);

    int code = pair_records(&pairing, error);

    for (struct thread_pairing *thread = pairing.threads;
         thread < pairing.threads + table->thread_count; thread++) {
        while (thread->begins.depth)
            complete_span(&pairing, &thread->begins, thread->begins.depth - 1, NULL);
        give_up_early_ends(&pairing, &thread->early_ends);
        free_edges(&thread->begins);
        free_edges(&thread->early_ends);
    }
    ct_free(pairing.threads);
    ct_json_sorter_free(&trace->sorter);
    trace->sorter = pairing.out;
    ct_json_sorter_finish(&trace->sorter);
    return code;
}
