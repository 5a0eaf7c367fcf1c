/* Trimming, splitting and comparing views of strings. */
#include "base/strview.h"

#include "support/test.h"

static const char *text_of(struct ct_strview view)
{
    return ct_test_format("%.*s", CT_STRVIEW_FORMAT(view));
}

Test(strview, a_list_is_split_into_trimmed_items)
{
    struct ct_strview rest = ct_strview("\t a b ,, c\n");

    ct_assert_text(text_of(ct_strview_split(&rest, ',')), "a b");
    ct_assert_text(text_of(ct_strview_split(&rest, ',')), "");
    ct_assert_text(text_of(ct_strview_split(&rest, ',')), "c");
    cr_assert(rest.length == 0 && ct_strview(NULL).length == 0);
}

Test(strview, comparing_ignores_the_case_of_letters_only)
{
    cr_assert(ct_strview_is(ct_strview(" Tracy "), "tRACY"));
    cr_assert(!ct_strview_is(ct_strview("trac"), "tracy"));
    cr_assert(!ct_strview_is(ct_strview("["), "{"));
}
