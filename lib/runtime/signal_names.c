#include "runtime/signal_names.h"

#include <signal.h>

#include "base/compiler.h"

/* Besides the real-time signals. None reports a fault, and all can be caught. */
static const struct {
    const char *name;
    int number;
} allowed[] = {
    {"USR1", SIGUSR1}, {"USR2", SIGUSR2},     {"HUP", SIGHUP},   {"INT", SIGINT},
    {"QUIT", SIGQUIT}, {"ALRM", SIGALRM},     {"TERM", SIGTERM}, {"CONT", SIGCONT},
    {"TSTP", SIGTSTP}, {"VTALRM", SIGVTALRM}, {"URG", SIGURG},   {"PROF", SIGPROF},
    {"IO", SIGIO},     {"WINCH", SIGWINCH},   {"PWR", SIGPWR},   {"STKFLT", SIGSTKFLT},
};

/* Parses `name` alone, or followed by `sign` and an offset from `base`. 0 if it is neither. */
static int real_time_signal(struct ct_strview word, char sign, const char *name, int base)
{
    bool incomplete = !word.length || word.text[word.length - 1] == sign;
    uint64_t offset = 0;

    if (incomplete || !ct_strview_is(ct_strview_split(&word, sign), name) ||
        (word.length && !ct_parse_count(word, &offset)) || offset > (uint64_t)(SIGRTMAX - SIGRTMIN))
        return 0;
    return sign == '+' ? base + (int)offset : base - (int)offset;
}

int ct_toggle_signal_named(struct ct_strview word)
{
    uint64_t number = 0;

    if (ct_parse_count(word, &number) && number >= (uint64_t)SIGRTMIN &&
        number <= (uint64_t)SIGRTMAX)
        return (int)number;
    if (word.length > 3 && ct_strview_is((struct ct_strview){word.text, 3}, "SIG"))
        word = (struct ct_strview){word.text + 3, word.length - 3};
    for (size_t i = 0; i < CT_COUNT(allowed); i++)
        if (ct_strview_is(word, allowed[i].name) || number == (uint64_t)allowed[i].number)
            return allowed[i].number;

    int found = real_time_signal(word, '+', "RTMIN", SIGRTMIN);

    return found ? found : real_time_signal(word, '-', "RTMAX", SIGRTMAX);
}
