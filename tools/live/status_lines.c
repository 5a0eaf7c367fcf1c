#include "live/status_lines.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/progress.h"
#include "cli/status.h"
#include "table/human_text.h"

#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define SCROLL_ALL SAVE_CURSOR "\033[r" RESTORE_CURSOR
#define ERASE_BELOW "\033[J"
#define DOWN_OR_SCROLL "\033D"

static void describe(struct ct_sentence *line, struct ct_subscription *subscription,
                     uint64_t elapsed)
{
    double rate =
        (double)(subscription->events - subscription->events_shown) * 1e9 / (double)elapsed;

    subscription->events_shown = subscription->events;
    ct_sentence_add(line, "%-22s %10s events/s %12s events %7s dropped",
                    ct_connection_label(&subscription->connection).text,
                    ct_format_count((uint64_t)(rate + 0.5)).text,
                    ct_format_count(subscription->events).text,
                    ct_format_count(subscription->dropped).text);
}

static void put_line(FILE *out, const struct ct_sentence *line, unsigned row, unsigned columns)
{
    char safe[CT_PRINTABLE_GROWTH * sizeof line->text];
    size_t length = (size_t)(ct_put_printable(safe, line->text, line->length) - safe);

    fprintf(out, "\033[%u;1H\033[K%.*s", row, (int)ct_text_fit(safe, length, columns - 1), safe);
}

static void draw(FILE *out, struct ct_status_lines *lines, const struct ct_subscription_set *set,
                 struct winsize screen, uint64_t elapsed)
{
    unsigned rows = (unsigned)CT_MIN(set->sink_count, screen.ws_row * 2U / 3);
    unsigned row = screen.ws_row - rows;
    size_t others = 0;
    uint64_t others_dropped = 0;

    /* Each time anew, since the screen may have changed its size. */
    fputs(SCROLL_ALL ERASE_BELOW, out);
    if ((lines->rows = rows) == 0)
        return;
    for (unsigned i = 0; i < rows; i++)
        fputs(DOWN_OR_SCROLL, out);
    fprintf(out, "\033[%uA" SAVE_CURSOR "\033[1;%ur", rows, row);
    for (struct ct_subscription *subscription = set->first; subscription;
         subscription = subscription->next) {
        struct ct_sentence line = {0};

        if (!subscription->sink)
            continue;
        describe(&line, subscription, elapsed);
        if (rows == set->sink_count || row + 1 < screen.ws_row) {
            put_line(out, &line, ++row, screen.ws_col);
        } else {
            others++;
            others_dropped += subscription->dropped;
        }
    }
    if (others) {
        struct ct_sentence line = {0};

        ct_sentence_add(&line, "and %zu more, with %s dropped", others,
                        ct_format_count(others_dropped).text);
        put_line(out, &line, screen.ws_row, screen.ws_col);
    }
    fputs(RESTORE_CURSOR, out);
}

/* Ctrl-Z must not leave the shell with part of the screen. */
static void on_suspend(int number)
{
    static const char reset[] = SCROLL_ALL ERASE_BELOW;
    int saved = errno;

    (void)number;
    if (write(STDERR_FILENO, reset, sizeof reset - 1) < 0)
        errno = saved;
    raise(SIGSTOP);
    errno = saved;
}

static void handle_suspend(void (*from)(int), void (*to)(int))
{
    struct sigaction present;

    if (sigaction(SIGTSTP, NULL, &present) == 0 && present.sa_handler == from)
        sigaction(SIGTSTP, &(struct sigaction){.sa_handler = to, .sa_flags = SA_RESTART}, NULL);
}

/* In one write, so that nobody else's output lands among the lines. */
static void draw_at_once(struct ct_status_lines *lines, const struct ct_subscription_set *set,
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
    handle_suspend(SIG_DFL, on_suspend);
    draw(out, lines, set, screen, elapsed);
    if (fclose(out) == 0)
        fwrite(text, 1, size, stderr);
    free(text);
}

void ct_status_lines_show(struct ct_status_lines *lines, const struct ct_subscription_set *set)
{
    uint64_t now = ct_now();
    uint64_t elapsed = lines->shown_at ? now - lines->shown_at : 0;

    if (lines->shown_at && elapsed < CT_SECOND)
        return;
    lines->shown_at = now;
    if (elapsed && ct_stderr_is_interactive()) {
        if (set->sink_count || lines->rows)
            draw_at_once(lines, set, elapsed);
        return;
    }
    for (struct ct_subscription *subscription = set->first; elapsed && subscription;
         subscription = subscription->next) {
        struct ct_sentence line = {0};

        describe(&line, subscription, elapsed);
        if (subscription->sink && lines->verbose)
            ct_cli_note("%s", line.text);
    }
}

void ct_status_lines_hide(struct ct_status_lines *lines)
{
    if (lines->rows)
        fputs(SCROLL_ALL ERASE_BELOW, stderr);
    lines->rows = 0;
    handle_suspend(on_suspend, SIG_DFL);
}
