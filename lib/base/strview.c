#include "base/strview.h"

#include <string.h>

/* Not isspace() and tolower(), which follow the host program's locale. */
static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static int lower(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

struct ct_strview ct_strview_trim(const char *text, size_t length)
{
    for (; length && is_space(*text); length--)
        text++;
    while (length && is_space(text[length - 1]))
        length--;
    return (struct ct_strview){text, length};
}

struct ct_strview ct_strview(const char *text)
{
    return text ? ct_strview_trim(text, strlen(text)) : (struct ct_strview){"", 0};
}

bool ct_strviews_match(struct ct_strview a, struct ct_strview b)
{
    if (a.length != b.length)
        return false;
    for (size_t i = 0; i < a.length; i++)
        if (lower(a.text[i]) != lower(b.text[i]))
            return false;
    return true;
}

bool ct_strview_is(struct ct_strview view, const char *text)
{
    return ct_strviews_match(view, (struct ct_strview){text, strlen(text)});
}

struct ct_strview ct_strview_split(struct ct_strview *rest, char separator)
{
    const char *found = memchr(rest->text, separator, rest->length);
    size_t length = found ? (size_t)(found - rest->text) : rest->length;
    size_t used = found ? length + 1 : length;
    struct ct_strview first = ct_strview_trim(rest->text, length);

    *rest = ct_strview_trim(rest->text + used, rest->length - used);
    return first;
}
