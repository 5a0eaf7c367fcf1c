/* Faults in which the loop blocks in a call, or wakes late. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "gallery.h"

static int telemetry[2];
static FILE *console;
static struct helper *helper;
static char packet[4096];

static pthread_mutex_t reply_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t reply_came = PTHREAD_COND_INITIALIZER;
static bool has_reply;

static void check(bool succeeded)
{
    if (!succeeded)
        exit(1);
}

static void read_late(void)
{
    static char received[1 << 20];

    helper_sleep_until(fault_release + 20 * MS);
    check(read(telemetry[0], received, sizeof received) > 0);
}

static void start_reader(void)
{
    check(pipe(telemetry) == 0);
    console = fdopen(telemetry[1], "w");
    setvbuf(console, NULL, _IONBF, 0);
    helper = helper_start("uplink", 1, read_late);
}

static void fill_pipe(void)
{
    fcntl(telemetry[1], F_SETFL, O_NONBLOCK);
    while (write(telemetry[1], packet, sizeof packet) > 0)
        continue;
    fcntl(telemetry[1], F_SETFL, 0);
    helper_ask(helper);
}

static void send_telemetry(void)
{
    check(write(telemetry[1], packet, sizeof packet) > 0);
}

static void print_status(void)
{
    check(fprintf(console, "release %lld\n", (long long)fault_release) > 0);
}

static void debounce_switch(void)
{
    check(usleep(50000) == 0);
}

static void settle_bus(void)
{
    check(usleep(200) == 0);
}

static void reply_late(void)
{
    helper_sleep_until(fault_release + 8 * MS);
    pthread_mutex_lock(&reply_lock);
    has_reply = true;
    pthread_mutex_unlock(&reply_lock);
    pthread_cond_signal(&reply_came);
}

static void start_driver(void)
{
    helper = helper_start("driver", 1, reply_late);
}

static void await_reply(void)
{
    helper_ask(helper);
    pthread_mutex_lock(&reply_lock);
    while (!has_reply)
        pthread_cond_wait(&reply_came, &reply_lock);
    has_reply = false;
    pthread_mutex_unlock(&reply_lock);
}

static void oversleep(void)
{
    sleep_until(fault_release + 6 * MS);
}

static void hang(void)
{
    static int count;

    if (++count == FAULTS) {
        usleep(400000);
        exit(0);
    }
}

const struct fault call_faults[] = {
    {"pipe", "a write to a full pipe", start_reader, .strike = send_telemetry,
     .before_sleep = fill_pipe},
    {"printf", "an fprintf to a console that is not read", start_reader, .strike = print_status,
     .before_sleep = fill_pipe},
    {"usleep", "a stray sleep of 50 ms", .strike = debounce_switch},
    {"short-usleep", "a stray sleep of 200 us", .strike = settle_bus, .budget = 200 * US,
     .counts_from_begin = true},
    {"condition", "a wait for another thread's reply", start_driver, .strike = await_reply},
    {"late-wake", "the thread wakes 6 ms after its release", .before_sleep = oversleep},
    {"never-starts", "the loop stops starting ticks", .before_sleep = hang},
    {"hazard", "none, but each tick writes to a pipe", start_reader, .every_tick = print_status,
     .budget = 1000 * MS},
    {0},
};
