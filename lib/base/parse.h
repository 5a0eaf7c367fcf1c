/* Values as people type them: in any letter case, with spaces around items, and with units. */
#ifndef CT_BASE_PARSE_H
#define CT_BASE_PARSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A piece of a longer string, with no NUL of its own. */
struct ct_strview {
    const char *text;
    size_t length;
};

#define CT_STRVIEW_FORMAT(view) (int)(view).length, (view).text /* for "%.*s" */

/* Both leave out the spaces at each end. NULL is empty. */
struct ct_strview ct_strview(const char *text);
struct ct_strview ct_strview_trim(const char *text, size_t length);

/* Equal but for ASCII letter case. */
bool ct_strview_is(struct ct_strview view, const char *text);
bool ct_strviews_match(struct ct_strview a, struct ct_strview b);

/* Takes what precedes the first `separator`, or everything, off `rest`. */
struct ct_strview ct_strview_split(struct ct_strview *rest, char separator);

/* Each returns false, and leaves `value` alone, unless the whole view is valid and in range. */
bool ct_parse_count(struct ct_strview view, uint64_t *value);
bool ct_parse_switch(struct ct_strview view, bool *value); /* on, off, yes, no, true, false, 1, 0 */

/* "4096", "64k", "1.5 MiB", "2GB": every unit is a power of 1024. */
bool ct_parse_size(struct ct_strview view, uint64_t *bytes);

/* "500ms", "1.5 s": ns, us, ms, s, min, h. Only zero may go without a unit. */
bool ct_parse_duration(struct ct_strview view, uint64_t *ns);

#endif
