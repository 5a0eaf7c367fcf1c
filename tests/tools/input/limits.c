/* The JSON reader's limits, and inputs that are large in one way or another. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "input/json/sorter.h"
#include "stream/site.h"
#include "support/command/traces.h"

/* The arguments may use `i`, the number of the element. */
#define WRITE_ARRAY(count, format, ...)                                                            \
    do {                                                                                           \
        FILE *out = fopen(ct_test_path("in.json"), "w");                                           \
        for (int i = 0; i < (count); i++)                                                          \
            fprintf(out, "%c" format, i ? ',' : '[', __VA_ARGS__);                                 \
        fputs("]", out);                                                                           \
        fclose(out);                                                                               \
    } while (0)

static void assert_refused(const char *cause)
{
    ct_assert_command(1, cause, "convert", "in.json", "-o", "out.ctrace");
}

Test(input_limits, deep_and_long_things_are_refused)
{
    ct_shell("(printf '[{\"args\":'; head -c 100000 /dev/zero | tr '\\0' '[') >in.json");
    assert_refused("line 1, column 136: nested deeper than the limit of 128");
    ct_shell("(printf '[\"'; head -c 90000000 /dev/zero | tr '\\0' a) | gzip -1 >in.json");
    assert_refused("longer than the limit of 64 MiB");
    WRITE_ARRAY(CT_DEPTH_MAX + 1, "{\"ph\":\"B\",\"ts\":%d}", i);
    assert_refused("spans nest deeper than the limit of 4096");
    WRITE_ARRAY(CT_TRACK_MAX, "{\"ph\":\"b\",\"ts\":0,\"id\":%d}", i);
    assert_refused("at once than the limit of 65536");
}

static void limit_heap(void)
{
    setrlimit(RLIMIT_DATA, &(struct rlimit){16 * CT_MIB, 16 * CT_MIB});
}

Test(input_limits, lack_of_memory_is_an_error_and_leaves_no_file)
{
    const char *command = ct_test_built("bin/cactus-trace");

    if (CT_ANY_SANITIZER)
        cr_skip_test("a sanitizer does not fit into the limit on memory");
    WRITE_ARRAY(500000, "{\"ph\":\"X\",\"ts\":%d,\"dur\":1,\"name\":\"job\"}", i);
    for (const char *const *subcommand = CT_LIST("convert", "merge"); *subcommand; subcommand++) {
        const struct ct_child *child =
            ct_run(.argv = CT_LIST(command, *subcommand, "in.json", "-o", "out.ctrace"),
                   .before_exec = limit_heap);

        ct_assert_status(child, 1);
        ct_assert_text(child->err, "cactus-trace: out of memory\n");
        ct_assert_text(ct_shell("ls -A | grep -e ctrace -e in.json"), "in.json\n");
    }

    /* Status 1 would say that the rule is broken. */
    ct_assert_status(ct_run(.argv = CT_LIST(command, "check", "in.json", "job max < 1s"),
                            .before_exec = limit_heap),
                     2);
}

Test(input_limits, threads_that_come_and_go_have_no_limit)
{
    WRITE_ARRAY(70000, "{\"ph\":\"X\",\"ts\":%d,\"dur\":3,\"tid\":%d}", i, i);
    cr_assert_eq(ct_window_count(ct_window_of_file("in.json", NULL), CT_END, NULL), 70000);
}

Test(input_limits, many_names_become_text)
{
    WRITE_ARRAY(60000, "{\"ph\":\"X\",\"ts\":%d,\"dur\":1,\"name\":\"job %d\"}", i, i);

    const char *listing = ct_list_file_events("in.json");

    ct_assert_contains(listing, "7000 0/0 begin job 7\n");
    ct_assert_contains(listing, "59999000 0/0 begin 'job 59999'\n");
    cr_assert_lt(ct_site_named("one more"), 55000);
}

Test(input_limits, trailing_commas_and_bare_words_may_fall_on_any_chunk_boundary)
{
    WRITE_ARRAY(200000, "{\"ph\":\"C\",\"ts\":%d,\"args\":{\"value\":-Infinity,%*s}}", i, i % 7,
                "");
    cr_assert_eq(ct_window_count(ct_window_of_file("in.json", NULL), CT_COUNTER, NULL), 200000);
}

Test(input_limits, sorting_on_disk_gives_the_same)
{
    WRITE_ARRAY(20000, "{\"ph\":\"%c\",\"ts\":%d,\"dur\":%d,\"tid\":%d,\"args\":{\"n\":\"%*d\"}}",
                "XBEi"[i % 4], i * 7919 % 5000, i % 11, i % 3, i % 997 ? 1 : 4000, i);

    const char *in_memory = ct_list_file_events("in.json");

    ct_json_sorter_memory = 100000;
    ct_assert_same_lines(ct_list_file_events("in.json"), in_memory);

    struct ct_input *input;
    struct ct_error error;

    setenv("TMPDIR", ct_test_path("missing"), 1);
    cr_assert_eq(ct_input_open(&input, ct_test_path("in.json"), false, NULL, &error), -ENOENT);
    ct_assert_contains(error.text, "TMPDIR");
}

/* Whatever is made of a mangled file keeps the rules, which the recording sink checks. */
Test(input_limits, mangled_files_are_refused_or_give_a_valid_stream)
{
    static const char alphabet[] = "0123456789XBEbeCisft\"{}[],:-";
    struct ct_prng random = {1};
    size_t size;
    size_t accepted = 0;

    ct_window_save(ct_generate_stream(1, 150), "in.ctrace", 100, NULL);
    ct_assert_status(ct_run_command("convert", "in.ctrace", "-o", "in.json"), 0);
    cr_assert(freopen(ct_test_path("stderr"), "w", stderr));

    const char *original = ct_test_read("in.json", &size);

    for (int round = 0; round < 300; round++) {
        char *text = ct_test_format("%s", original);
        struct ct_input *input;
        struct ct_error error;

        for (int edits = 0; edits < 20;) {
            char *at = text + ct_prng_below(&random, size);

            if (*at >= '0' && *at <= '9' && at[-1] != ':')
                *at = alphabet[ct_prng_below(&random, round % 4 ? 10 : sizeof alphabet)], edits++;
            else if (at - text > 6 && !strncmp(at - 6, "\"ph\":\"", 6))
                *at = alphabet[10 + ct_prng_below(&random, 5)];
        }
        ct_test_write("mangled.json", text, size);

        int code = ct_input_open(&input, ct_test_path("mangled.json"), false, NULL, &error);

        if (code == 0) {
            accepted += ct_window_of_input(input)->count > 0;
        } else {
            cr_assert_eq(code, -EBADMSG, "%s", error.text);
            ct_assert_contains(error.text, "mangled.json: line ");
        }
    }
    cr_assert(accepted > 50 && accepted < 300, "%zu", accepted);
}
