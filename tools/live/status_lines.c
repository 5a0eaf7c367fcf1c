#include "live/status_lines.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/progress.h"
#include "cli/status.h"
#include "table/human_text.h"

/* VT100 control sequences. */
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define RESET_SCROLL_REGION SAVE_CURSOR "\033[r" RESTORE_CURSOR
#define ERASE_BELOW "\033[J"
#define DOWN_OR_SCROLL "\033D"

static struct ct_sentence format_line(struct ct_subscription *subscription, uint64_t elapsed)
{
    double rate =
        (double)(subscription->events - subscription->events_shown) * 1e9 / (double)elapsed;

    subscription->events_shown = subscription->events;
    return ct_sentence_of(
        "%-22s %10s events/s %12s events %7s dropped", subscription->connection.label,
        ct_format_count((uint64_t)(rate + 0.5)).text, ct_format_count(subscription->events).text,
        ct_format_count(subscription->dropped).text);
}

static void put_line(FILE *out, struct ct_sentence line, unsigned row, unsigned columns)
{
    char printable[CT_PRINTABLE_GROWTH * sizeof line.text];
    size_t length = (size_t)(ct_put_printable(printable, line.text, line.length) - printable);

    fprintf(out, "\033[%u;1H\033[K%.*s", row, (int)ct_text_fit(printable, length, columns - 1),
            printable);
}

static void draw(FILE *out, struct ct_status_lines *lines, const struct ct_subscription_set *set,
                 struct winsize screen, uint64_t elapsed)
{
    unsigned rows = (unsigned)CT_MIN(set->sink_count, screen.ws_row * 2U / 3);
    unsigned row = screen.ws_row - rows;
    size_t hidden = 0;
    uint64_t hidden_dropped = 0;

    /* The scroll region is set up anew each time, since the screen may have been resized. */
    fputs(RESET_SCROLL_REGION ERASE_BELOW, out);
    if ((lines->rows = rows) == 0)
        return;

    /* Makes room below the cursor, moves it back up, and limits scrolling to the rows above. */
    for (unsigned i = 0; i < rows; i++)
        fputs(DOWN_OR_SCROLL, out);
    fprintf(out, "\033[%uA" SAVE_CURSOR "\033[1;%ur", rows, row);
    for (struct ct_subscription *each = set->first; each; each = each->next) {
        struct ct_sentence line = format_line(each, elapsed);

        if (each->sink && (rows == set->sink_count || row + 1 < screen.ws_row)) {
            put_line(out, line, ++row, screen.ws_col);
        } else if (each->sink) {
            hidden++;
            hidden_dropped += each->dropped;
        }
    }
    if (hidden)
        put_line(out,
                 ct_sentence_of("and %zu more, with %s dropped", hidden,
                                ct_format_count(hidden_dropped).text),
                 screen.ws_row, screen.ws_col);
    fputs(RESTORE_CURSOR, out);
}

/* On Ctrl-Z, gives the whole screen back to the shell before the command stops. */
static void on_suspend(int number)
{
    static const char reset[] = RESET_SCROLL_REGION ERASE_BELOW;
    int saved = errno;

    (void)number;
    if (write(STDERR_FILENO, reset, sizeof reset - 1) < 0)
        errno = saved;
    raise(SIGSTOP);
    errno = saved;
}

static void swap_suspend_handler(void (*from)(int), void (*to)(int))
{
    struct sigaction current;

    if (sigaction(SIGTSTP, NULL, &current) == 0 && current.sa_handler == from)
        sigaction(SIGTSTP, &(struct sigaction){.sa_handler = to, .sa_flags = SA_RESTART}, NULL);
}

/* One write keeps another process's output from landing between the lines. */
static void draw_in_one_write(struct ct_status_lines *lines, const struct ct_subscription_set *set,
                              uint64_t elapsed)
{
    struct winsize screen;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);

    if (!out)
        return;
    if (ioctl(STDERR_FILENO, TIOCGWINSZ, &screen) != 0 || !screen.ws_row || !screen.ws_col)
        screen = (struct winsize){.ws_row = 24, .ws_col = 80};
    swap_suspend_handler(SIG_DFL, on_suspend);
    draw(out, lines, set, screen, elapsed);
    if (fclose(out) == 0)
        fwrite(text, 1, size, stderr);
    free(text);
}

void ct_status_lines_show(struct ct_status_lines *lines, const struct ct_subscription_set *set)
{
    uint64_t now = ct_now();

    if (!lines->shown_at)
        lines->shown_at = now;

    uint64_t elapsed = now - lines->shown_at;

    if (elapsed < CT_SECOND)
        return;
    lines->shown_at = now;
    if (ct_stderr_is_interactive()) {
        if (set->sink_count || lines->rows)
            draw_in_one_write(lines, set, elapsed);
        return;
    }
    for (struct ct_subscription *each = set->first; each && lines->verbose; each = each->next)
        if (each->sink)
            ct_cli_note("%s", format_line(each, elapsed).text);
}

void ct_status_lines_hide(struct ct_status_lines *lines)
{
    if (lines->rows)
        fputs(RESET_SCROLL_REGION ERASE_BELOW, stderr);
    lines->rows = 0;
    swap_suspend_handler(on_suspend, SIG_DFL);
}
