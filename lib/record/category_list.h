/*
 * A list of categories, such as "control,io" or "-noisy". Spaces separate names as commas do,
 * unless the program has a category with those very spaces in its name.
 */
#pragma once

#include "base/strview.h"

struct ct_category_list {
    struct ct_strview text;
    bool (*exists)(struct ct_strview name); /* whether the program has that category */
};

bool ct_categories_are_valid(struct ct_strview list);
bool ct_category_list_includes(struct ct_category_list list, struct ct_strview category);

/* The first name in the list that the program has no category of; empty if there is none. */
struct ct_strview ct_category_list_unknown(struct ct_category_list list);
