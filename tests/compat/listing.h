/* Events as lines of text, in the form of the listings beside the released traces. */
#pragma once

#include <stdio.h>

#include "stream/event.h"

/* Every field of every event. */
void ct_list_exactly(FILE *out, const struct ct_event *events, size_t count);

/*
 * What is the same in every run of a program: no times, track numbers, thread ids or progress.
 * Each line starts with the name of its track.
 */
void ct_list_repeatable(FILE *out, const struct ct_event *events, size_t count);
