/* The rules that hold unless the user gives another on that figure: a trace must be whole. */
#pragma once

#include "rules/rule.h"

struct ct_implied_rule {
    struct ct_rule rule;
    const char *advice; /* how to allow what it forbids */
};

struct ct_implied_rules {
    struct ct_implied_rule items[3];
    size_t count;
};

/* Those that the trace breaks, given the user's `rules`. */
struct ct_implied_rules ct_implied_rules_broken(const struct ct_rule *rules, size_t count,
                                                const struct ct_analysis *analysis);
