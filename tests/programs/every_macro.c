/* Uses the whole API. The header tests compile it as C and C++, enabled and disabled. */
#include <cactus_trace/cactus_trace.h>

enum colour {
    RED,
    GREEN
};

static int only_for_the_trace(int value)
{
    return 2 * value;
}

static void on_message(const char *message, void *context)
{
    (void)message;
    (void)context;
}

static void record(int number, float ratio, const char *text)
{
    const uint64_t id = cactus_trace_flow_id();
    const enum colour colour = GREEN;
    const long double precise = 0.5L;

    CACTUS_TRACE_FUNCTION();
    CACTUS_TRACE_SCOPE("scope");
    CACTUS_TRACE_SCOPE_BUDGET("budget", 60000000000);
    CACTUS_TRACE_SCOPE_DEADLINE("deadline", number, UINT64_MAX);
    if (number < 0) /* only compiled: strict C has no monotonic clock to give it */
        CACTUS_TRACE_SPAN_AT("given", number, 1e3);
    CACTUS_TRACE_SCOPE_DYNAMIC(text);
    CACTUS_TRACE_ARG("number", only_for_the_trace(number));
    CACTUS_TRACE_ARG("ratio", ratio);
    CACTUS_TRACE_ARG("text", text);
    CACTUS_TRACE_ARG("literal", "yes");
    CACTUS_TRACE_ARG("colour", colour);
    CACTUS_TRACE_ARG("most", UINT64_MAX);
    CACTUS_TRACE_COUNTER("precise", precise);
    CACTUS_TRACE_BEGIN("begin");
    CACTUS_TRACE_NEXT("next");
    CACTUS_TRACE_END();
    if (cactus_trace_is_on())
        CACTUS_TRACE_INSTANT("instant");
    else
        CACTUS_TRACE_FRAME("frame");
    CACTUS_TRACE_INSTANT_DYNAMIC(text + 2);
    CACTUS_TRACE_FLOW_BEGIN("flow begin", id);
    CACTUS_TRACE_FLOW_STEP("flow step", id);
    CACTUS_TRACE_FLOW_END("flow end", id);
    CACTUS_TRACE_ASYNC_BEGIN("range", id);
    CACTUS_TRACE_ASYNC_END("range", id);
    CACTUS_TRACE_FIBER_ENTER("fiber", id);
    CACTUS_TRACE_FIBER_LEAVE();
    CACTUS_TRACE_LOG(CACTUS_TRACE_DEBUG, "plain");
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%d %.1f %u %c %zu %ld %d %d", number, 0.5, 3U, 'c',
                     sizeof id, -1L, number > 0, GREEN);
    CACTUS_TRACE_LOG(CACTUS_TRACE_WARN, "%s %.1Lf %s", text, precise, "end");
    cactus_trace_snapshot("why");
    cactus_trace_instant(cactus_trace_label_get("label", "", "", "", 0));
}

int main(void)
{
    struct cactus_trace_options options = CACTUS_TRACE_OPTIONS_INIT;

    options.output = "trace.json";
    cactus_trace_set_message_handler(on_message, &options);
    if (cactus_trace_init(&options) || cactus_trace_thread_register("main", 0) ||
        cactus_trace_set_categories("all") || cactus_trace_start())
        return 1;
    record(21, 0.5F, "dynamic");
    if (cactus_trace_flush() || cactus_trace_stop() || *cactus_trace_error())
        return 1;
    cactus_trace_shutdown();
    return 0;
}
