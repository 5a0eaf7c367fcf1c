/* The record path's slow cases, which the inline code reaches through a table. */
#ifndef CT_RECORD_SLOW_PATH_H
#define CT_RECORD_SLOW_PATH_H

#include <cactus_trace/abi.h>
#include <stdbool.h>

#define CT_RECORD_TEXT_MAX 512 /* CACTUS_TRACE_TEXT_MAX */

extern const struct cactus_trace_calls_ ct_slow_path_calls;

void ct_record(uintptr_t gate, uintptr_t site_and_kind, uint64_t value);
void ct_record_fiber(const struct cactus_trace_site_ *site, uint64_t id);
void ct_record_log_numbers(const struct cactus_trace_site_ *site, const uint64_t *words);
void ct_record_log(const struct cactus_trace_site_ *site, int level, const char *format, ...);
void ct_record_plain_log(const struct cactus_trace_site_ *site, int level, const char *text);

/* A text's word of length, reading no more than `precision` bytes of it. */
uint64_t ct_measure_text(const char *text, size_t precision);

/* Writes that word and the text, and returns the end. */
uint64_t *ct_store_text(uint64_t *out, const void *text, uint64_t measure);

/* Gives this process flow ids of its own: at load, and in the child of a fork. */
void ct_flow_ids_seed(void);

/* Makes the slow cases' code and data resident, so that a first event faults on none of it. */
void ct_record_prefault(void);

#endif
