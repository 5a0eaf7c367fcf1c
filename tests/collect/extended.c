/* Extended records, of kinds that these tests add to the table. */
#include "record/extended.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/time.h"
#include "manual_drain.h"
#include "record/producer.h"
#include "stream/kinds.h"

#define ON CACTUS_TRACE_GATE_SLOW_
#define MUTED CACTUS_TRACE_GATE_MUTED_

enum {
    NUMBERS = 200,
    UNTIMED_TEXT,
    EMPTY,
    SPAN,
    UNKNOWN
};

static const struct cactus_trace_site_ site = {"site", "", "", "", 0};
static const uint64_t numbers[] = {UINT64_MAX, (uint64_t)-2, 0x3FE0000000000000 /* 0.5 */};

#define SHOWN_NUMBERS "numbers{u=18446744073709551615,s=-2,r=0.5}"
#define SHOWN_ARGUMENTS "u=18446744073709551615 s=-2 r=0.5"

/* Each test is a process of its own, so the change to the constant table reaches no other. */
static void add_kind(uint8_t kind, struct ct_kind_info info)
{
    char *volatile row = (char *)&ct_kinds[kind];
    size_t offset = (uintptr_t)row % (size_t)sysconf(_SC_PAGESIZE);

    cr_assert_eq(mprotect(row - offset, offset + sizeof info, PROT_READ | PROT_WRITE), 0);
    memcpy(row, &info, sizeof info);
}

static void open_with_new_kinds(void)
{
    static const struct ct_field three[] = {
        {"u", .word = 0}, {"s", CT_TYPE_SIGNED, .word = 1}, {"r", CT_TYPE_REAL, .word = 2}, {0}};
    static const struct ct_field text[] = {
        {"at", .type = CT_TYPE_SITE_NAME}, {"text", .type = CT_TYPE_TEXT}, {0}};

    add_kind(NUMBERS, (struct ct_kind_info){"numbers", three, CT_TIMED | CT_GENERIC_INSTANT,
                                            CT_VALUE_WORDS, .words = 3});
    add_kind(UNTIMED_TEXT,
             (struct ct_kind_info){"note", text, CT_GENERIC_INSTANT, .value_type = CT_VALUE_TEXT});
    add_kind(EMPTY, (struct ct_kind_info){"empty", .traits = CT_TIMED | CT_GENERIC_INSTANT});
    add_kind(SPAN, (struct ct_kind_info){"span", three, CT_TIMED | CT_GENERIC_SPAN, CT_VALUE_WORDS,
                                         .words = 3});
    ct_manual_drain_open(CT_RING_MIN);
}

static void close_expecting(const char *outline, uint64_t lost_spans, uint64_t lost_events)
{
    struct ct_drained drained = ct_manual_drain_close();

    ct_assert_text(ct_drained_outline(&drained), outline);
    cr_assert_eq(drained.lost.spans, lost_spans);
    cr_assert_eq(drained.lost.events, lost_events);
}

Test(extended, an_instant_comes_out_with_its_fields)
{
    open_with_new_kinds();
    ct_record_extended(ON, NULL, NUMBERS, numbers);
    ct_record_extended(ON, &site, UNTIMED_TEXT, "nine byte");
    ct_record_extended(ON, &site, UNTIMED_TEXT, NULL);
    ct_record_extended(ON, &site, EMPTY, NULL);
    close_expecting(SHOWN_NUMBERS " note{at=site,text=nine byte} note{at=site,text=(null)} empty{}",
                    0, 0);
}

Test(extended, an_untimed_kind_takes_the_time_of_the_event_before_it)
{
    open_with_new_kinds();

    uint64_t before = ct_now();

    ct_record_extended(ON, NULL, EMPTY, NULL);
    ct_record_extended(ON, &site, UNTIMED_TEXT, "");

    const struct ct_recorded_window *window = ct_manual_drain_close().window;
    const struct ct_event *timed = window->events;

    cr_assert_eq(ct_window_count(window, (enum ct_kind)EMPTY, NULL), 1);
    while (timed->kind != EMPTY)
        timed++;
    cr_assert_geq(timed->time, before);
    cr_assert_eq(timed[1].kind, UNTIMED_TEXT);
    cr_assert_eq(timed[1].time, timed->time);
}

Test(extended, a_span_is_named_after_its_site_or_else_its_kind)
{
    open_with_new_kinds();
    ct_record_extended(ON, &site, SPAN, numbers);
    ct_record_extended(ON, NULL, SPAN, numbers);
    CACTUS_TRACE_END();
    CACTUS_TRACE_END();
    close_expecting("site( " SHOWN_ARGUMENTS " span( " SHOWN_ARGUMENTS " ) )", 0, 0);
}

Test(extended, the_end_of_a_lost_span_closes_no_other)
{
    open_with_new_kinds();
    CACTUS_TRACE_BEGIN("outer");
    ct_fill_ring();
    ct_record_extended(ON, &site, SPAN, numbers);
    ct_record_extended(ON, &site, NUMBERS, numbers);
    ct_manual_drain_read();
    ct_record_extended(ON, NULL, EMPTY, NULL);
    CACTUS_TRACE_END();
    ct_record_extended(ON, NULL, EMPTY, NULL);
    CACTUS_TRACE_END();
    close_expecting("outer( empty{} empty{} )", 1, 2);
}

Test(extended, muted_ones_are_left_out_and_not_counted)
{
    open_with_new_kinds();
    CACTUS_TRACE_BEGIN("outer");
    ct_record_extended(MUTED, &site, SPAN, numbers);
    ct_record_extended(MUTED, &site, NUMBERS, numbers);
    ct_record_extended(CACTUS_TRACE_GATE_OFF_, &site, SPAN, numbers);
    CACTUS_TRACE_END();
    ct_record_extended(ON, NULL, EMPTY, NULL);
    CACTUS_TRACE_END();
    close_expecting("outer( empty{} )", 0, 0);
}

Test(extended, those_that_interrupt_a_record_are_counted)
{
    open_with_new_kinds();

    struct ct_producer *interrupted = ct_producer_enter();

    ct_record_extended(ON, &site, SPAN, numbers);
    ct_record_extended(ON, &site, NUMBERS, numbers);
    CACTUS_TRACE_END();
    ct_producer_leave(interrupted);
    close_expecting("", 1, 1);
}

Test(extended, an_unknown_kind_is_skipped_by_its_length_and_counted)
{
    const uint64_t record[] = {CT_IS_EXTENDED, ct_extended_header(UNKNOWN, 5), 1, 1, 1};

    open_with_new_kinds();
    CACTUS_TRACE_BEGIN("outer");

    struct ct_producer *producer = ct_producer_enter();
    uint64_t *out = ct_producer_room(producer, CT_COUNT(record), CT_NEW);

    memcpy(out, record, sizeof record);
    ct_producer_publish(producer, out + CT_COUNT(record));
    ct_producer_leave(producer);
    ct_record_extended(ON, NULL, CT_TRACK_END, NULL); /* known, but not generic */
    ct_record_extended(ON, NULL, NUMBERS, numbers);
    CACTUS_TRACE_END();
    close_expecting("outer( " SHOWN_NUMBERS " )", 0, 2);
}

Test(extended, a_snapshot_is_kept_when_the_ring_is_full_and_its_category_muted)
{
    ct_manual_drain_open(CT_RING_MIN);
    ct_fill_ring();
    cr_assert_eq(cactus_trace_set_categories("-all"), 0);
    cactus_trace_snapshot("why");
    close_expecting("cactus_trace.snapshot{reason=why}", 0, 1);
}
