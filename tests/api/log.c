/* CACTUS_TRACE_LOG, compared with printf. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>
#include <wchar.h>

#include "trace.h"

/* Positions and %m are beyond ISO C, but not beyond printf. */
#pragma GCC diagnostic ignored "-Wformat"
#pragma GCC diagnostic ignored "-Wpedantic"

static const char *expected[64];
static size_t expected_count;

#define LOG_AND_EXPECT(...)                                                                        \
    do {                                                                                           \
        errno = ENOSPC;                                                                            \
        expected[expected_count++] = ct_test_format(__VA_ARGS__);                                  \
        errno = ENOSPC;                                                                            \
        CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, __VA_ARGS__);                                          \
    } while (0)

static void assert_all_as_printf(void)
{
    json_t *logs = ct_trace_select(ct_trace_end(), "i", NULL);

    cr_assert_eq(json_array_size(logs), expected_count);
    for (size_t i = 0; i < expected_count; i++)
        ct_assert_text(ct_test_json_text(json_array_get(logs, i), "name"), expected[i]);
}

Test(log, numbers_come_out_as_printf_has_them)
{
    ct_trace_begin();
    LOG_AND_EXPECT("nothing, 100%%");
    LOG_AND_EXPECT("%d %i %u %x %#o %c", -1, INT32_MIN, UINT32_MAX, 255U, 8U, 'x');
    LOG_AND_EXPECT("%hhd %hu %ld %llu %zu %td %jd", (signed char)-5, (unsigned short)65535, -7L,
                   ~0ULL, sizeof(long), (ptrdiff_t)-1, INTMAX_MIN);
    LOG_AND_EXPECT("%" PRIu64 " %" PRIx32, UINT64_MAX, UINT32_C(0xbeef));
    LOG_AND_EXPECT("[%+08.3f] [%-10.2e] [%g] [%a] [%f] [%lf]", 3.14159, 1e-10, 0.1F, 0.5,
                   (double)NAN, -0.0);
    LOG_AND_EXPECT("[%*d] [%-*.*f] [%*d] [%.*f]", 6, 42, 9, 2, 1.005, -4, 7, -1, 2.5);
    LOG_AND_EXPECT("%d %d %d %d %d %d %d %d %d %d %d %d %d %d %d %.1f", 1, 2, 3, 4, 5, 6, 7, 8, 9,
                   10, 11, 12, 13, 14, 15, 16.0);
    LOG_AND_EXPECT("%2$d %1$d %2$x", 1, 26);
    LOG_AND_EXPECT("%.20Lf %d", 1.0L / 3, 7);
    LOG_AND_EXPECT("failed: %m (%d)", 3);
    assert_all_as_printf();
}

Test(log, strings_are_copied_and_read_no_further_than_printf_would)
{
    char *unterminated =
        memcpy(ct_test_keep(malloc(4)), "abcd", 4); /* NOLINT(bugprone-not-null*) */
    char changing[] = "before";
    const char *volatile null = NULL;

    ct_trace_begin();
    LOG_AND_EXPECT("[%s] [%10s] [%-6.2s] [%s]", changing, "right", "left", "");
    changing[0] = 'X';
    LOG_AND_EXPECT("%.4s %.*s", unterminated, 3, unterminated);
    LOG_AND_EXPECT("%s", null);
    LOG_AND_EXPECT("%p %p", (void *)changing, (void *)NULL);
    LOG_AND_EXPECT("%ls %lc", L"wide", (wint_t)L'w');
    LOG_AND_EXPECT("%s %d %s %f %s %ld %s %c", "a", 1, "bc", 2.5, "defghijkl", 3L, "m", 'n');
    LOG_AND_EXPECT("%2$s %1$.1s %1$s", "one", "two");
    assert_all_as_printf();
}

