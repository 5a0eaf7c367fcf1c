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
static void complete_span(struct pairing *pairing, struct open_begins *stack,
                          const struct ct_json_record *end)
{
    struct ct_buffer *copy = CT_SPAN_POP(*stack);

    if (end) {
        ct_json_record_append(copy, ct_json_record_args(end),
                              (size_t)(ct_json_record_end(end) - ct_json_record_args(end)));
        pairing->trace->table.threads[end->thread].records--;
        pairing->trace->record_count--;
    }

    struct ct_json_record *span = (void *)copy->data;

    span->type = end ? CT_JSON_SPAN : CT_JSON_UNFINISHED;
    span->extent = end ? (uint64_t)(end->time - span->time) + 1 : UINT64_MAX;
    span->depth = (uint16_t)stack->depth;
    ct_json_sorter_add(&pairing->out, span);
}

static int pair_records(struct pairing *pairing, struct ct_error *error)
{
    struct ct_json_trace *trace = pairing->trace;

    for (const struct ct_json_record *record; (record = ct_json_sorter_next(&trace->sorter));) {
        struct open_begins *stack = &pairing->stacks[record->thread];

        if (record->type == CT_JSON_END && stack->depth) {
            complete_span(pairing, stack, record);
        } else if (record->type != CT_JSON_BEGIN ||
                   !is_mixed(&trace->table.threads[record->thread])) {
            ct_json_sorter_add(&pairing->out, record);
        } else if (stack->depth == CT_DEPTH_MAX) {
            return CT_JSON_FAIL_DEPTH(trace, error);
        } else {
            struct ct_buffer *copy = ct_allocated(CT_SPAN_PUSH(*stack));

            copy->length = 0;
            ct_json_record_append(copy, record, record->size);
        }
    }
    return ct_json_sorter_check(&trace->sorter, error);
}

int ct_json_pair_spans(struct ct_json_trace *trace, struct ct_error *error)
{
    bool any = false;

    for (size_t i = 0; i < trace->table.thread_count; i++)
        any |= is_mixed(&trace->table.threads[i]);
    if (!any)
        return 0;

    struct pairing pairing = {
        trace, .stacks = ct_xalloc(trace->table.thread_count * sizeof *pairing.stacks)};
    int code = pair_records(&pairing, error);

    for (size_t i = 0; i < trace->table.thread_count; i++) {
        struct open_begins *stack = &pairing.stacks[i];

        while (stack->depth)
            complete_span(&pairing, stack, NULL);
        for (size_t depth = 0; depth < stack->capacity; depth++)
            ct_buffer_free(&stack->open[depth]);
        CT_SPAN_STACK_FREE(*stack);
    }
    ct_free(pairing.stacks);
    ct_json_sorter_free(&trace->sorter);
    trace->sorter = pairing.out;
    ct_json_sorter_finish(&trace->sorter);
    return code;
}
