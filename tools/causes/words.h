/* Puts misses and hazards into words. */
#pragma once

#include "causes/miss.h"
#include "table/human_text.h"

#define CT_DETAILS_MAX 5

/* "waited for a mutex that logger held" */
struct ct_sentence ct_describe_part(const struct ct_miss *miss, const struct ct_part *part);

/* "publish_state (state.c:88) < tick (main.c:41)"; empty if `stack` is NULL. */
struct ct_sentence ct_describe_stack(const struct ct_call_stack *stack, size_t first_frame);

/* The lines that follow a miss's cause: its stack, what a holder did, a second cause, advice. */
size_t ct_describe_details(const struct ct_miss *miss, struct ct_sentence lines[CT_DETAILS_MAX]);

/* The cause and its details, as one sentence. */
struct ct_sentence ct_describe_miss(const struct ct_miss *miss);

/* "allocates in Path::append (path.cpp:19), with new" */
struct ct_sentence ct_describe_hazard(const struct ct_hazard *hazard);
