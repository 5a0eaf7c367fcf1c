/* What a log message costs a loop with 20 different ones in each tick, against Quill. */
#include <stdio.h>

#include "ours/session.h"
#include "quill/logger.h"

#define KINDS 2
#define HOT_ROUNDS 20000
#define COLD_ROUNDS 6000

#define NUMBERS(n)                                                                                 \
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, #n ": axis %d at %zu, error %f", CT_BENCH_NUMBERS);        \
    CT_BENCH_STEP(n)
#define STRING(n)                                                                                  \
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, #n ": motor %s at %zu", CT_BENCH_STRING_AND_NUMBER);       \
    CT_BENCH_STEP(n)

CT_BENCH_TICK(ct_bench_our_numbers, NUMBERS);
CT_BENCH_TICK(ct_bench_our_strings, STRING);

static const char *const kinds[KINDS] = {"three numbers", "a string and a number"};

/* `results` has ours for each kind, and then Quill's. */
static void print_results(const struct ct_bench_distribution *results, const char *no_quill)
{
    char label[64];

    for (size_t i = 0; i < (no_quill ? KINDS : 2 * KINDS); i++) {
        snprintf(label, sizeof label, "%s, %s", i < KINDS ? "ours" : "Quill", kinds[i % KINDS]);
        ct_bench_latency_row(label, &results[i].ns, results[i].page_faults);
    }
    if (no_quill)
        ct_bench_skipped("Quill", no_quill);
    for (size_t i = 0; i < KINDS && !no_quill; i++) {
        const struct ct_bench_summary *ours = &results[i].ns, *quill = &results[KINDS + i].ns;

        snprintf(label, sizeof label, "%s: median / Quill's", kinds[i]);
        ct_bench_ratio(label, ours->median, quill->median, CT_BENCH_AT_MOST, 1);
        snprintf(label, sizeof label, "%s: p99.9 / Quill's", kinds[i]);
        ct_bench_ratio(label, ours->p999, quill->p999, CT_BENCH_AT_MOST, 1);
    }
}

int main(void)
{
    ct_bench_work *ticks[2 * KINDS] = {ct_bench_our_numbers.run, ct_bench_our_strings.run};
    struct ct_bench_distribution hot[2 * KINDS], cold[2 * KINDS];

    ct_bench_pin(1);

    const char *no_quill = ct_bench_quill_start(ticks + KINDS);
    const size_t count = no_quill ? KINDS : 2 * KINDS;

    ct_bench_unpin();
    ct_bench_session_start(NULL, (struct cactus_trace_options){0});

    /* Quill takes page faults until it has been once around its queue. */
    ct_bench_in_turns(CT_BENCH_HOT, ticks, count, HOT_ROUNDS / 4, hot);
    ct_bench_in_turns(CT_BENCH_HOT, ticks, count, HOT_ROUNDS, hot);
    ct_bench_in_turns(CT_BENCH_COLD, ticks, count, COLD_ROUNDS, cold);
    ct_bench_session_stop();

    const char *problem = no_quill ? NULL : ct_bench_quill_stop();

    if (problem)
        ct_bench_fail("this run does not count: %s", problem);
    ct_bench_title("Log messages, hot: 20 different ones each 100 µs; a tick / 20");
    print_results(hot, no_quill);
    ct_bench_title("Log messages, cold: the same at 1 kHz, with 4 MiB touched between");
    print_results(cold, no_quill);
    return 0;
}
