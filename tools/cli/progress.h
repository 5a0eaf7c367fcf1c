/*
 * A progress line on stderr. It appears only after half a second, and only if stderr is
 * interactive. The readers in input/ update it. Call these on the main thread only.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Adds to the total bytes of input. With no total, the line shows MiB and not a percentage. */
void ct_progress_expect(uint64_t bytes);
void ct_progress_advance(uint64_t bytes);

/* Erases the line, so that something else can be printed. A later advance draws it again. */
void ct_progress_hide(void);

/* Whether stderr is a terminal that can redraw a line, with the command in its foreground. */
bool ct_stderr_is_interactive(void);
