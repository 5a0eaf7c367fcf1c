/* Records from a source file of the category "noisy". */
#pragma once

#include <stdbool.h>

/* Calls `inside` in a scope with two phases, and records one of each other kind. */
void ct_noisy_around(void (*inside)(void));

void ct_noisy_begin(void);
void ct_noisy_end(void);
void ct_noisy_range(bool begin);
bool ct_noisy_is_on(void);
