/* What counters, flow markers, logs and budgets cost, against the counter reads that they need. */
#include <stdio.h>

#include "ours/session.h"

#define SECONDS 0.3
#define LOG_ARGUMENTS(i) "axis %d at %zu, error %f", (int)(i) % 6, (i), (double)(i)*0.37

static void counters(size_t count)
{
    while (count--)
        CACTUS_TRACE_COUNTER("error", (double)count * 0.37);
}

static void flow_begins(size_t count)
{
    while (count--)
        CACTUS_TRACE_FLOW_BEGIN("send", count);
}

static void flow_ends(size_t count)
{
    while (count--)
        CACTUS_TRACE_FLOW_END("receive", count);
}

static void logs(size_t count)
{
    while (count--)
        CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, LOG_ARGUMENTS(count));
}

static void string_logs(size_t count)
{
    while (count--)
        CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "motor %s at %zu", count % 2 ? "left" : "right", count);
}

static void prints(size_t count)
{
    char text[128];

    while (count--) {
        snprintf(text, sizeof text, LOG_ARGUMENTS(count));
        CT_BENCH_USE(&text[0]);
    }
}

static void budgets(size_t count)
{
    while (count--) {
        CACTUS_TRACE_SCOPE_BUDGET("tick", 1000000000);
    }
}

static void deadlines(size_t count)
{
    const uint64_t release = ct_bench_now_ns();

    while (count--) {
        CACTUS_TRACE_SCOPE_DEADLINE("tick", release, 1000000000);
    }
}

static struct ct_bench_cost measure(const char *label, ct_bench_work *work, ct_bench_work *floor)
{
    struct ct_bench_cost cost = ct_bench_cost(work, floor, SECONDS);

    cactus_trace_flush();
    ct_bench_row(label, cost.work, "ns");
    return cost;
}

static void compare(const char *label, struct ct_bench_cost cost, double most)
{
    ct_bench_ratio(label, cost.work, cost.floor, CT_BENCH_AT_MOST, most);
}

int main(void)
{
    /* The drain formats each message as printf would, so it cannot keep this pace for long. */
    ct_bench_session_start("markers.json", (struct cactus_trace_options){.ring = "32M"});
    ct_bench_title("Other records, a million a second");

    struct ct_bench_cost counter = measure("counter", counters, ct_bench_one_read);
    struct ct_bench_cost begin = measure("flow begin", flow_begins, ct_bench_one_read);
    struct ct_bench_cost end = measure("flow end", flow_ends, ct_bench_one_fenced_read);
    struct ct_bench_cost budget = measure("span with a budget", budgets, ct_bench_spans);
    struct ct_bench_cost deadline = measure("span with a deadline", deadlines, ct_bench_spans);
    struct ct_bench_cost log = measure("log with three numbers", logs, ct_bench_one_read);
    struct ct_bench_cost text = measure("log with a string and a number", string_logs, logs);
    struct ct_bench_cost print = measure("snprintf of three numbers", prints, ct_bench_one_read);

    ct_bench_session_stop();
    ct_bench_row("one counter read", counter.floor, "ns");
    ct_bench_row("one fenced counter read", end.floor, "ns");
    compare("counter / one read", counter, 1.5);
    compare("flow begin / one read", begin, 1.5);
    compare("flow end / one fenced read", end, 1.5);
    compare("log / one read", log, 2);
    compare("log with a string / with three numbers", text, 1.5);
    compare("span with a budget / plain span", budget, 1.05);
    compare("span with a deadline / plain span", deadline, 1.1);
    ct_bench_ratio("snprintf / log", print.work, log.work, CT_BENCH_AT_LEAST, 10);
    return 0;
}
