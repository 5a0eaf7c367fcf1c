#include "runtime/settings.h"

#include <cactus_trace/cactus_trace.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/alloc.h"
#include "base/hash_table.h"
#include "base/parse.h"
#include "base/time.h"
#include "ipc/protocol.h"
#include "record/category_list.h"
#include "record/gates.h"
#include "record/pool.h"
#include "runtime/privileges.h"
#include "runtime/settings_file.h"
#include "stream/evidence.h"

#define OPTION(name) offsetof(struct cactus_trace_options, name)
#define OPTION_AUTO OPTION(size) /* it has no field, since a program with options calls init */

static bool parse_size_between(struct ct_strview word, uint64_t least, uint64_t most,
                               uint64_t *bytes)
{
    uint64_t value;

    if (!ct_parse_size(word, &value) || value < least || value > most)
        return false;
    *bytes = value;
    return true;
}

static bool is_off(struct ct_strview word)
{
    bool on = true;

    return ct_strview_is(word, "none") || (ct_parse_switch(word, &on) && !on);
}

/* Besides the real-time signals. None reports a fault, and all can be caught. */
static const struct {
    const char *name;
    int number;
} toggle_signals[] = {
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

/* "USR2", "SIGUSR2", "12" or "RTMIN+1". 0 for anything else, or one unfit to be the toggle. */
static int parse_signal(struct ct_strview word)
{
    uint64_t number = 0;

    if (ct_parse_count(word, &number) && number >= (uint64_t)SIGRTMIN &&
        number <= (uint64_t)SIGRTMAX)
        return (int)number;
    if (word.length > 3 && ct_strview_is((struct ct_strview){word.text, 3}, "SIG"))
        word = (struct ct_strview){word.text + 3, word.length - 3};
    for (size_t i = 0; i < CT_COUNT(toggle_signals); i++)
        if (ct_strview_is(word, toggle_signals[i].name) ||
            number == (uint64_t)toggle_signals[i].number)
            return toggle_signals[i].number;

    int found = real_time_signal(word, '+', "RTMIN", SIGRTMIN);

    return found ? found : real_time_signal(word, '-', "RTMAX", SIGRTMAX);
}

static bool parse_level(struct ct_strview word, int32_t *print)
{
    for (unsigned level = 0; level < CT_LEVEL_COUNT; level++)
        if (ct_strview_is(word, ct_level_name(level)))
            *print = (int32_t)level;
    if (ct_strview_is(word, "warning"))
        *print = CT_WARN;
    return *print != CT_PRINT_NOTHING;
}

static bool parse_flight(struct ct_strview word, struct ct_settings *settings)
{
    settings->start = true;
    if (ct_parse_duration(word, &settings->flight.span))
        return settings->flight.span > 0;
    if (ct_strview_is((struct ct_strview){word.text + word.length - 1, 1}, "m"))
        settings->ambiguous_flight = ct_strview_trim(word.text, word.length - 1);
    return parse_size_between(word, 64 * CT_KIB, INT64_MAX, &settings->flight.size);
}

/* Samples are taken along with the context switches, which say when there can be none. */
static bool parse_watch(struct ct_strview word, unsigned *watch)
{
    bool is_valid = ct_watch_parse(word, watch);

    *watch |= *watch & CT_WATCH_STACKS ? CT_WATCH_SCHED : 0;
    return is_valid;
}

static bool parse_sched(struct ct_strview word, unsigned *watch)
{
    bool on = false;
    bool is_valid = ct_parse_switch(word, &on);

    *watch |= on ? CT_WATCH_SCHED : 0;
    return is_valid;
}

/* `option` is the offset of a field of the options, and `word` its value, which is not empty. */
static bool parse_setting(struct ct_settings *settings, size_t option, struct ct_strview word)
{
    switch (option) {
    case OPTION(output):
        settings->output = word;
        settings->start = true;
        return true;
    case OPTION(start):
        settings->start_was_named = true;
        return ct_parse_switch(word, &settings->start);
    case OPTION(signal):
        settings->signal_was_named = true;
        settings->signal = parse_signal(word);
        return settings->signal || is_off(word);
    case OPTION(ring):
        return parse_size_between(word, CT_KIB, CT_RING_MAX, &settings->ring);
    case OPTION(pool):
        return ct_parse_count(word, &settings->pool) && settings->pool <= CT_POOL_MAX;
    case OPTION(buffer):
        return parse_size_between(word, CT_BUFFER_MIN, CT_RING_MAX, &settings->buffer);
    case OPTION(clock):
        if (ct_strview_is(word, "counter"))
            settings->clock = CT_CLOCK_COUNTER;
        else if (ct_strview_is(word, "monotonic"))
            settings->clock = CT_CLOCK_MONOTONIC;
        return settings->clock != CT_CLOCK_AUTO || ct_strview_is(word, "auto");
    case OPTION(categories):
        settings->categories = word;
        return ct_categories_are_valid(word);
    case OPTION(print):
        return is_off(word) || parse_level(word, &settings->print);
    case OPTION(rotate):
        return is_off(word) || parse_size_between(word, 4 * CT_KIB, INT64_MAX, &settings->rotate);
    case OPTION(keep):
        return ct_parse_count(word, &settings->keep) && settings->keep > 0;
    case OPTION(flight):
        return is_off(word) || parse_flight(word, settings);
    case OPTION(flight_after):
        return ct_parse_duration(word, &settings->flight.after);
    case OPTION(flight_hold_off):
        return ct_parse_duration(word, &settings->flight.hold_off);
    case OPTION(flight_fatal):
        settings->flight_fatal_was_named = true;
        return ct_parse_switch(word, &settings->flight_fatal);
    case OPTION(sched):
        return parse_sched(word, &settings->watch);
    case OPTION(watch):
        return parse_watch(word, &settings->watch);
    case OPTION(control):
        if (is_off(word))
            settings->control = false;
        else if (!ct_parse_switch(word, &settings->control))
            settings->control_directory = word;
        return true;
    case OPTION(tracy_wait):
        return is_off(word) || ct_parse_duration(word, &settings->tracy_wait);
    case OPTION(tracy_announce):
        return ct_tracy_parse_announce(word, &settings->tracy, CT_IGNORE_ERROR) == 0;
    case OPTION(black_box):
        settings->black_box = is_off(word) ? CT_NO_BLACK_BOX : CT_NAMED_BLACK_BOX;
        if (!is_off(word) && !ct_parse_switch(word, &(bool){false}))
            settings->black_box_directory = word;
        return true;
    case OPTION(keep_across_runs):
        return ct_parse_switch(word, &settings->keep_across_runs);
    case OPTION(trust_environment):
        return ct_parse_switch(word, &settings->asks_for_trust);
    case OPTION_AUTO:
        /* On even if the word is bad, so that there is an init to report that. */
        settings->auto_init = settings->auto_init_was_named = true;
        return ct_parse_switch(word, &settings->auto_init);
    default:
        return false;
    }
}

#define SETTING(NAME, name) "CACTUS_TRACE_" #NAME, #name, OPTION(name)

/*
 * TRUST_ENVIRONMENT comes first, and is read while the environment is not yet used. AUTO is next,
 * so that it is known whatever else is wrong. START comes after the settings that change its
 * default, and SCHED adds to WATCH.
 */
static const struct setting {
    const char *variable;
    const char *field;
    size_t offset;
    const char *accepts; /* for the error message */
} table[] = {
    {SETTING(TRUST_ENVIRONMENT, trust_environment), "on or off"},
    {CT_AUTO_VARIABLE, "auto", OPTION_AUTO, "on or off"},
    {SETTING(SIGNAL, signal),
     "a signal's name or number, such as USR2, 12 or RTMIN+1, or none; but no signal that "
     "reports a fault or cannot be caught"},
    {SETTING(RING, ring), "a size from 1K to " CT_RING_MAX_GIB "G, such as 4M"},
    {SETTING(OUTPUT, output), ""},
    {SETTING(FLIGHT, flight), "a time such as 10s, a size of at least 64K such as 64MiB, or off"},
    {SETTING(START, start), "on or off"},
    {SETTING(POOL, pool), "a number of rings from 0 to 256"},
    {SETTING(BUFFER, buffer), "a size from 256K to " CT_RING_MAX_GIB "G, such as 16M"},
    {SETTING(CLOCK, clock), "auto, counter or monotonic"},
    {SETTING(CATEGORIES, categories), "names separated by commas, such as control,io or -noisy"},
    {SETTING(PRINT, print), "debug, info, warn, error or off"},
    {SETTING(ROTATE, rotate), "a size of at least 4K, such as 64M, or off"},
    {SETTING(KEEP, keep), "a number of files from 1 up"},
    {SETTING(FLIGHT_AFTER, flight_after), "a time with its unit, such as 500ms"},
    {SETTING(FLIGHT_HOLD_OFF, flight_hold_off), "a time with its unit, such as 30s"},
    {SETTING(FLIGHT_FATAL, flight_fatal), "on or off"},
    {SETTING(WATCH, watch), CT_WATCH_ACCEPTS},
    {SETTING(SCHED, sched), "on or off"},
    {SETTING(CONTROL, control), ""},
    {SETTING(TRACY_WAIT, tracy_wait), "a time with its unit, such as 5s, or off"},
    {SETTING(TRACY_ANNOUNCE, tracy_announce), "on, off, or a Tracy release from 0.11 to 0.14"},
    {SETTING(BLACK_BOX, black_box), ""},
    {SETTING(KEEP_ACROSS_RUNS, keep_across_runs), "on or off"},
};

/* A program built against a newer header passes more fields, which must all be unset. */
static int check_size(const struct cactus_trace_options *options, struct ct_error *error)
{
    if (options->size < sizeof options->size || options->size % sizeof(char *) ||
        options->size > 4096)
        return CT_FAIL(error, EINVAL,
                       "the options' size is %zu: start them from CACTUS_TRACE_OPTIONS_INIT",
                       options->size);
    for (size_t at = sizeof *options; at < options->size; at++)
        if (((const char *)options)[at])
            return CT_FAIL(error, E2BIG,
                           "the options set a field that this library, version %s, "
                           "is too old to know",
                           cactus_trace_version());
    return 0;
}

/* Where the settings come from, besides the environment. */
struct sources {
    const struct cactus_trace_options *options;
    const struct ct_file_setting *lines;
    size_t line_count;
};

static bool is_line_for(const struct ct_file_setting *line, const struct setting *setting)
{
    return ct_strview_is(line->name, setting->field);
}

static int check_names(const struct sources *sources, struct ct_error *error)
{
    for (size_t i = 0; i < sources->line_count; i++) {
        const struct ct_file_setting *line = &sources->lines[i];
        size_t known = 0;

        while (known < CT_COUNT(table) && !is_line_for(line, &table[known]))
            known++;
        if (known == CT_COUNT(table))
            return CT_FAIL(error, EINVAL,
                           CT_SETTINGS_FILE ", line %zu: there is no setting \"%.*s\"", line->line,
                           (int)CT_MIN(line->name.length, 100), line->name.text);
    }
    return 0;
}

/* The last line with a value for it, or NULL. An empty one takes back those before it. */
static const struct ct_file_setting *find_line(const struct sources *sources,
                                               const struct setting *setting)
{
    for (size_t i = sources->line_count; i-- > 0;)
        if (is_line_for(&sources->lines[i], setting))
            return sources->lines[i].value.length ? &sources->lines[i] : NULL;
    return NULL;
}

static struct ct_strview find_field(const struct cactus_trace_options *options,
                                    const struct setting *setting)
{
    const char *field = NULL;

    /* A program built against an older header passes fewer fields. */
    if (options && setting->offset != OPTION_AUTO &&
        setting->offset + sizeof field <= options->size)
        memcpy(&field, (const char *)options + setting->offset, sizeof field);
    return ct_strview(field);
}

static struct ct_strview find_variable(const struct ct_settings *settings, const char *name)
{
    return ct_strview(settings->uses_environment ? getenv(name) : NULL);
}

static int read_setting(struct ct_settings *settings, const struct setting *setting,
                        const struct sources *sources, struct ct_error *error)
{
    const struct ct_strview variable = find_variable(settings, setting->variable);
    const struct ct_file_setting *line = find_line(sources, setting);
    struct ct_strview word = variable.length ? variable
                             : line          ? line->value
                                             : find_field(sources->options, setting);

    if (!word.length)
        return 0;
    settings->hash = ct_hash_bytes(settings->hash + setting->offset, word.text, word.length);
    if (parse_setting(settings, setting->offset, word))
        return 0;
    ct_error_set(error, 0, "is \"%.*s\", but takes %s", (int)CT_MIN(word.length, 100), word.text,
                 setting->accepts);
    if (variable.length)
        return CT_FAIL(error, EINVAL, "%s %s", setting->variable, error->text);
    if (line)
        return CT_FAIL(error, EINVAL, CT_SETTINGS_FILE ", line %zu: %.*s %s", line->line,
                       CT_STRVIEW_FORMAT(line->name), error->text);
    return CT_FAIL(error, EINVAL, "the option %s (%s) %s", setting->field, setting->variable,
                   error->text);
}

static int read_all(struct ct_settings *settings, const struct cactus_trace_options *options,
                    struct ct_error *error)
{
    struct sources sources = {.options = options};
    struct ct_error file_error;
    const int file_code = ct_settings_file_read(&sources.lines, &sources.line_count, &file_error);
    int code = read_setting(settings, &table[0], &sources, error);

    settings->uses_environment = ct_environment_is_usable(settings->asks_for_trust);
    settings->capture_directory = find_variable(settings, CT_CAPTURE_VARIABLE);
    settings->black_box =
        settings->capture_directory.length ? CT_CAPTURES_BLACK_BOX : CT_NO_BLACK_BOX;
    for (size_t i = 1; i < CT_COUNT(table) && code == 0; i++)
        code = read_setting(settings, &table[i], &sources, error);
    if (code == 0 && file_code)
        return CT_FAIL(error, -file_code, "%s", file_error.text);
    return code ? code : check_names(&sources, error);
}

int ct_settings_read(struct ct_settings *settings, const struct cactus_trace_options *options,
                     struct ct_error *error)
{
    int code = options ? check_size(options, error) : 0;

    *settings = (struct ct_settings){
        .output = ct_strview(NULL),
        .signal = SIGUSR1,
        .ring = CT_UNSET,
        .pool = CT_UNSET,
        .buffer = CT_UNSET,
        .categories = ct_strview(NULL),
        .print = CT_PRINT_NOTHING,
        .flight = {.after = 500 * CT_MS, .hold_off = 10 * CT_SECOND},
        .ambiguous_flight = ct_strview(NULL),
        .black_box_directory = ct_strview(NULL),
        .control = true,
        .control_directory = ct_strview(NULL),
    };
    if (code == 0)
        code = read_all(settings, options, error);
    if (code == 0 && settings->keep_across_runs && !settings->keep &&
        !ct_settings_have_flight_recorder(settings))
        return CT_FAIL(
            error, EINVAL,
            "CACTUS_TRACE_KEEP_ACROSS_RUNS needs CACTUS_TRACE_KEEP, the number of files");
    return code;
}

bool ct_settings_copy(struct ct_settings *copy, const struct ct_settings *settings)
{
    struct ct_strview *views[] = {&copy->output,
                                  &copy->categories,
                                  &copy->ambiguous_flight,
                                  &copy->control_directory,
                                  &copy->black_box_directory,
                                  &copy->capture_directory};
    size_t size = 1; /* for a NUL after the last */

    *copy = *settings;
    for (size_t i = 0; i < CT_COUNT(views); i++)
        size += views[i]->length;

    char *out = copy->strings = ct_alloc(size);

    for (size_t i = 0; out && i < CT_COUNT(views); i++) {
        views[i]->text = memcpy(out, views[i]->text, views[i]->length);
        out += views[i]->length;
    }
    return out != NULL;
}
