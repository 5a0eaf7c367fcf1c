/* What the files of the cost probe share. main.c explains the method. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define NO_SECCOMP 77 /* the probe's exit status where it cannot install its filter */

/* traced_code.c has all use of the library, so that it can be linked in or loaded by dlopen(). */
struct traced_code {
    int (*init)(void);
    void (*shutdown)(void);
    int (*thread_register)(const char *name, size_t ring_bytes);
    int (*flush)(void);
    int (*start)(void);
    int (*stop)(void);
    int (*set_categories)(const char *categories);
    void (*record_everything)(void); /* makes every record call, as a macro and as a function */
    bool (*has_dropped)(void);       /* since the last call, going by the library's messages */
};

extern const struct traced_code probe_traced_code;

/* traced_cxx.cpp: the part of `record_everything` that is in C++. */
#ifdef __cplusplus
extern "C"
#endif
    void
    probe_use_cxx(void);

/* measured_thread.c. */
struct record_costs {
    long system_calls, allocations, locks, page_faults;
};

void measured_thread_start(void);

/* From here on, the thread's system calls are counted and not made. False without seccomp. */
bool measured_thread_install_filter(void);

/* Starts a job on the thread; waits for the job and returns its costs; and both in one. */
void measured_thread_begin(void (*job)(void));
struct record_costs measured_thread_wait(void);
struct record_costs measured_thread_run(void (*job)(void));

/* freeze_drain.c. The first returns once the drain thread has stopped. */
void freeze_drain(void);
void thaw_drain(void);
