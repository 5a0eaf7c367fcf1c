/* The public header's routines, and the table of record types against what they write. */
#include "record/record_types.h"

#include "manual_drain.h"
#include "record/producer.h"

static void open_for_routines(void)
{
    ct_manual_drain_open(CT_RING_MIN);
    if (cactus_trace_here_.gate <= CACTUS_TRACE_GATE_MUTED_)
        cr_skip_test(
            "the kernel does not trust the CPU's counter, so the library writes every record");
}

static size_t words_written(unsigned code)
{
    const struct cactus_trace_marker_ marker = CACTUS_TRACE_MARKER_("record");
    const uint64_t *start = cactus_trace_thread_.next;

    if (ct_record_types[code].kind == CT_BEGIN)
        cactus_trace_begin_(marker, code, 0);
    else
        cactus_trace_record_(marker, code, 0);
    return (size_t)(cactus_trace_thread_.next - start);
}

Test(record_types, agree_with_what_the_routines_write)
{
    unsigned checked = 0;

    open_for_routines();
    for (unsigned code = 0; code < CACTUS_TRACE_IS_PRIVATE_; code += 2) {
        const struct ct_record_type *type = &ct_record_types[code];
        size_t words = 1 + (type->kind == CT_BEGIN) + !!(type->traits & CT_RECORD_TICK) +
                       !!(type->traits & CT_RECORD_VALUE);

        cr_assert(type->name, "code %u has no row", code);
        if ((type->traits & CT_RECORD_TEXT) || type->kind == CT_LOG)
            continue; /* their length varies */
        cr_assert_eq(words_written(code), words, "%s", type->name);
        cr_assert_eq(cactus_trace_is_fenced_(code), !!(type->traits & CT_RECORD_FENCED), "%s",
                     type->name);
        checked++;
    }
    cr_assert_eq(checked, 18);
    ct_manual_drain_close();
}

/* What a routine sees if a signal handler claims the thread's first ring between two of its loads.
 */
Test(routines, leave_a_cursor_with_room_but_no_ring_to_the_library)
{
    open_for_routines();
    CACTUS_TRACE_BEGIN("span");
    cactus_trace_thread_.ring = 0;
    CACTUS_TRACE_END();
    cr_assert_eq(ct_manual_drain_close().whole_spans, 1);
}
