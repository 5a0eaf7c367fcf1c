/*
 * Parses a rule of `check`: "[TYPE:]NAME METRIC COMPARISON LIMIT", as in "loop:control max < 2ms".
 * A rule about the whole trace has no name: "drops == 0".
 */
#pragma once

#include "rules/metric.h"

/* How a value can compare with a limit. */
enum ct_comparison {
    CT_BELOW = 1 << 0,
    CT_EQUAL = 1 << 1,
    CT_ABOVE = 1 << 2,
};

struct ct_rule {
    struct ct_strview text, name; /* both point into the text that was parsed */
    enum ct_series_type type;
    struct ct_metric metric;
    unsigned allowed; /* the enum ct_comparison bits that pass */
    long double limit;
};

int ct_rule_parse(struct ct_rule *rule, struct ct_strview text, struct ct_error *error);

/*
 * A limit of `diff`: "[[TYPE:]NAME] METRIC +PERCENT%", whose percentage goes into `limit`; or a
 * rule about the whole trace, as `check` takes it.
 */
int ct_growth_limit_parse(struct ct_rule *rule, struct ct_strview text, struct ct_error *error);

/* Whether the rule has the series' name. That of a path may have spaces around its arrow. */
bool ct_rule_names(const struct ct_rule *rule, const struct ct_series *series);
