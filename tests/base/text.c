/* Escaping arbitrary bytes, and cutting UTF-8. */
#include "base/text.h"

#include "support/test.h"

#define BAD "\xEF\xBF\xBD"
#define REVERSED "\xE2\x80\xAE-\xE2\x80\xAC" /* between U+202E and U+202C */

static const char *escaped(char *(*put)(char *, const char *, size_t), const char *text)
{
    static char out[256];

    *put(out, text, strlen(text)) = '\0';
    return out;
}

Test(text, bad_utf8_is_replaced_and_good_is_kept)
{
    ct_assert_text(escaped(ct_put_utf8, "caf\xC3\xA9 \xF0\x9F\x8C\xB5"),
                   "caf\xC3\xA9 \xF0\x9F\x8C\xB5");
    ct_assert_text(escaped(ct_put_utf8, "\xC0\x80"), BAD BAD);                 /* overlong */
    ct_assert_text(escaped(ct_put_utf8, "\xED\xA0\x80"), BAD BAD BAD);         /* surrogate */
    ct_assert_text(escaped(ct_put_utf8, "\xF4\x90\x80\x80"), BAD BAD BAD BAD); /* too high */
    ct_assert_text(escaped(ct_put_utf8, "x\xE2\x82"), "x" BAD BAD);            /* cut short */
}

Test(text, a_terminal_gets_no_control_characters)
{
    ct_assert_text(escaped(ct_put_printable, "\x1B[2J\n\x7F\xC2\x9B\xC3\xA9"),
                   "\\x1b[2J\\x0a\\x7f\\xc2\\x9b\xC3\xA9");
    ct_assert_text(escaped(ct_put_printable, REVERSED), "\\xe2\\x80\\xae-\\xe2\\x80\\xac");
    ct_assert_text(escaped(ct_put_json, "\x7F\xC2\x9B" REVERSED), "\\u007f\\u009b\\u202e-\\u202c");
}

Test(text, any_bytes_make_a_strict_json_string)
{
    struct ct_prng random = {.state = 3};
    char bytes[16];
    char out[CT_JSON_GROWTH * sizeof bytes + 8];

    ct_assert_text(escaped(ct_put_json, "\"\\\n"), "\\\"\\\\\\u000a");
    for (int round = 0; round < 2000; round++) {
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)(1 + ct_prng_below(&random, 255));
        *CT_PUT_LITERAL(ct_put_json(CT_PUT_LITERAL(out, "[\""), bytes, sizeof bytes), "\"]") = '\0';
        cr_assert_eq(json_array_size(ct_test_json(out)), 1);
    }
}

Test(text, is_cut_between_characters)
{
    char field[4];

    ct_text_set(field, sizeof field, "ab\xC3\xA9");
    cr_assert_arr_eq(field, "ab\0", sizeof field);
    cr_assert_eq(ct_text_fit("\xF0\x9F\x8C\xB5x", 5, 4), 4);
    cr_assert_eq(ct_text_fit("\xF0\x9F\x8C\xB5x", 5, 3), 0);
}
