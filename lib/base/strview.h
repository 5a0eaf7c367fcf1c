/* A view of part of a string, and the trimming, splitting and comparing that settings need. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The text is not owned, and has no NUL after it. */
struct ct_strview {
    const char *text;
    size_t length;
};

#define CT_STRVIEW_FORMAT(view) (int)(view).length, (view).text /* the arguments for "%.*s" */

/* Both leave out white space at each end. ct_strview(NULL) is empty. */
struct ct_strview ct_strview(const char *text);
struct ct_strview ct_strview_trim(const char *text, size_t length);

/* Both ignore the case of ASCII letters. */
bool ct_strview_is(struct ct_strview view, const char *text);
bool ct_strviews_match(struct ct_strview a, struct ct_strview b);

/*
 * Returns what precedes the first `separator` in `rest`, or all of it if there is none, and leaves
 * what follows in `rest`. Both parts are trimmed.
 */
struct ct_strview ct_strview_split(struct ct_strview *rest, char separator);
