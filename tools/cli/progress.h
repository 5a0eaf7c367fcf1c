/*
 * One line on stderr that says how far long work has come. It shows only on a terminal, in the
 * foreground, and after half a second. Inputs report to it by themselves. For the main thread.
 */
#ifndef CT_CLI_PROGRESS_H
#define CT_CLI_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

/* Work is counted in bytes of input. While none is expected, the line shows how much was done. */
void ct_progress_expect(uint64_t work);
void ct_progress_advance(uint64_t work);

/* Wipes the line, so that something else can be printed. It comes back if work goes on. */
void ct_progress_hide(void);

/* Whether stderr is a terminal that can redraw a line, with the command in its foreground. */
bool ct_stderr_is_interactive(void);

#endif
