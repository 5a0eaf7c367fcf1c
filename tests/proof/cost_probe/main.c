/*
 * usage: probe registered|unregistered [PLUGIN]
 * Makes every record call in one situation after another, and prints a line of costs for each.
 */
#include <dlfcn.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "proof/cost_probe/cost_probe.h"

#define NO_SECCOMP 77
#define STACK_NEEDED 2048 /* by a thread that does not register, as docs/guarantees.md says */
#define RING_FILLS 150    /* rounds that fill a ring of 64 KiB several times over */

#pragma weak probe_subject

static const struct subject *subject = &probe_subject;
static bool going_on; /* relaxed, like `rounds` */
static unsigned rounds;

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "probe: %s\n", what);
    _exit(1);
}

/* A program's own pages are its own care. The library's and libc's are left as they are. */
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
    require(subject->thread_register("probe", 0) == 0, "cannot register");
}

static void touch_stack(void)
{
    volatile char stack[STACK_NEEDED];

    for (size_t i = 0; i < sizeof stack; i++)
        stack[i] = 0;
}

static void once(void)
{
    subject->record_everything();
}

static void flood(void)
{
    for (int i = 0; i < RING_FILLS; i++)
        once();
}

static void keep_recording(void)
{
    while (__atomic_load_n(&going_on, __ATOMIC_RELAXED)) {
        once();
        __atomic_fetch_add(&rounds, 1, __ATOMIC_RELAXED);
    }
}

static void report(const char *situation)
{
    struct costs costs = meter_end();

    printf("%s: %ld system calls, %ld allocations, %ld locks, %ld page faults\n", situation,
           costs.system_calls, costs.allocations, costs.locks, costs.page_faults);
}

static void measure(const char *situation, void (*job)(void))
{
    meter_begin(job);
    report(situation);
}

static void let_it_record(void)
{
    for (unsigned first = __atomic_load_n(&rounds, __ATOMIC_RELAXED);
         __atomic_load_n(&rounds, __ATOMIC_RELAXED) < first + 2;)
        usleep(100);
}

static void toggle_under_load(void)
{
    __atomic_store_n(&going_on, true, __ATOMIC_RELAXED);
    meter_begin(keep_recording);
    for (int i = 0; i < 4; i++) {
        subject->stop();
        let_it_record();
        kill(getpid(), SIGUSR1);
        subject->flush();
        let_it_record();
    }
    subject->shutdown();
    let_it_record();
    require(subject->init() == 0, "cannot init again");
    let_it_record();
    __atomic_store_n(&going_on, false, __ATOMIC_RELAXED);
    report("toggles, shutdown and init");
}

static void restart(const char *situation)
{
    subject->stop();
    printf("%s %s\n", situation, subject->has_dropped() ? "dropped some" : "dropped none");
    subject->start();
}

static void go_through_situations(void)
{
    measure("first event", once);
    subject->start();
    for (int i = 0; i < RING_FILLS; i++) {
        measure("wraps", once);
        subject->flush();
    }
    restart("wraps");
    freeze_drain();
    measure("frozen drain", flood);
    thaw_drain();
    subject->flush();
    measure("recovery", once);
    restart("frozen drain");
    measure("running drain", flood);
    subject->set_categories("-default");
    measure("muted", flood);
    subject->set_categories(NULL);
    subject->stop();
    measure("off", flood);
    subject->start();
    toggle_under_load();
    subject->shutdown();
    measure("after shutdown", once);
}

int main(int argc, char **argv)
{
    require(argc > 1, "too few arguments");
    meter_start(); /* before dlopen, which must then make room in a thread that is running */
    if (argc > 2) {
        void *plugin = dlopen(argv[2], RTLD_LAZY);

        require(plugin != NULL, "cannot load the plugin");
        subject = dlsym(plugin, "probe_subject");
    }
    require(subject && subject->init() == 0, "cannot init");
    dl_iterate_phdr(touch_module, NULL);
    meter_prepare(strcmp(argv[1], "registered") == 0 ? register_thread : touch_stack);
    if (!meter_confine())
        return NO_SECCOMP;
    go_through_situations();
    return 0;
}
