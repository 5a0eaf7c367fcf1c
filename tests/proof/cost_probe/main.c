/*
 * usage: cost_probe registered|unregistered [PLUGIN]
 *
 * Counts the system calls, allocations, locks and page faults of record calls. One thread does all
 * the recording and is measured (measured_thread.c). The main thread puts the library into one
 * situation after another: the first event, a ring that wraps, a full ring, a muted category, a
 * toggle and so on. In each it has the measured thread make every record call, and prints a line of
 * counts, which ../costs.c expects to be zeros.
 *
 * The first argument says whether the measured thread registers. With PLUGIN, the code that records
 * is loaded from there by dlopen(), and the library with it.
 */
#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proof/cost_probe/cost_probe.h"

#define STACK_NEEDED 2048      /* by a thread that does not register, as docs/guarantees.md says */
#define ROUNDS_TO_OVERFILL 150 /* enough to fill a ring of 64 KiB several times over */

/* Not linked into the build that loads a plugin. */
#pragma weak probe_traced_code

static const struct traced_code *traced = &probe_traced_code;
static bool keep_going; /* atomic and relaxed, like `rounds`: neither publishes other data */
static unsigned rounds;

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "cost_probe: %s\n", what);
    _exit(1);
}

/* Faults in the program's and the plugin's pages. The library must see to its own and libc's. */
static int touch_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (*module->dlpi_name && !strstr(module->dlpi_name, "traced_code"))
        return 0;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        volatile char *start = (char *)(module->dlpi_addr + segment->p_vaddr);

        for (size_t at = 0; segment->p_type == PT_LOAD && at < segment->p_memsz; at += 64)
            (void)start[at];
    }
    return 0;
}

static void register_thread(void)
{
    require(traced->thread_register("probe", 0) == 0, "cannot register");
}

static void touch_stack(void)
{
    volatile char stack[STACK_NEEDED];

    for (size_t i = 0; i < sizeof stack; i++)
        stack[i] = 0;
}

static void record_once(void)
{
    traced->record_everything();
}

static void overfill_ring(void)
{
    for (int i = 0; i < ROUNDS_TO_OVERFILL; i++)
        record_once();
}

static void record_until_told(void)
{
    while (__atomic_load_n(&keep_going, __ATOMIC_RELAXED)) {
        record_once();
        __atomic_fetch_add(&rounds, 1, __ATOMIC_RELAXED);
    }
}

static void print_costs(const char *situation, struct record_costs costs)
{
    printf("%s: %ld system calls, %ld allocations, %ld locks, %ld page faults\n", situation,
           costs.system_calls, costs.allocations, costs.locks, costs.page_faults);
}

static void measure(const char *situation, void (*job)(void))
{
    print_costs(situation, measured_thread_run(job));
}

static void wait_for_a_whole_round(void)
{
    for (unsigned first = __atomic_load_n(&rounds, __ATOMIC_RELAXED);
         __atomic_load_n(&rounds, __ATOMIC_RELAXED) < first + 2;)
        usleep(100);
}

static void toggle_under_load(void)
{
    __atomic_store_n(&keep_going, true, __ATOMIC_RELAXED);
    measured_thread_begin(record_until_told);
    for (int i = 0; i < 4; i++) {
        traced->stop();
        wait_for_a_whole_round();
        kill(getpid(), SIGUSR1);
        traced->flush();
        wait_for_a_whole_round();
    }
    traced->shutdown();
    wait_for_a_whole_round();
    require(traced->init() == 0, "cannot init again");
    wait_for_a_whole_round();
    __atomic_store_n(&keep_going, false, __ATOMIC_RELAXED);
    print_costs("toggles, shutdown and init", measured_thread_wait());
}

/* The library reports its drops when tracing stops. */
static void print_drops_and_restart(const char *situation)
{
    traced->stop();
    printf("%s %s\n", situation, traced->has_dropped() ? "dropped some" : "dropped none");
    traced->start();
}

static void measure_each_situation(void)
{
    measure("first event", record_once);
    traced->start();
    for (int i = 0; i < ROUNDS_TO_OVERFILL; i++) {
        measure("wraps", record_once);
        traced->flush();
    }
    print_drops_and_restart("wraps");
    freeze_drain();
    measure("frozen drain", overfill_ring);
    thaw_drain();
    traced->flush();
    measure("recovery", record_once);
    print_drops_and_restart("frozen drain");
    measure("running drain", overfill_ring);
    traced->set_categories("-default");
    measure("muted", overfill_ring);
    traced->set_categories(NULL);
    traced->stop();
    measure("off", overfill_ring);
    traced->start();
    toggle_under_load();
    traced->shutdown();
    measure("after shutdown", record_once);
}

int main(int argc, char **argv)
{
    require(argc > 1, "too few arguments");

    /* First, so that dlopen() has to add thread-local storage to a thread that already runs. */
    measured_thread_start();
    if (argc > 2) {
        void *plugin = dlopen(argv[2], RTLD_LAZY);

        require(plugin != NULL, "cannot load the plugin");
        traced = dlsym(plugin, "probe_traced_code");
    }
    require(traced && traced->init() == 0, "cannot init");
    dl_iterate_phdr(touch_module, NULL);
    measured_thread_run(strcmp(argv[1], "registered") == 0 ? register_thread : touch_stack);
    if (!measured_thread_install_filter())
        return NO_SECCOMP;
    measure_each_situation();
    return 0;
}
