/* Which cores the library's threads may run on. */
#pragma once

#include <sched.h>

/* Adds the cores of a kernel list such as "0-3,8". */
void ct_affinity_parse(const char *list, cpu_set_t *cores);

/*
 * Chooses the caller's cores, less the isolated ones. A caller that is pinned to one core, or only
 * to isolated ones, is taken for a real-time thread, and the choice is then every other core that
 * is not isolated. If there is none, it is the caller's own.
 */
void ct_affinity_choose(const cpu_set_t *caller, const cpu_set_t *online, const cpu_set_t *isolated,
                        cpu_set_t *chosen);

/* That choice for the calling thread on this machine. */
void ct_affinity_for_library_threads(cpu_set_t *chosen);
