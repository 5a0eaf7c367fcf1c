/* A rule of `check`: "[KIND:]NAME FIGURE COMPARISON LIMIT", or for the whole trace no name. */
#ifndef CT_RULES_RULE_H
#define CT_RULES_RULE_H

#include "rules/metric.h"
#include "table/human_text.h"

/* The outcomes of a comparison that satisfy a rule. */
enum ct_comparison {
    CT_BELOW = 1 << 0,
    CT_EQUAL = 1 << 1,
    CT_ABOVE = 1 << 2,
};

struct ct_rule {
    struct ct_strview text, name; /* both point into what was parsed */
    enum ct_series_type type;
    struct ct_metric metric; /* it has no subjects if the rule is about the whole trace */
    unsigned allowed;
    long double limit;
};

int ct_rule_parse(struct ct_rule *rule, struct ct_strview text, struct ct_error *error);

/* A limit of `diff`: "[[KIND:]NAME] FIGURE +PERCENT%". The rule gets no comparison and no limit. */
int ct_growth_limit_parse(struct ct_rule *rule, double *percent, struct ct_strview text,
                          struct ct_error *error);

/* "span", "loop" and so on; NULL for a subject that rules can't be about. */
const char *ct_series_type_name(enum ct_series_type type);

/* How a rule fared on one series, or on the whole trace. */
struct ct_rule_result {
    const struct ct_rule *rule;
    const struct ct_series *series; /* NULL for the whole trace */
    bool passed;
    long double value;
    bool has_time;
    uint64_t time;                /* of the worst offence */
    struct ct_sentence how, when; /* "is 1.2 ms, 1 ms over"; "the worst took ..." or nothing */
};

/*
 * Calls `visit` for each series that the rule is about: a loop may run on several threads, and a
 * counter in several processes. Fails, with the nearest name, if there is none.
 */
int ct_rule_evaluate(const struct ct_rule *rule, const struct ct_analysis *analysis,
                     void (*visit)(const struct ct_rule_result *result, void *context),
                     void *context, struct ct_error *error);

#endif
