/* The options and the environment variables, and set-up calls that come before init. */
#include "runtime/settings.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace.h"

static void assert_refused(const char *variable, const char *value, int code, const char *words)
{
    setenv(variable, value, 1);
    cr_assert_eq(cactus_trace_init(NULL), code, "%s=%s: %s", variable, value, cactus_trace_error());
    ct_assert_contains(cactus_trace_error(), variable);
    ct_assert_contains(cactus_trace_error(), words);
    unsetenv(variable);
    CACTUS_TRACE_SCOPE("untraced");
    cr_assert_not(cactus_trace_is_on());
}

Test(settings, a_bad_value_fails_init_and_says_what_is_accepted)
{
    static const char *const cases[][3] = {
        {"START", "maybe", "on or off"},
        {"SIGNAL", "KILL", "USR2"},
        {"SIGNAL", "11", "fault"},
        {"SIGNAL", "RTMIN+99", "RTMIN+1"},
        {"RING", "big", "such as 4M"},
        {"RING", "0", "from 1K"},
        {"RING", "1T", sizeof(void *) == 4 ? "to 1G" : "to 4G"},
        {"POOL", "-1", "0 to 256"},
        {"BUFFER", "1", "256K"},
        {"CLOCK", "tsc", "monotonic"},
        {"CATEGORIES", "a;b", "commas"},
        {"PRINT", "loud", "debug, info, warn, error"},
        {"ROTATE", "10s", "a size"},
        {"KEEP", "0", "from 1"},
        {"FLIGHT", "10", "such as 10s"},
        {"SCHED", "2", "on or off"},
        {"TRACY_WAIT", "5", "with its unit"},
        {"OUTPUT", "trace.txt", "ends in .json"},
        {"OUTPUT", "chorme:trace.json", "chrome:FILE"},
        {"OUTPUT", "trace.sqlite", "\"trace.sqlite\" is no output"},
        {"OUTPUT", "sqlite:trace.json", "\"sqlite:trace.json\" is no output"},
        {"OUTPUT", "chrome:", "needs a file name"},
        {"OUTPUT", " , ", "empty"},
        {"OUTPUT", "a.json b.ctrace", "put a comma between them"},
        {"OUTPUT", "chrome:a.json;b.ctrace", "put a comma between them"},
        {"OUTPUT", "tracy out/b.ctrace", "put a comma between them"},
        {"OUTPUT", "tracy:99999", "99999"},
    };

    cr_assert_eq(chdir(ct_test_dir()), 0);
    ct_trace_keep_messages();
    for (size_t i = 0; i < CT_COUNT(cases); i++)
        assert_refused(ct_test_format("CACTUS_TRACE_%s", cases[i][0]), cases[i][1], -EINVAL,
                       cases[i][2]);
    cr_assert_eq(ct_test_count(ct_trace_messages(), "; not tracing\n"), CT_COUNT(cases));
}

Test(settings, a_path_may_have_spaces_and_any_extension_of_its_format)
{
    cr_assert(chdir(ct_test_dir()) == 0 && mkdir("old.json files", 0700) == 0);
    ct_trace_begin(.output = "trace.json, t.perfetto-trace, my run.ctrace, old.json files/a.json");
    ct_trace_end();
    cr_assert(ct_test_exists("t.perfetto-trace") && ct_test_exists("my run.ctrace") &&
              ct_test_exists("old.json files/a.json"));
}

Test(settings, an_unwritable_path_is_named_and_leaves_nothing_behind)
{
    cr_assert(chdir(ct_test_dir()) == 0 && mkdir("folder.json", 0700) == 0);
    ct_trace_keep_messages();
    assert_refused("CACTUS_TRACE_OUTPUT", "good.json, missing/trace.json", -ENOENT,
                   "missing/trace.json: No such file");
    assert_refused("CACTUS_TRACE_OUTPUT", "folder.json", -EISDIR, "folder.json: it is a directory");
    cr_assert_not(ct_test_exists("good.json"));
    ct_trace_begin();
    ct_assert_text(cactus_trace_error(), "");
    cr_assert_eq(cactus_trace_init(NULL), -EALREADY);
    ct_trace_end();
}

Test(settings, the_environment_wins_unless_it_is_empty)
{
    struct cactus_trace_options options = CACTUS_TRACE_OPTIONS_INIT;
    struct ct_settings settings;
    struct ct_error error;

    options.ring = "1M";
    options.signal = "sigusr2";
    options.output = "trace.json";
    setenv("CACTUS_TRACE_RING", " 64 kib\r", 1);
    setenv("CACTUS_TRACE_SIGNAL", " ", 1);
    cr_assert_eq(ct_settings_read(&settings, &options, &error), 0);
    cr_assert(settings.ring == 65536 && settings.signal == SIGUSR2 && settings.start);
    setenv("CACTUS_TRACE_START", "OFF", 1);
    setenv("CACTUS_TRACE_SIGNAL", "rtmax-1", 1);
    cr_assert_eq(ct_settings_read(&settings, &options, &error), 0);
    cr_assert(settings.signal == SIGRTMAX - 1 && !settings.start);
}

