/*
 * The few of Criterion's macros that the tests use, for the targets that Debian has no Criterion
 * for. support/plain_main.c runs the tests. Unlike Criterion's, a failed cr_expect ends its test.
 */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A test; or, with no `run`, what holds for its whole suite. */
struct ct_plain_test {
    const char *suite, *name;
    void (*run)(void);
    void (*init)(void);
    unsigned timeout;
    struct ct_plain_test *next;
};

void ct_plain_add(struct ct_plain_test *test);

/* Each ends the test. `check` is the source text, and `format` may be empty. */
_Noreturn void ct_plain_fail(const char *file, int line, const char *check, const char *format,
                             ...);
_Noreturn void ct_plain_skip(const char *format, ...);

#define CT_PLAIN_ADD(id, ...)                                                                      \
    __attribute__((constructor)) static void id##_add(void)                                        \
    {                                                                                              \
        static struct ct_plain_test test = {__VA_ARGS__};                                          \
        ct_plain_add(&test);                                                                       \
    }
#define CT_PLAIN_SUITE(group, ...)                                                                 \
    CT_PLAIN_ADD(group, .suite = #group, __VA_ARGS__) struct ct_plain_test
#define CT_PLAIN_TEST(group, test, ...)                                                            \
    static void group##_##test##_run(void);                                                        \
    CT_PLAIN_ADD(group##_##test, .suite = #group, .name = #test, .run = group##_##test##_run,      \
                 __VA_ARGS__)                                                                      \
    static void group##_##test##_run(void)

/* Here and below, the last argument is added because C11 needs one for a macro's "...". */
#define TestSuite(...) CT_PLAIN_SUITE(__VA_ARGS__, .next = NULL)
#define Test(...) CT_PLAIN_TEST(__VA_ARGS__, .next = NULL)

#define CT_PLAIN_CHECK(check, condition, ...)                                                      \
    ((condition) ? (void)0 : ct_plain_fail(__FILE__, __LINE__, check, __VA_ARGS__))
#define CT_PLAIN_NOT(check, value, ...) CT_PLAIN_CHECK(check, !(value), __VA_ARGS__)
#define CT_PLAIN_EMPTY(check, is, text, ...) CT_PLAIN_CHECK(check, *(text)is 0, __VA_ARGS__)
#define CT_PLAIN_COMPARE(check, is, a, b, ...) CT_PLAIN_CHECK(check, (a)is(b), __VA_ARGS__)
#define CT_PLAIN_TEXTS(check, is, a, b, ...) CT_PLAIN_CHECK(check, strcmp(a, b) is 0, __VA_ARGS__)
#define CT_PLAIN_BYTES(check, a, b, size, ...) CT_PLAIN_NOT(check, memcmp(a, b, size), __VA_ARGS__)
#define CT_PLAIN_NEAR(check, a, b, most, ...)                                                      \
    CT_PLAIN_CHECK(check, fabs((a) - (b)) <= (most), __VA_ARGS__)

#define cr_assert(...) CT_PLAIN_CHECK(#__VA_ARGS__, __VA_ARGS__, "")
#define cr_assert_not(...) CT_PLAIN_NOT(#__VA_ARGS__, __VA_ARGS__, "")
#define cr_assert_eq(...) CT_PLAIN_COMPARE(#__VA_ARGS__, ==, __VA_ARGS__, "")
#define cr_assert_neq(...) CT_PLAIN_COMPARE(#__VA_ARGS__, !=, __VA_ARGS__, "")
#define cr_assert_lt(...) CT_PLAIN_COMPARE(#__VA_ARGS__, <, __VA_ARGS__, "")
#define cr_assert_leq(...) CT_PLAIN_COMPARE(#__VA_ARGS__, <=, __VA_ARGS__, "")
#define cr_assert_gt(...) CT_PLAIN_COMPARE(#__VA_ARGS__, >, __VA_ARGS__, "")
#define cr_assert_geq(...) CT_PLAIN_COMPARE(#__VA_ARGS__, >=, __VA_ARGS__, "")
#define cr_assert_str_eq(...) CT_PLAIN_TEXTS(#__VA_ARGS__, ==, __VA_ARGS__, "")
#define cr_assert_str_neq(...) CT_PLAIN_TEXTS(#__VA_ARGS__, !=, __VA_ARGS__, "")
#define cr_assert_str_empty(...) CT_PLAIN_EMPTY(#__VA_ARGS__, ==, __VA_ARGS__, "")
#define cr_assert_str_not_empty(...) CT_PLAIN_EMPTY(#__VA_ARGS__, !=, __VA_ARGS__, "")
#define cr_assert_arr_eq(...) CT_PLAIN_BYTES(#__VA_ARGS__, __VA_ARGS__, "")
#define cr_assert_float_eq(...) CT_PLAIN_NEAR(#__VA_ARGS__, __VA_ARGS__, "")
#define cr_assert_fail(...) ct_plain_fail(__FILE__, __LINE__, "cr_assert_fail", __VA_ARGS__)
#define cr_assert_null cr_assert_not
#define cr_assert_not_null cr_assert
#define cr_expect cr_assert
#define cr_skip_test ct_plain_skip
