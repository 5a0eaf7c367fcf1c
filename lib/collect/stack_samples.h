/* Has the kernel sample one thread's stack: on a timer, or at each page fault. */
#pragma once

#include "collect/perf_buffer.h"
#include "record/stack.h"

/* Each gives 0 or a negative errno. */
int ct_timer_samples_open(struct ct_perf_buffer *buffer, int32_t tid);
int ct_fault_samples_open(struct ct_perf_buffer *buffer, int32_t tid);

/* The time of the next sample; CT_NEVER if there is none, and 0 if some are missing here. */
uint64_t ct_stack_samples_peek(struct ct_perf_buffer *buffer);

/* Takes what that found. Returns the words in use of `stack`, which may be NULL; or 0 for none. */
size_t ct_stack_samples_take(struct ct_perf_buffer *buffer, struct ct_stack *stack);
