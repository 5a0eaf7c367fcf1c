/* The library's part of the record path. The header's code reaches it through its unit's `calls`.
 */
#pragma once

#include <cactus_trace/abi.h>

/* All real-time safe. struct cactus_trace_calls_ explains the arguments. */
void ct_record(uintptr_t gate, uintptr_t site_and_code, uint64_t value);
uint32_t ct_record_span(uintptr_t gate, uintptr_t site_and_code, uint64_t value,
                        uint64_t caller_word);
uint32_t ct_record_text(uintptr_t gate, uintptr_t site_and_code, uint64_t value, const char *text,
                        size_t size, uint64_t caller_word);
void ct_record_fiber(const struct cactus_trace_site_ *site, uint64_t id);
void ct_record_named_fiber(const struct cactus_trace_site_ *site, uint64_t id, const char *name);
void ct_record_log_words(const struct cactus_trace_site_ *site, const uint64_t *words);
void ct_record_log(const struct cactus_trace_site_ *site, int level, const char *format, ...);

/* Real-time safe. The message is `text` as it is, not a format. */
void ct_record_plain_log(const struct cactus_trace_site_ *site, int level, const char *text);

/* Gives this process flow ids of its own. Call it at load, and in the child of a fork. */
void ct_flow_ids_seed(void);

/* Makes the slow path's code and data resident, so that a first event takes no page fault. */
void ct_record_prefault(void);

/* The same for a module's copy of the header's routines, given the address of one. */
void ct_routines_prefault(uintptr_t code);

/* The same for all of a small module's code and data. */
void ct_module_prefault(uintptr_t start, uintptr_t end);