/* With optimisation, the compiler's types and not the format say which of these are strings. */
Test(log, plain_strings_of_every_length_and_position_come_out_whole)
{
    char *text = ct_test_keep(calloc(CACTUS_TRACE_TEXT_MAX + 1, 1));

    ct_trace_begin();
    for (const int *length = (const int[]){0, 1, 7, 8, 9, 63, 64, 65, 512, -1}; *length >= 0;
         length++) {
        memset(text, 'a' + *length % 26, (size_t)*length);
        LOG_AND_EXPECT("%s", text);
        LOG_AND_EXPECT("%d%% <%s> %.1f <%s>", *length, text, 0.5, "short");
    }
    LOG_AND_EXPECT("%s %s %s %s %s %s %s %s %s %s %s %s %s %s %d %s", "1", "2", "3", "4", "5", "6",
                   "7", "8", "9", "10", "11", "12", "13", "14", 15, "16");
    LOG_AND_EXPECT("[%*d] %s", 4, 2, "after a width");
    assert_all_as_printf();
}

/* Reading one byte too many ends the test with SIGSEGV. */
Test(log, a_char_pointer_that_is_no_whole_string_is_not_read_as_one)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *memory = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *unreadable = memory + page;
    char *unterminated = memset(unreadable - 3, 'x', 3);

    cr_assert_eq(mprotect(unreadable, page, PROT_NONE), 0);
    ct_trace_begin();
    LOG_AND_EXPECT("%p", unreadable);
    LOG_AND_EXPECT("%p %s", unreadable, "text");
    LOG_AND_EXPECT("%%s %p", unreadable);
    LOG_AND_EXPECT("%s %.3s", "text", unterminated);
    LOG_AND_EXPECT("%.*s %s", 3, unterminated, "text");
    assert_all_as_printf();
}

Test(log, percent_n_never_writes)
{
    int count = -1;

    ct_trace_begin();
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "abc%n %d", &count, 5);
    ct_assert_text(ct_trace_outline(ct_trace_end(), "main"), "abc 5");
    cr_assert_eq(count, -1);
}

Test(log, a_wrong_format_or_a_vast_width_harms_nothing)
{
    ct_trace_begin();
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%s %y %d %d%", 1, 2);
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%*d", INT32_MIN, 1);

    json_t *logs = ct_trace_select(ct_trace_end(), "i", NULL);

    ct_assert_text(ct_test_json_text(json_array_get(logs, 0), "name"), "%s %y 2 %d%");
    cr_assert_eq(strlen(ct_test_json_text(json_array_get(logs, 1), "name")), 4096);
    ct_assert_contains(ct_trace_messages(), "cut short: 1\n");
}

Test(log, the_drain_goes_by_the_types_where_the_format_has_them_swapped)
{
#ifndef __OPTIMIZE__
    cr_skip_test("without optimisation the format decides what is read, as in printf");
#endif
    ct_trace_begin();
    CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "%d %s %d", "swapped", 1, 2);
    ct_assert_text(ct_trace_outline(ct_trace_end(), "main"), "%d %s 2");
}

Test(log, has_its_level_and_source_line)
{
    volatile int level = CACTUS_TRACE_WARN;

    ct_trace_begin();
    CACTUS_TRACE_LOG(level, "hot");

    json_t *log = ct_trace_only(ct_trace_end(), "hot");

    cr_assert_eq(json_integer_value(ct_trace_arg(log, "line")), __LINE__ - 4);
    ct_assert_text(json_string_value(ct_trace_arg(log, "level")), "warn");
}

Test(log, is_printed_from_a_level_up_while_tracing_is_off_and_across_toggles)
{
    cr_assert(freopen(ct_test_path("stderr"), "w", stderr));
    ct_trace_begin(.start = "off", .print = "Warn");
    for (int i = 0; i < 4; i++) {
        CACTUS_TRACE_LOG(CACTUS_TRACE_INFO, "quiet %d", i);
        CACTUS_TRACE_LOG(CACTUS_TRACE_ERROR, "loud %d \x1B[2J\n", i);
        cr_assert_eq(i == 1 ? cactus_trace_start() : i == 2 ? cactus_trace_stop() : 0, 0);
    }
    cr_assert_eq(cactus_trace_flush(), 0);

    const char *printed = ct_test_read("stderr", NULL);

    cr_assert_eq(ct_test_count(printed, "\n"), 4, "%s", printed);
    cr_assert_eq(ct_test_count(printed, " error [main] " __FILE__ ":"), 4);
    for (int i = 0; i < 4; i++)
        ct_assert_contains(printed, ct_test_format(": loud %d \\x1b[2J\n", i));
    ct_assert_text(ct_trace_outline(ct_trace_end(), "main"), "quiet 2 loud 2 \x1B[2J\n");
}
