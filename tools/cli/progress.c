#include "cli/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/compiler.h"
#include "base/time.h"
#include "cli/program_name.h"

#define INITIAL_DELAY (500 * CT_MS)
#define REFRESH (100 * CT_MS)
#define ERASE_LINE "\r\033[K"

static uint64_t expected, done;
static uint64_t next_draw;
static bool visible;

bool ct_stderr_is_interactive(void)
{
    const char *terminal = getenv("TERM");

    if (!isatty(STDERR_FILENO) || (terminal && strcmp(terminal, "dumb") == 0))
        return false;

    pid_t foreground = tcgetpgrp(STDERR_FILENO);

    /* tcgetpgrp() fails on any terminal but the controlling one, where job control applies. */
    return foreground <= 0 || foreground == getpgrp();
}

void ct_progress_expect(uint64_t bytes)
{
    expected += bytes;
}

void ct_progress_advance(uint64_t bytes)
{
    uint64_t now = ct_now();

    done += bytes;
    if (next_draw == 0)
        next_draw = now + INITIAL_DELAY;
    if (now < next_draw)
        return;
    next_draw = now + REFRESH;
    if (!ct_stderr_is_interactive())
        return;
    if (expected && done <= expected)
        fprintf(stderr, ERASE_LINE CT_PROGRAM ": %d%%",
                (int)(100.0 * (double)done / (double)expected));
    else
        fprintf(stderr, ERASE_LINE CT_PROGRAM ": %.1f MiB", (double)done / CT_MIB);
    visible = true;
}

void ct_progress_hide(void)
{
    if (visible)
        fputs(ERASE_LINE, stderr);
    visible = false;
}