Test(settings, the_options_may_be_older_or_newer_than_the_library)
{
    struct {
        struct cactus_trace_options known;
        const char *later;
    } options = {{.size = offsetof(struct cactus_trace_options, ring), .ring = "junk"}, NULL};
    struct ct_settings settings;
    struct ct_error error;

    cr_assert_eq(ct_settings_read(&settings, &options.known, &error), 0);
    options.known = (struct cactus_trace_options){.size = sizeof options};
    cr_assert_eq(ct_settings_read(&settings, &options.known, &error), 0);
    options.later = "on";
    cr_assert_eq(ct_settings_read(&settings, &options.known, &error), -E2BIG);
    options.known.size = 0;
    cr_assert_eq(ct_settings_read(&settings, &options.known, &error), -EINVAL);
    ct_assert_contains(error.text, "CACTUS_TRACE_OPTIONS_INIT");
}

Test(settings, several_outputs_get_the_same_events_and_overwrite_nothing)
{
    cr_assert_eq(chdir(ct_test_dir()), 0);
    ct_test_write("trace.json", "mine", 4);
    ct_trace_begin(.output = " trace.json , CHROME: run-%p.out ,");
    cr_assert_eq(chdir("/"), 0);
    CACTUS_TRACE_INSTANT("both");
    cactus_trace_shutdown();
    ct_assert_text(ct_test_read("trace.json", NULL), "mine");
    ct_assert_text(ct_trace_outline(ct_test_json_file("trace.1.json"), "main"), "both");
    ct_assert_text(ct_test_read(ct_test_format("run-%d.out", getpid()), NULL),
                   ct_test_read("trace.1.json", NULL));
}

Test(settings, other_calls_before_init_hold_too)
{
    struct cactus_trace_options options = CACTUS_TRACE_OPTIONS_INIT;
    const struct cactus_trace_label *label = cactus_trace_label_get("label", NULL, NULL, NULL, 0);

    options.output = ct_test_path("trace.json");
    ct_trace_keep_messages();
    cr_assert_eq(cactus_trace_thread_register("early", 0), 0);
    cr_assert_eq(cactus_trace_init(&options), 0);
    cactus_trace_instant(label);
    ct_assert_text(ct_trace_outline(ct_trace_end(), "early"), "label");
    ct_assert_contains(ct_trace_messages(), "wrote");
}

/* The messages of an init and a shutdown with that option, which write no file. */
static const char *messages_with_flight(const char *flight)
{
    size_t before = strlen(ct_trace_messages());

    ct_trace_keep_messages();
    cr_assert_eq(cactus_trace_thread_register("main", 0), 0); /* reads the environment too */
    ct_trace_begin(.flight = flight);
    cactus_trace_shutdown();
    return ct_trace_messages() + before;
}

Test(settings, a_flight_of_10m_is_called_ambiguous_and_is_a_size)
{
    const char *message = "CACTUS_TRACE_FLIGHT: the unit m is ambiguous, and is taken as a size; "
                          "write 10MiB for that, or 10min for a time\n";
    struct ct_settings settings;
    struct ct_error error;

    for (const char *const *value = CT_LIST("10m", "10M", " 10 m "); *value; value++) {
        ct_assert_text(messages_with_flight(*value), message);
        setenv("CACTUS_TRACE_FLIGHT", *value, 1);
        ct_assert_text(messages_with_flight("1s"), message);
        cr_assert_eq(ct_settings_read(&settings, NULL, &error), 0);
        cr_assert(settings.flight.size == 10 * CT_MIB && settings.flight.span == 0);
        unsetenv("CACTUS_TRACE_FLIGHT");
    }
    ct_assert_contains(messages_with_flight("1.5m"), "1.5MiB for that, or 1.5min");
    for (const char *const *value = CT_LIST("10MiB", "10mb", "10ms", "1min", "512k"); *value;
         value++)
        ct_assert_text(messages_with_flight(*value), "");
}

#define STRINGS_SIZE 65536 /* a multiple of any page size */

static char *strings;

static char *add_string(const char *text)
{
    static size_t used;
    char *copy = memcpy(strings + used, text, strlen(text) + 1);

    used += strlen(text) + 1;
    return copy;
}

static void revoke_strings(const char *message, void *unused)
{
    (void)unused;
    if (strstr(message, "ambiguous")) {
        unsetenv("CACTUS_TRACE_CONTROL");
        mprotect(strings, STRINGS_SIZE, PROT_NONE);
    }
}

/* They become unreadable as early as the caller can get to run: in a message from inside init. */
Test(settings, every_string_is_copied)
{
    struct cactus_trace_options options = CACTUS_TRACE_OPTIONS_INIT;
    size_t sockets;

    strings = mmap(NULL, STRINGS_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_neq(strings, MAP_FAILED);

    const struct cactus_trace_label *label = cactus_trace_label_get(
        add_string("label"), add_string("kept"), add_string("file.c"), add_string("function"), 1);

    cr_assert_eq(cactus_trace_thread_register(add_string("thread"), 0), 0);
    putenv(add_string(ct_test_format("CACTUS_TRACE_CONTROL=%s", ct_test_path("control"))));
    options.output = add_string(ct_test_path("trace.json"));
    options.categories = add_string("kept");
    options.flight = add_string("1m");
    options.flight_after = add_string("0");
    cactus_trace_set_message_handler(revoke_strings, NULL);
    cr_assert_eq(cactus_trace_init(&options), 0);
    cr_assert_null(getenv("CACTUS_TRACE_CONTROL"), "the handler did not run");
    ct_test_glob("control/*.sock", &sockets);
    cr_assert_eq(sockets, 1);
    cactus_trace_instant(label);
    CACTUS_TRACE_INSTANT("muted");
    cactus_trace_snapshot("now");
    ct_assert_text(ct_trace_outline(ct_trace_end(), "thread"), "label cactus_trace.snapshot");
}
