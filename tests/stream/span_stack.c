/* The stack of open spans. */
#include "stream/span_stack.h"

#include "support/test.h"

struct track {
    CT_SPAN_STACK(size_t);
};

Test(span_stack, keeps_its_entries_as_it_grows_to_the_deepest_nesting)
{
    struct track track = {0};
    size_t before = ct_heap_in_use();

    cr_assert_null(CT_SPAN_TOP(track));
    for (size_t i = 0; i < CT_DEPTH_MAX; i++) {
        size_t *entry = CT_SPAN_PUSH(track);

        cr_assert(entry && entry == CT_SPAN_TOP(track));
        *entry = i;
    }
    cr_assert_null(CT_SPAN_PUSH(track));
    for (size_t i = CT_DEPTH_MAX; i-- > 0;) {
        size_t popped = *CT_SPAN_POP(track);

        cr_assert(popped == i && track.depth == i);
    }
    cr_assert_null(CT_SPAN_TOP(track));
    CT_SPAN_STACK_FREE(track);
    cr_assert_eq(ct_heap_in_use(), before);
}

Test(span_stack, a_push_at_the_callers_limit_changes_nothing)
{
    struct track track = {0};
    size_t *only = CT_SPAN_PUSH_UP_TO(track, 1);

    cr_assert_not_null(only);
    cr_assert_null(CT_SPAN_PUSH_UP_TO(track, 1));
    cr_assert(track.depth == 1 && CT_SPAN_TOP(track) == only);
    CT_SPAN_STACK_FREE(track);
}
