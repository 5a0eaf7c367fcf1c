#include "input/json/span_pairing.h"

#include "stream/span_stack.h"

/* Copies of the begin records that are open on one thread. A popped entry keeps its memory. */
struct open_begins {
    CT_SPAN_STACK(struct ct_buffer);
};

struct pairing {
    struct ct_json_trace *trace;
    struct ct_json_sorter out;
    struct open_begins *stacks; /* by thread */
};

static bool is_mixed(const struct ct_json_thread *thread)
{
    return thread->has_complete_spans && thread->has_begins;
}

/* Makes a complete span of the innermost begin, with the arguments of `end` too, if not NULL. */
static int complete_span(struct pairing *pairing, struct open_begins *stack,
                         const struct ct_json_record *end, struct ct_error *error)
{
    struct ct_buffer *copy = CT_SPAN_POP(*stack);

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
    return ct_json_sorter_add(&pairing->out, span, error);
}

static int pair_record(struct pairing *pairing, const struct ct_json_record *record,
                       struct ct_error *error)
{
    struct ct_json_trace *trace = pairing->trace;
    struct open_begins *stack = &pairing->stacks[record->thread];

    if (record->type == CT_RECORD_END && stack->depth)
        return complete_span(pairing, stack, record, error);
    if (record->type != CT_RECORD_BEGIN || !is_mixed(&trace->table.threads[record->thread]))
        return ct_json_sorter_add(&pairing->out, record, error);

    struct ct_buffer *copy = CT_SPAN_PUSH(*stack);

    if (!copy)
        return stack->depth == CT_DEPTH_MAX ? CT_JSON_FAIL_DEPTH(trace, error)
                                            : CT_FAIL_MEMORY(error);
    copy->length = 0;
    return ct_record_append(copy, record, record->size) ? 0 : CT_FAIL_MEMORY(error);
}

static int pair_all(struct pairing *pairing, struct ct_error *error)
{
    const struct ct_json_record *record;
    int code = 0;

    while (code == 0 && !(code = ct_json_sorter_next(&pairing->trace->sorter, &record, error)) &&
           record)
        code = pair_record(pairing, record, error);
    for (size_t i = 0; i < pairing->trace->table.thread_count; i++) {
        struct open_begins *stack = &pairing->stacks[i];

        while (code == 0 && stack->depth)
            code = complete_span(pairing, stack, NULL, error);
        for (size_t depth = 0; depth < stack->capacity; depth++)
            ct_buffer_free(&stack->open[depth]);
        CT_SPAN_STACK_FREE(*stack);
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

    struct pairing pairing = {
        trace, .stacks = ct_alloc(trace->table.thread_count * sizeof *pairing.stacks)};
    int code = pairing.stacks ? pair_all(&pairing, error) : CT_FAIL_MEMORY(error);

    ct_free(pairing.stacks);
    ct_json_sorter_free(&trace->sorter);
    trace->sorter = pairing.out;
    return code ? code : ct_json_sorter_finish(&trace->sorter, error);
}
