#include "flight_recorder/program.h"

#include <sys/resource.h>

#define WORDS_MAX 32

static void split(const char *text, const char *prefix, const char **words)
{
    char *rest = ct_test_format("%s", text);

    for (const char *word; (word = strsep(&rest, " "));)
        *words++ = ct_test_format("%s%s", prefix, word);
}

static void forbid_core_dumps(void)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

struct ct_child *ct_flight_program(const char *settings, const char *steps)
{
    const char *argv[WORDS_MAX] = {ct_test_built("tests/programs/flight")};
    const char *env[WORDS_MAX] = {"CACTUS_TRACE_OUTPUT=t.ctrace"};

    split(steps, "", argv + 1);
    split(settings, "CACTUS_TRACE_", env + !strstr(settings, "OUTPUT="));
    return ct_spawn(.argv = argv, .env = env, .before_exec = forbid_core_dumps);
}

const struct ct_recorded_window *ct_whole_file(const char *name)
{
    const struct ct_recording *read = ct_recording_of_file(name);

    ct_assert_text(read->damage, "");
    cr_assert_eq(read->count, 1);
    return read->windows;
}

const char *ct_snapshot_reason(const struct ct_recorded_window *recorded)
{
    for (size_t i = recorded->count; i-- > 0;)
        if (recorded->events[i].kind == CT_SNAPSHOT)
            return recorded->events[i].value.text;
    return "";
}

const char *ct_trace_files(void)
{
    return ct_shell("LC_ALL=C ls | grep '^t\\.' | xargs printf '%%s '");
}
