/* Finds the name for a "did you mean". Set `wanted`, zero the rest, and offer each valid name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct ct_nearest {
    const char *wanted;
    const char *best; /* NULL until the first offer */
    size_t distance;  /* the edit distance from `wanted` to `best`, ignoring letter case */
};

void ct_nearest_offer(struct ct_nearest *nearest, const char *name);

/* Whether `wanted` is likely to be a typing mistake for `best`, or is the start of it. */
bool ct_nearest_is_close(const struct ct_nearest *nearest);
