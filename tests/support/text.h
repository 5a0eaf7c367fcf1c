/* Strings that live until the test ends, and assertions on text. */
#pragma once

#include <criterion/criterion.h>
#include <stddef.h>
#include <string.h>

/* A list for the helpers that take one: CT_LIST("ls", "-l"). */
#define CT_LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Keeps an allocation reachable, so that the leak checker accepts it. Fails the test on NULL. */
void *ct_test_keep(void *memory) __attribute__((returns_nonnull));

char *ct_test_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* How often `part` occurs in `text`, without overlaps. */
size_t ct_test_count(const char *text, const char *part);

#define ct_assert_contains(text, part)                                                             \
    do {                                                                                           \
        const char *text_ = (text), *part_ = (part);                                               \
        cr_assert(strstr(text_, part_), "\"%s\" is not in:\n%.4000s", part_, text_);               \
    } while (0)

/* Like cr_assert_str_eq, but shows both texts. */
#define ct_assert_text(actual, expected)                                                           \
    do {                                                                                           \
        const char *actual_ = (actual), *expected_ = (expected);                                   \
        cr_assert(strcmp(actual_, expected_) == 0, "expected:\n%.4000s\nbut got:\n%.4000s",        \
                  expected_, actual_);                                                             \
    } while (0)
