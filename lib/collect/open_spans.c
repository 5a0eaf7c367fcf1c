#include "collect/open_spans.h"

#include <string.h>

#include "stream/site.h"

static bool is_in_function(const struct ct_open_span *span, const char *function)
{
    return strcmp(ct_site(span->site)->function, function) == 0;
}

static bool is_left_behind(const struct ct_open_span *span, uint64_t caller, const char *function)
{
    if (span->flags & CT_SPAN_HAS_ENDED)
        return true;
    return ct_is_scope(span) && span->caller && span->caller < caller &&
           (!function || !is_in_function(span, function));
}

size_t ct_depth_at_caller(const struct ct_span_stack *stack, uint64_t caller, const char *function)
{
    size_t depth = stack->depth;

    while (depth && is_left_behind(&stack->open[depth - 1], caller, function))
        depth--;
    return depth;
}

/* A scope's end has only the low half of its caller word. `nearby` is a whole one on its stack. */
static bool is_further_out(const struct ct_open_span *span, uint64_t end_caller, uint64_t nearby)
{
    return end_caller && span->caller &&
           span->caller > nearby + (uint64_t)(int32_t)(end_caller - nearby);
}

size_t ct_depth_of_ended_scope(const struct ct_span_stack *stack, uint64_t end_caller,
                               bool same_stack)
{
    const uint32_t id = ct_ended_scope_id(end_caller);

    for (size_t depth = stack->depth; depth; depth--) {
        const struct ct_open_span *span = &stack->open[depth - 1];

        if ((span->flags & CT_BY_SCOPE) && span->id == id)
            return depth;
    }
    if (stack->depth == 0 || (stack->open->flags & CT_BY_EITHER) != CT_BY_EITHER)
        return 0;

    /* A phase with no span before it may have replaced this scope, from before the window. */
    return same_stack && is_further_out(stack->open, end_caller, stack->open->caller) ? 0 : 1;
}

bool ct_has_running_span_above(const struct ct_span_stack *stack, size_t depth, uint64_t end_caller)
{
    const struct ct_open_span *scope = &stack->open[depth - 1];

    for (const struct ct_open_span *span = scope + 1; span < stack->open + stack->depth; span++) {
        /* The scope's own function began it, and may have called alloca() since. */
        bool is_forgotten = (span->flags & CT_BY_HAND) && span->caller == scope->caller &&
                            is_in_function(span, ct_site(scope->site)->function);

        if (!is_forgotten && !(span->flags & CT_SPAN_HAS_ENDED) &&
            is_further_out(span, end_caller, scope->caller ? scope->caller : span->caller))
            return true;
    }
    return false;
}

size_t ct_depth_below_pile(const struct ct_span_stack *stack, const struct ct_open_span *next)
{
    size_t below = stack->depth;
    size_t scopes = 0;

    /* In a recursion this stops at once, at a span from further out. */
    for (size_t depth = stack->depth; depth && stack->open[depth - 1].caller <= next->caller;) {
        const struct ct_open_span *span = &stack->open[--depth];

        /* One from another site in the very same function may well be around the new one. */
        if (ct_is_scope(span) && span->caller &&
            (span->caller < next->caller || span->site == next->site)) {
            below = depth;
            scopes++;
        }
    }
    return scopes >= CT_LEAK_RUN ? below : stack->depth;
}
