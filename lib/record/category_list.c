#include "record/category_list.h"

#include <string.h>

struct reader {
    struct ct_category_list list; /* its `text` is what is left */
    struct ct_strview words;      /* what is left of an item that is split at its spaces */
};

struct item {
    struct ct_strview name;
    bool is_excluded;
};

static struct item item_of(struct ct_strview text)
{
    const bool is_excluded = text.length && text.text[0] == '-';

    return (struct item){is_excluded ? ct_strview_trim(text.text + 1, text.length - 1) : text,
                         is_excluded};
}

static bool has_more(const struct reader *reader)
{
    return reader->list.text.length || reader->words.length;
}

/* The name is empty between two commas. */
static struct item next_item(struct reader *reader)
{
    if (!reader->words.length) {
        const struct ct_strview text = ct_strview_split(&reader->list.text, ',');
        const struct item whole = item_of(text);

        if (!memchr(whole.name.text, ' ', whole.name.length) || reader->list.exists(whole.name))
            return whole;
        reader->words = text;
    }

    struct item word = item_of(ct_strview_split(&reader->words, ' '));

    if (word.is_excluded && !word.name.length) /* "- noisy" */
        word.name = ct_strview_split(&reader->words, ' ');
    return word;
}

static bool means_all(struct ct_strview name)
{
    return ct_strview_is(name, "all") || ct_strview_is(name, "*");
}

bool ct_categories_are_valid(struct ct_strview list)
{
    while (list.length) {
        const struct item item = item_of(ct_strview_split(&list, ','));

        if ((item.is_excluded && !item.name.length) ||
            memchr(item.name.text, ';', item.name.length))
            return false;
    }
    return true;
}

bool ct_category_list_includes(struct ct_category_list list, struct ct_strview category)
{
    bool others = true; /* what holds for a category that the list does not name */
    bool all = false;
    bool named = false;

    for (struct reader reader = {.list = list}; has_more(&reader);) {
        const struct item item = next_item(&reader);

        if (ct_strviews_match(item.name, category)) {
            if (item.is_excluded)
                return false;
            named = true;
        } else if (means_all(item.name)) {
            others = all = !item.is_excluded;
        } else if (item.name.length && !item.is_excluded) {
            others = all;
        }
    }
    return named || others;
}

struct ct_strview ct_category_list_unknown(struct ct_category_list list)
{
    for (struct reader reader = {.list = list}; has_more(&reader);) {
        const struct ct_strview name = next_item(&reader).name;

        if (name.length && !means_all(name) && !list.exists(name))
            return name;
    }
    return ct_strview(NULL);
}
