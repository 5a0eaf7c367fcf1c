/*
 * usage: unmarked clock_nanosleep|sleep_until|timerfd|epoll|usleep|real-time
 *
 * A loop that knows nothing of the tracer. One of its ticks runs over, in a call of usleep().
 */
#include <sched.h>
#include <sys/epoll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <string_view>
#include <thread>

namespace
{

using std::chrono::steady_clock;

constexpr long period_ns = 20'000'000;
constexpr int ticks = 20;
constexpr int late_tick = 10;

void require(bool holds)
{
    if (!holds)
        std::exit(1);
}

__attribute__((noinline)) void retry_sensor()
{
    require(usleep(100'000) == 0);
}

int start_timer(int epoll)
{
    const int timer = timerfd_create(CLOCK_MONOTONIC, 0);
    const itimerspec setting = {{0, period_ns}, {0, period_ns}};
    epoll_event event = {EPOLLIN, {}};

    require(timerfd_settime(timer, 0, &setting, nullptr) == 0);
    require(epoll_ctl(epoll, EPOLL_CTL_ADD, timer, &event) == 0);
    return timer;
}

void wait_for(std::string_view how, steady_clock::time_point release, int epoll, int timer)
{
    const long ns = release.time_since_epoch().count();
    const timespec until = {ns / 1'000'000'000, ns % 1'000'000'000};
    epoll_event event;
    std::uint64_t expiries;

    if (how == "clock_nanosleep")
        require(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, nullptr) == 0);
    else if (how == "sleep_until")
        std::this_thread::sleep_until(release);
    else if (how == "timerfd" || (how == "epoll" && epoll_wait(epoll, &event, 1, -1) == 1))
        require(read(timer, &expiries, sizeof expiries) > 0);
    else
        require(usleep(1000) == 0);
}

void run_loop(std::string_view how)
{
    const sched_param priority = {1};
    const int epoll = epoll_create1(0), timer = start_timer(epoll);
    steady_clock::time_point release = steady_clock::now();

    pthread_setname_np(pthread_self(), "control");
    if (how == "real-time" && sched_setscheduler(0, SCHED_FIFO, &priority) != 0)
        std::exit(77);
    for (int tick = 0; tick < ticks; tick++) {
        do
            release += std::chrono::nanoseconds(period_ns);
        while (release < steady_clock::now() + std::chrono::milliseconds(1));
        wait_for(how, release, epoll, timer);
        if (tick == late_tick)
            retry_sensor();
    }
}

} // namespace

int main(int argc, char **argv)
{
    require(argc == 2);
    wait_for("clock_nanosleep", steady_clock::now(), -1, -1); /* one such sleep makes no loop */
    std::thread(run_loop, argv[1]).join();
    return 3;
}
