/* Counts what record calls cost a thread besides instructions. */
#ifndef CT_TESTS_PROOF_COST_PROBE_COST_PROBE_H
#define CT_TESTS_PROOF_COST_PROBE_COST_PROBE_H

#include <stdbool.h>
#include <stddef.h>

/* subject.c: all that uses the library, so that it can be a plugin too. */
struct subject {
    int (*init)(void);
    void (*shutdown)(void);
    int (*thread_register)(const char *name, size_t ring_bytes);
    int (*flush)(void);
    int (*start)(void);
    int (*stop)(void);
    int (*set_categories)(const char *categories);
    void (*record_everything)(void);
    bool (*has_dropped)(void); /* since the last call, as the library's messages say */
};

extern const struct subject probe_subject;

/* meter.c: the watched thread. */
struct costs {
    long system_calls, allocations, locks, page_faults;
};

void meter_start(void);

/* Each runs the job on that thread. After the second, any system call there is trapped. */
void meter_prepare(void (*job)(void));
bool meter_confine(void);
void meter_begin(void (*job)(void));
struct costs meter_end(void);

/* freeze.c: holds the drain in its sleep. */
void freeze_drain(void);
void thaw_drain(void);

#endif
