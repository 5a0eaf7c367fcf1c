/* Faults that come with C++'s standard library. */
#include <future>
#include <mutex>
#include <optional>
#include <vector>

#include "gallery.h"

namespace robot
{

class Path
{
  public:
    void append(double point)
    {
        points_.push_back(point);
    }

  private:
    /* It is full, so the next point makes it grow. */
    std::vector<double> points_ = std::vector<double>(std::size_t{1} << 20);
};

class Parameters
{
  public:
    void reload()
    {
        const std::lock_guard<std::mutex> guard(mutex_);

        helper_reached();
        helper_sleep_until(fault_release + 10 * MS);
    }

    double gain()
    {
        const std::lock_guard<std::mutex> guard(mutex_);

        return gain_;
    }

  private:
    std::mutex mutex_;
    double gain_ = 1;
};

} // namespace robot

namespace
{

std::vector<robot::Path> paths;
std::size_t paths_used;
robot::Parameters parameters;
helper *worker;
std::optional<std::promise<void>> estimate;
volatile double output;

void make_paths()
{
    paths.resize(FAULTS);
}

void extend_path()
{
    paths[paths_used++].append(output);
    output = 0;
}

void start_reloader()
{
    worker = helper_start("config", 0, [] {
        parameters.reload();
        output = 0;
    });
}

void start_reload()
{
    helper_ask(worker);
    await_helper();
}

void apply_gain()
{
    output = parameters.gain();
}

void start_estimator()
{
    worker = helper_start("estimator", 0, [] {
        helper_sleep_until(fault_release + 10 * MS);
        estimate->set_value();
    });
}

void ask_for_estimate()
{
    estimate.emplace();
    helper_ask(worker);
}

void await_estimate()
{
    estimate->get_future().wait();
    output = 0;
}

} // namespace

const fault cxx_faults[] = {
    {"vector", "a std::vector grows", make_paths, nullptr, extend_path, nullptr, 0, false, nullptr},
    {"std-mutex", "a std::lock_guard waits", start_reloader, nullptr, apply_gain, start_reload, 0,
     false, nullptr},
    {"future", "a std::future is not ready", start_estimator, nullptr, await_estimate,
     ask_for_estimate, 0, false, nullptr},
    {},
};
