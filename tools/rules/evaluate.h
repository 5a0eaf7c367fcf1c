/* Evaluates a rule on an analysis, and explains the result in words. */
#pragma once

#include "rules/rule.h"
#include "table/human_text.h"

/* The result of a rule on one series, or on the whole trace. */
struct ct_rule_result {
    const struct ct_rule *rule;
    const struct ct_series *series; /* NULL for the whole trace */
    bool passed;
    long double value;
    bool has_time;
    uint64_t time;           /* of the worst violation */
    struct ct_sentence how;  /* "is 1.2 ms, 200.0 us (20.0%) over" */
    struct ct_sentence when; /* "the worst tick took ..."; may be empty */
};

/*
 * Calls `visit`, unless it is NULL, for each series that the rule names: a loop may run on several
 * threads, and a counter in several processes. If there is none, the error suggests a name.
 */
int ct_rule_evaluate(const struct ct_rule *rule, const struct ct_analysis *analysis,
                     void (*visit)(const struct ct_rule_result *result, void *context),
                     void *context, struct ct_error *error);
