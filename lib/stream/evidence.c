#include "stream/evidence.h"

#include <string.h>

#include "base/compiler.h"
#include "base/parse.h"

/* In the order of their bits. */
static const char *const names[] = {"sched", "locks", "alloc", "calls", "stacks"};

static bool add_word(struct ct_strview word, unsigned *watch)
{
    bool all = ct_strview_is(word, "all");

    for (unsigned i = 0; i < CT_COUNT(names); i++) {
        if (ct_strview_is(word, names[i])) {
            *watch |= 1U << i;
            return true;
        }
    }
    if (!all && !ct_parse_switch(word, &all))
        return ct_strview_is(word, "none");
    *watch |= all ? CT_WATCH_ALL : 0;
    return true;
}

bool ct_watch_parse(struct ct_strview list, unsigned *watch)
{
    unsigned found = 0;

    while (list.length)
        for (struct ct_strview item = ct_strview_split(&list, ','); item.length;)
            if (!add_word(ct_strview_split(&item, ' '), &found))
                return false;
    *watch = found;
    return true;
}

struct ct_watch_list ct_watch_list(unsigned watch)
{
    struct ct_watch_list list = {""};
    char *out = list.text;

    for (unsigned i = 0; i < CT_COUNT(names); i++)
        if (watch & 1U << i)
            out = stpcpy(out == list.text ? out : stpcpy(out, ","), names[i]);
    return list;
}
