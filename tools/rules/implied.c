#include "rules/implied.h"

static bool has_rule_on(enum ct_statistic statistic, const struct ct_rule *rules, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (rules[i].metric.statistic == statistic)
            return true;
    return false;
}

static void add(struct ct_implied_rules *implied, const char *text, const char *advice)
{
    struct ct_implied_rule *item = &implied->items[implied->count++];

    ct_rule_parse(&item->rule, ct_strview(text), CT_IGNORE_ERROR);
    item->advice = advice;
}

struct ct_implied_rules ct_implied_rules_broken(const struct ct_rule *rules, size_t count,
                                                const struct ct_analysis *analysis)
{
    const bool has_rule_on_gaps = has_rule_on(CT_STAT_TRACE_GAPS, rules, count);
    /* A trace with no end counts as a crash and as a gap, and a rule on either may allow it. */
    const uint64_t both = analysis->gaps.crash_count;
    struct ct_implied_rules implied = {.count = 0};

    if (!has_rule_on_gaps && analysis->gaps.count > both)
        add(&implied, "gaps == 0",
            "what is missing may have broken a rule; 'gaps <= N' allows some");
    if (!has_rule_on(CT_STAT_TRACE_CRASHES, rules, count) &&
        analysis->crash_count > (has_rule_on_gaps ? both : 0))
        add(&implied, "crashes == 0", "'crashes <= N' allows some");
    if (!has_rule_on(CT_STAT_TRACE_DROPS, rules, count) && ct_analysis_has_drops(analysis))
        add(&implied, "drops == 0",
            "what was dropped may have broken a rule; 'drops <= N' allows some");
    return implied;
}
