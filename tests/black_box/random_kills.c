/*
 * Kills a busy program at seeded random moments, and checks each recovered trace against the counts
 * that the program kept in shared memory. CT_TEST_KILLS sets how many times.
 */
#include <stdio.h>
#include <stdlib.h>

#include "black_box/fixture.h"
#include "programs/tick_counts.h"
#include "stream/site.h"
#include "support/random.h"

#define KILLS_IN_CI 12

TestSuite(random_kills, .init = black_box_set_up, .timeout = 3600);

struct tally {
    uint64_t first[TICKER_COUNT], last[TICKER_COUNT], seen[TICKER_COUNT];
    size_t crashes, stray_cuts;
    bool has_drops;
};

static void count_tick(struct tally *tally, const struct ct_event *event, uint64_t seed)
{
    static const char *const names[TICKER_COUNT] = {"loop", "fibers", "brief"};
    size_t which = 0;

    while (which < TICKER_COUNT && strcmp(names[which], ct_site(event->site)->name) != 0)
        which++;
    cr_assert_lt(which, TICKER_COUNT, "seed %lu: %s", (unsigned long)seed, ct_event_line(event));
    if (tally->seen[which]++ == 0 || event->value.id < tally->first[which])
        tally->first[which] = event->value.id;
    tally->last[which] = CT_MAX(tally->last[which], event->value.id);
}

/* Only the window's start may cut a begin, and only the crash an end. */
static struct tally tally_of(const struct ct_recorded_window *window, uint64_t seed)
{
    struct tally tally = {0};
    bool has_started = false;

    for (const struct ct_event *event = window->events; event < window->events + window->count;
         event++) {
        if (event->kind == CT_COUNTER)
            count_tick(&tally, event, seed);
        if (event->kind == CT_BEGIN && (event->flags & CT_CUT))
            tally.stray_cuts += has_started;
        else if (event->kind == CT_END && (event->flags & CT_CUT))
            tally.stray_cuts += tally.crashes == 0;
        else
            has_started |= event->kind != CT_TRACK;
        tally.crashes += event->kind == CT_CRASH;
        tally.has_drops |= event->kind == CT_DROPPED;
    }
    return tally;
}

/* Returns whether the trace could be checked exactly, which a loaded machine may prevent. */
static bool check_trace(const char *path, uint64_t seed, bool has_whole_past)
{
    const struct tick_counts *counts = (void *)ct_test_read(TICK_COUNTS_FILE, NULL);
    const struct ct_recording *read = ct_recording_of_file(path);
    const unsigned long number = seed;

    cr_assert(read->count == 1 && !*read->damage, "seed %lu: %s", number, read->damage);

    const struct tally tally = tally_of(read->windows, seed);

    cr_assert_eq(tally.crashes, 1, "seed %lu", number);
    if (tally.has_drops)
        return false;
    cr_assert_eq(tally.stray_cuts, 0, "seed %lu", number);
    for (size_t i = 0; i < TICKER_COUNT; i++) {
        if (tally.seen[i] == 0 && (!has_whole_past || counts->ticks[i] == 0))
            continue;

        /* The kill may have come between a record and its count. */
        cr_assert(tally.last[i] - counts->ticks[i] <= 1, "seed %lu: %lu ticks of %lu", number,
                  (unsigned long)tally.last[i], (unsigned long)counts->ticks[i]);
        cr_assert_eq(tally.seen[i], tally.last[i] - tally.first[i] + 1,
                     "seed %lu: a tick is missing or repeated", number);
        cr_assert(!has_whole_past || tally.first[i] == 1, "seed %lu", number);
    }
    return true;
}

static bool kill_and_check(uint64_t seed)
{
    static const char *const settings[] = {"CACTUS_TRACE_FLIGHT=64KiB", "CACTUS_TRACE_RING=1M",
                                           "CACTUS_TRACE_OUTPUT=ctrace:/dev/null", NULL, NULL};
    struct ct_prng random = {seed};
    const size_t setting = ct_prng_below(&random, CT_COUNT(settings));
    const bool is_captured = setting == CT_COUNT(settings) - 1;
    const char *const *argv =
        CT_LIST(COMMAND, "capture", "-f", "-o", "crash.ctrace", "--", host("doomed"), "count",
                ct_test_format("%lu", (unsigned long)seed));

    ct_test_write(TICK_COUNTS_FILE, &(struct tick_counts){0}, sizeof(struct tick_counts));

    struct ct_child *child =
        ct_spawn(.argv = is_captured ? argv : argv + 6, .env = CT_LIST(settings[setting]));
    const pid_t pid =
        (pid_t)strtol(ct_child_wait_line(child, "ready=") + strlen("ready="), NULL, 10);

    /* This is the random moment, and not a wait for anything. */
    nanosleep(&(struct timespec){.tv_nsec = (long)ct_prng_below(&random, 200000000)}, NULL);
    cr_assert_eq(kill(pid, SIGKILL), 0);
    ct_assert_status(ct_child_wait(child), 128 + SIGKILL);
    if (!is_captured)
        command_ok("recover", "-f", "-o", "crash.ctrace");
    cr_assert_eq(box_count(), 0, "seed %lu: the box is damaged", (unsigned long)seed);
    return check_trace("crash.ctrace", seed, setting != 0);
}

Test(random_kills, lose_and_repeat_nothing)
{
    const char *wanted = getenv("CT_TEST_KILLS");
    const uint64_t kills = wanted ? strtoull(wanted, NULL, 10) : KILLS_IN_CI;
    uint64_t exact = 0;

    for (uint64_t seed = 1; seed <= kills; seed++)
        exact += kill_and_check(seed);
    cr_assert_gt(exact, kills / 2, "too many runs dropped events");
    if (wanted)
        fprintf(stderr, "%lu of %lu kills were checked exactly\n", (unsigned long)exact,
                (unsigned long)kills);
}
