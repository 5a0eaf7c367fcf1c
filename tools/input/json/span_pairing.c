#include "input/json/trace.h"

/* The begins that are open on one thread. */
struct stack {
    struct ct_buffer *begins;
    size_t depth;
    size_t capacity;
};

struct pairing {
    struct ct_json_trace *trace;
    struct ct_json_sorter *out;
    struct stack *stacks; /* by thread */
};

static bool is_mixed(const struct ct_json_thread *thread)
{
    return thread->has_complete_spans && thread->has_begins;
}

static int push(struct stack *stack, const struct ct_json_record *begin, const char *name,
                struct ct_error *error)
{
    if (stack->depth == CT_DEPTH_MAX)
        return CT_FAIL(error, E2BIG, "%s: spans nest deeper than the limit of %d", name,
                       CT_DEPTH_MAX);
    if (!CT_RESERVE(stack->begins, stack->capacity, stack->depth + 1))
        return CT_FAIL_MEMORY(error);

    struct ct_buffer *copy = &stack->begins[stack->depth++];

    copy->length = 0;
    return ct_record_append(copy, begin, begin->size) ? 0 : CT_FAIL_MEMORY(error);
}

/* `end` is NULL for a span that has none. */
static int pop(struct pairing *pairing, struct stack *stack, const struct ct_json_record *end,
               struct ct_error *error)
{
    struct ct_buffer *copy = &stack->begins[--stack->depth];

    if (end && !ct_record_append(copy, ct_record_args(end),
                                 (size_t)(ct_record_end(end) - ct_record_args(end))))
        return CT_FAIL_MEMORY(error);

    struct ct_json_record *span = (void *)copy->data;

    span->type = end ? CT_RECORD_SPAN : CT_RECORD_UNFINISHED;
    span->extent = end ? (uint64_t)(end->time - span->time) + 1 : UINT64_MAX;
    span->depth = (uint16_t)stack->depth;
    if (end) {
        pairing->trace->table.threads[end->thread].records--;
        pairing->trace->record_count--;
    }
    return ct_json_sorter_add(pairing->out, span, error);
}

static int take(struct pairing *pairing, const struct ct_json_record *record,
                struct ct_error *error)
{
    struct stack *stack = &pairing->stacks[record->thread];

    if (record->type == CT_RECORD_BEGIN && is_mixed(&pairing->trace->table.threads[record->thread]))
        return push(stack, record, pairing->trace->name, error);
    if (record->type == CT_RECORD_END && stack->depth)
        return pop(pairing, stack, record, error);
    return ct_json_sorter_add(pairing->out, record, error);
}

static int pair_all(struct pairing *pairing, struct ct_error *error)
{
    const struct ct_json_record *record;
    int code;

    while ((code = ct_json_sorter_next(pairing->trace->sorter, &record, error)) == 0 && record)
        if ((code = take(pairing, record, error)))
            break;
    for (size_t i = 0; i < pairing->trace->table.thread_count; i++) {
        struct stack *stack = &pairing->stacks[i];

        while (code == 0 && stack->depth)
            code = pop(pairing, stack, NULL, error);
        for (size_t depth = 0; depth < stack->capacity; depth++)
            ct_buffer_free(&stack->begins[depth]);
        ct_free(stack->begins);
    }
    return code;
}

int ct_json_pair_spans(struct ct_json_trace *trace, struct ct_error *error)
{
    bool any = false;

    for (size_t i = 0; i < trace->table.thread_count; i++)
        any |= is_mixed(&trace->table.threads[i]);
    if (!any)
        return 0;

    struct pairing pairing = {trace, ct_json_sorter_new(),
                              ct_alloc(trace->table.thread_count * sizeof *pairing.stacks)};
    int code = pairing.out && pairing.stacks ? pair_all(&pairing, error) : CT_FAIL_MEMORY(error);

    ct_free(pairing.stacks);
    ct_json_sorter_free(trace->sorter);
    trace->sorter = pairing.out;
    return code ? code : ct_json_sorter_finish(trace->sorter, error);
}
