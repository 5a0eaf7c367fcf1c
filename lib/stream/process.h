/* Fills in the struct ct_process of the running process. */
#pragma once

#include "stream/event.h"

/* Each call gives a new key. */
void ct_process_describe(struct ct_process *process);

/* From pairs of hex digits, in groups that may have a dash between them. */
void ct_boot_id_parse(uint8_t id[16], const char *text);

/* CLOCK_REALTIME minus CLOCK_MONOTONIC, in ns, as of now. */
int64_t ct_wall_offset(void);
