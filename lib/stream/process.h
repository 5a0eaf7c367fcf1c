/* Fills in the struct ct_process of the running process. */
#pragma once

#include "stream/event.h"

/* Each call gives a new key. */
void ct_process_describe(struct ct_process *process);

/* Only `boot_id`, which identifies the monotonic clock, and `wall_offset`. */
void ct_process_describe_clock(struct ct_process *process);

/* From pairs of hex digits, in groups that may have a dash between them. */
void ct_boot_id_parse(uint8_t id[16], const char *text);

/* A clock that is shifted from the boot's is another clock, so this gives it another id. */
void ct_boot_id_shift(uint8_t id[16], int64_t shift);

/* CLOCK_REALTIME minus CLOCK_MONOTONIC, in ns, as of now. */
int64_t ct_wall_offset(void);

/* How far the CLOCK_MONOTONIC of a process is ahead of the kernel's own, in ns. Usually 0. */
int64_t ct_time_namespace_offset(int32_t pid);
