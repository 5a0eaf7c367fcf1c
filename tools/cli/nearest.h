/* The name that a mistyped one most likely meant. Set `wanted`, zero the rest, and offer each. */
#ifndef CT_CLI_NEAREST_H
#define CT_CLI_NEAREST_H

#include <stdbool.h>
#include <stddef.h>

struct ct_nearest {
    const char *wanted;
    const char *best; /* NULL until the first offer */
    size_t distance;  /* edits from one to the other, whatever the letter case */
};

void ct_nearest_offer(struct ct_nearest *nearest, const char *name);

/* Whether the best is near enough to pass for a slip, or starts with what was typed. */
bool ct_nearest_is_close(const struct ct_nearest *nearest);

#endif
