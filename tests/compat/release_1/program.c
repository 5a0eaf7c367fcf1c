/*
 * A user's program, in C or C++, that calls all of the first release's API. Never edit it: the
 * listings beside it hold its line numbers. With the argument "overflow" it overfills its ring.
 */
#define CACTUS_TRACE_CATEGORY "released"
#include <cactus_trace/cactus_trace.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

#define FLOW 0x8000000000000007
#define FIBER 42

static void sleep_for_1_ms(void)
{
    const struct timespec time = {0, 1000000};

    nanosleep(&time, NULL);
}

static void *worker(void *result)
{
    cactus_trace_thread_register("worker", 0);
    CACTUS_TRACE_SCOPE("work");
    CACTUS_TRACE_FLOW_STEP("receive", FLOW);
    CACTUS_TRACE_ASYNC_END("upload", 1);
    CACTUS_TRACE_FIBER_ENTER("fiber", FIBER);
    CACTUS_TRACE_END(); /* "job", which began on the main thread */
    CACTUS_TRACE_FIBER_LEAVE();
    return result;
}

static void use_macros(void)
{
    CACTUS_TRACE_FRAME("loop");
    CACTUS_TRACE_FUNCTION();
    CACTUS_TRACE_SCOPE_DYNAMIC("joint 7");
    CACTUS_TRACE_ARG("integer", -3);
    CACTUS_TRACE_ARG("unsigned", UINT64_MAX);
    CACTUS_TRACE_ARG("real", 0.25);
    CACTUS_TRACE_ARG("text", "caf\xC3\xA9");
    CACTUS_TRACE_BEGIN("sense");
    CACTUS_TRACE_NEXT("act");
    CACTUS_TRACE_END();
    CACTUS_TRACE_COUNTER("integer", INT64_C(9007199254740993));
    CACTUS_TRACE_COUNTER("unsigned", UINT64_MAX);
    CACTUS_TRACE_COUNTER("real", 0.1);
    if (cactus_trace_is_on() && cactus_trace_flow_id() != 0)
        CACTUS_TRACE_INSTANT("on");
    CACTUS_TRACE_LOG(CACTUS_TRACE_DEBUG, "no arguments");
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%d of %u at %.2f", -3, 4U, 0.5);
    CACTUS_TRACE_LOG(CACTUS_TRACE_ERROR, "motor %s stalled", "left");
    cactus_trace_snapshot("by macro");
    CACTUS_TRACE_SCOPE_BUDGET("late", 1000);
    sleep_for_1_ms();
}

static void use_functions(void)
{
    const struct cactus_trace_label *label =
        cactus_trace_label_get("label", "bindings", "robot.py", "step", 12);

    cactus_trace_frame(label);
    cactus_trace_begin(label);
    cactus_trace_next(label);
    cactus_trace_begin_dynamic(label, "joint 8");
    cactus_trace_begin_budget(label, 3600000000000);
    cactus_trace_arg_int(label, -4);
    cactus_trace_arg_uint(label, UINT64_MAX - 1);
    cactus_trace_arg_double(label, 0.75);
    cactus_trace_arg_string(label, "text");
    for (int i = 0; i < 3; i++)
        cactus_trace_end();
    cactus_trace_counter_int(label, -5);
    cactus_trace_counter_uint(label, 6);
    cactus_trace_counter_double(label, 1.5);
    if ((cactus_trace_is_on)() && (cactus_trace_flow_id)() != 0)
        cactus_trace_instant(label);
    cactus_trace_flow_begin(label, 9);
    cactus_trace_flow_step(label, 9);
    cactus_trace_flow_end(label, 9);
    cactus_trace_async_begin(label, 10);
    cactus_trace_async_end(label, 10);
    cactus_trace_fiber_enter(label, 11);
    cactus_trace_fiber_leave();
    cactus_trace_log(label, CACTUS_TRACE_WARN, "100%");
    (cactus_trace_snapshot)("by function");
}

static bool use_two_threads(void)
{
    pthread_t thread;

    CACTUS_TRACE_ASYNC_BEGIN("upload", 1);
    CACTUS_TRACE_FIBER_ENTER("fiber", FIBER);
    CACTUS_TRACE_BEGIN("job");
    CACTUS_TRACE_FIBER_LEAVE();
    CACTUS_TRACE_FLOW_BEGIN("send", FLOW);
    if (pthread_create(&thread, NULL, worker, NULL) != 0 || pthread_join(thread, NULL) != 0)
        return false;
    CACTUS_TRACE_FLOW_END("done", FLOW);
    return true;
}

static void overflow(void)
{
    cactus_trace_thread_register("main", 16384);
    for (int i = 0; i < 2000; i++) {
        CACTUS_TRACE_SCOPE("burst");
        CACTUS_TRACE_COUNTER("i", i);
    }
}

int main(int argc, char **argv)
{
    struct cactus_trace_options options = CACTUS_TRACE_OPTIONS_INIT;

    options.output = "trace.ctrace";
    options.start = "off";
    cactus_trace_set_message_handler(NULL, NULL);
    if (cactus_trace_init(&options) || cactus_trace_thread_register("main", 0) ||
        cactus_trace_set_categories("-noisy") || cactus_trace_start())
        return 1;
    use_macros();
    use_functions();
    if (!use_two_threads())
        return 1;
    if (argc > 1 && strcmp(argv[1], "overflow") == 0)
        overflow();
    CACTUS_TRACE_BEGIN("unfinished");
    if (cactus_trace_flush() || cactus_trace_stop() || *cactus_trace_error())
        return 1;
    cactus_trace_shutdown();
    return *cactus_trace_version() == '\0';
}
