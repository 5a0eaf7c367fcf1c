#include "runtime/settings.h"

#include <cactus_trace/cactus_trace.h>
#include <stdlib.h>
#include <string.h>

#include "base/time.h"
#include "record/gates.h"
#include "record/registry.h"
#include "runtime/memory_sizes.h"
#include "runtime/signal_names.h"

#define SWITCH "on or off"

static bool size_between(struct ct_strview word, uint64_t least, uint64_t most, uint64_t *bytes)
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

/* Each reads one setting that is not empty. */
#define READER(name) static bool read_##name(struct ct_settings *settings, struct ct_strview word)

READER(output)
{
    settings->output = word;
    settings->start = true;
    return true;
}

READER(start)
{
    return ct_parse_switch(word, &settings->start);
}

READER(signal)
{
    settings->signal_was_named = true;
    settings->signal = ct_toggle_signal_named(word);
    return settings->signal || is_off(word);
}

READER(ring)
{
    return size_between(word, CT_KIB, CT_RING_MAX, &settings->ring);
}

READER(pool)
{
    return ct_parse_count(word, &settings->pool) && settings->pool <= CT_POOL_MAX;
}

READER(buffer)
{
    return size_between(word, 256 * CT_KIB, CT_RING_MAX, &settings->buffer);
}

READER(clock)
{
    static const char *const names[] = {"auto", "counter", "monotonic"};

    for (size_t i = 0; i < CT_COUNT(names); i++) {
        if (ct_strview_is(word, names[i])) {
            settings->clock = (enum ct_clock_choice)i;
            return true;
        }
    }
    return false;
}

READER(categories)
{
    settings->categories = word;
    return ct_categories_are_valid(word);
}

READER(print)
{
    for (unsigned level = 0; level < CT_LEVEL_COUNT; level++)
        if (ct_strview_is(word, ct_level_name(level)))
            settings->print = (int32_t)level;
    if (ct_strview_is(word, "warning"))
        settings->print = CT_WARN;
    return settings->print != CT_PRINT_NOTHING || is_off(word);
}

READER(rotate)
{
    return is_off(word) || size_between(word, 4 * CT_KIB, INT64_MAX, &settings->rotate);
}

READER(keep)
{
    return ct_parse_count(word, &settings->keep) && settings->keep > 0;
}

READER(flight)
{
    if (is_off(word))
        return true;
    settings->start = true;
    if (ct_parse_duration(word, &settings->flight_ns))
        return settings->flight_ns > 0;
    return size_between(word, 64 * CT_KIB, INT64_MAX, &settings->flight_bytes);
}

READER(flight_after)
{
    return ct_parse_duration(word, &settings->flight_after);
}

READER(flight_hold_off)
{
    return ct_parse_duration(word, &settings->flight_hold_off);
}

READER(flight_fatal)
{
    return ct_parse_switch(word, &settings->flight_fatal);
}

READER(sched)
{
    return ct_parse_switch(word, &settings->sched);
}

READER(control)
{
    if (is_off(word))
        settings->control = false;
    else if (!ct_parse_switch(word, &settings->control))
        settings->control_directory = word;
    return true;
}

READER(tracy_wait)
{
    return is_off(word) || ct_parse_duration(word, &settings->tracy_wait);
}

READER(tracy_announce)
{
    struct ct_error ignored;

    return ct_tracy_parse_announce(word, &settings->tracy, &ignored) == 0;
}

#define SETTING(NAME, name, accepts)                                                               \
    {                                                                                              \
        "CACTUS_TRACE_" #NAME, #name, offsetof(struct cactus_trace_options, name), read_##name,    \
            accepts                                                                                \
    }

/* START comes after the settings that change its default. */
static const struct setting {
    const char *variable;
    const char *field;
    size_t offset;
    bool (*read)(struct ct_settings *, struct ct_strview);
    const char *accepts;
} table[] = {
    SETTING(SIGNAL, signal,
            "a signal's name or number, such as USR2, 12 or RTMIN+1, or none; but no signal that "
            "reports a fault or cannot be caught"),
    SETTING(RING, ring, "a size from 1K to 4G, such as 4M"),
    SETTING(OUTPUT, output, ""),
    SETTING(FLIGHT, flight, "a time such as 10s, a size of at least 64K such as 64M, or off"),
    SETTING(START, start, SWITCH),
    SETTING(POOL, pool, "a number of rings from 0 to 256"),
    SETTING(BUFFER, buffer, "a size from 256K to 4G, such as 16M"),
    SETTING(CLOCK, clock, "auto, counter or monotonic"),
    SETTING(CATEGORIES, categories, "names separated by commas, such as control,io or -noisy"),
    SETTING(PRINT, print, "debug, info, warn, error or off"),
    SETTING(ROTATE, rotate, "a size of at least 4K, such as 64M, or off"),
    SETTING(KEEP, keep, "a number of files from 1 up"),
    SETTING(FLIGHT_AFTER, flight_after, "a time with its unit, such as 500ms"),
    SETTING(FLIGHT_HOLD_OFF, flight_hold_off, "a time with its unit, such as 30s"),
    SETTING(FLIGHT_FATAL, flight_fatal, SWITCH),
    SETTING(SCHED, sched, SWITCH),
    SETTING(CONTROL, control, ""),
    SETTING(TRACY_WAIT, tracy_wait, "a time with its unit, such as 5s, or off"),
    SETTING(TRACY_ANNOUNCE, tracy_announce, "on, off, or a Tracy release from 0.11 to 0.14"),
};

/* A program built against an older header passes fewer fields. */
static struct ct_strview option(const struct cactus_trace_options *options, size_t offset)
{
    const char *text = NULL;

    if (options && offset + sizeof text <= options->size)
        memcpy(&text, (const char *)options + offset, sizeof text);
    return ct_strview(text);
}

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

static int read_one(struct ct_settings *settings, const struct setting *setting,
                    const struct cactus_trace_options *options, struct ct_error *error)
{
    struct ct_strview variable = ct_strview(secure_getenv(setting->variable));
    struct ct_strview word = variable.length ? variable : option(options, setting->offset);

    if (!word.length || setting->read(settings, word))
        return 0;
    word.length = CT_MIN(word.length, 100);
    if (variable.length)
        return CT_FAIL(error, EINVAL, "%s is \"%.*s\", but takes %s", setting->variable,
                       CT_STRVIEW_FORMAT(word), setting->accepts);
    return CT_FAIL(error, EINVAL, "the option %s (%s) is \"%.*s\", but takes %s", setting->field,
                   setting->variable, CT_STRVIEW_FORMAT(word), setting->accepts);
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
        .flight_after = CT_UNSET,
        .flight_hold_off = CT_UNSET,
        .control = true,
        .control_directory = ct_strview(NULL),
    };
    for (size_t i = 0; i < CT_COUNT(table) && code == 0; i++)
        code = read_one(settings, &table[i], options, error);
    ct_memory_sizes_choose(settings);
    return code;
}
