#include "quill/logger.h"

#if __has_include(<quill/Backend.h>)

#include <quill/Backend.h>
#include <quill/Frontend.h>
#include <quill/LogMacros.h>
#include <quill/Logger.h>
#include <quill/sinks/NullSink.h>

namespace
{

struct Options : quill::FrontendOptions {
    static constexpr quill::QueueType queue_type = quill::QueueType::BoundedDropping;
    static constexpr uint32_t initial_queue_capacity = 4 << 20; // as large as our default ring
};

using Frontend = quill::FrontendImpl<Options>;

Frontend::logger_t *logger;
std::string problem; // written by Quill's thread, and read once that has stopped

} // namespace

#define NUMBERS(n)                                                                                 \
    LOG_INFO(logger, #n ": axis {} at {}, error {}", CT_BENCH_NUMBERS);                            \
    CT_BENCH_STEP(n)
#define STRING(n)                                                                                  \
    LOG_INFO(logger, #n ": motor {} at {}", CT_BENCH_STRING_AND_NUMBER);                           \
    CT_BENCH_STEP(n)

CT_BENCH_TICK(ct_bench_quill_numbers, NUMBERS);
CT_BENCH_TICK(ct_bench_quill_strings, STRING);

const char *ct_bench_quill_start(ct_bench_work *ticks[2])
{
    quill::BackendOptions options;

    // By default it polls without pause, and keeps taking the queue's cache lines from the loop.
    options.sleep_duration = std::chrono::milliseconds(20);
    options.error_notifier = [](const std::string &message) { problem = message; };
    quill::Backend::start(options);
    logger = Frontend::create_or_get_logger("loop",
                                            Frontend::create_or_get_sink<quill::NullSink>("null"));
    Frontend::preallocate();
    ticks[0] = ct_bench_quill_numbers.run;
    ticks[1] = ct_bench_quill_strings.run;
    return nullptr;
}

const char *ct_bench_quill_stop()
{
    quill::Backend::stop();
    return problem.empty() ? nullptr : problem.c_str();
}

#else

const char *ct_bench_quill_start(ct_bench_work **)
{
    return "conda-forge's quill could not be installed";
}

const char *ct_bench_quill_stop()
{
    return nullptr;
}

#endif
