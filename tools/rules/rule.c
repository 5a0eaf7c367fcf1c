#include "rules/rule.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"
#include "cli/status.h"
#include "table/human_text.h"

#define BAD_RULE(error, rule, format, ...)                                                         \
    CT_FAIL_USAGE(error, "rule '%.*s': " format, CT_STRVIEW_FORMAT((rule)->text), __VA_ARGS__)

/*
 * Splits off the end of `rest` whose characters are all `inside` the set, or all outside it. A rule
 * is parsed from its end, because the name at its start may contain any character.
 */
static struct ct_strview split_last(struct ct_strview *rest, const char *set, bool inside)
{
    size_t start = rest->length;

    while (start > 0 && (strchr(set, rest->text[start - 1]) != NULL) == inside)
        start--;

    struct ct_strview last = ct_strview_trim(rest->text + start, rest->length - start);

    *rest = ct_strview_trim(rest->text, start);
    return last;
}

/* The signs are in the order of their enum ct_comparison bits, from 1. Returns 0 for no sign. */
static unsigned allowed_by(struct ct_strview comparison)
{
    static const char *const signs[] = {"<", "==", "<=", ">", "!=", ">="};

    for (unsigned i = 0; i < CT_COUNT(signs); i++)
        if (ct_strview_is(comparison, signs[i]))
            return i + 1;
    return ct_strview_is(comparison, "=") ? CT_EQUAL : 0;
}

/* Returns whether the name has a prefix that gives its type, such as "loop:". */
static bool parse_name(struct ct_rule *rule, struct ct_strview name)
{
    struct ct_strview rest = name;
    struct ct_strview prefix = ct_strview_split(&rest, ':');
    bool prefixed = false;

    for (enum ct_series_type type = 0; ct_series_type_name(type) && rest.length; type++) {
        /* "flow::step" is a C++ name, and has no prefix. */
        if (ct_strview_is(prefix, ct_series_type_name(type)) && *rest.text != ':') {
            rule->type = type;
            name = ct_strview_trim(rest.text, rest.length);
            prefixed = true;
        }
    }
    if (name.length >= 2 && strchr("\"'", *name.text) && name.text[name.length - 1] == *name.text)
        name = (struct ct_strview){name.text + 1, name.length - 2};
    rule->name = name;
    return prefixed;
}

static int parse_metric(struct ct_rule *rule, struct ct_strview rest, bool needs_name,
                        struct ct_error *error)
{
    struct ct_strview statistic = split_last(&rest, " \t", false);

    if (rest.length == 0 && needs_name) {
        if (ct_metric_parse(statistic, true, &rule->metric))
            return 0;
        return BAD_RULE(
            error, rule, "%s",
            "a name and a figure come first, as in 'tick p99 < 200us'; only drops, "
            "gaps, crashes, misses, unmatched, hazards, errors and warnings stand alone");
    }

    bool prefixed = parse_name(rule, rest);
    bool known = ct_metric_parse(statistic, false, &rule->metric);

    /* The first type that has the metric: a loop for "jitter". Spans and loops share "wake_". */
    if (known && (!prefixed || (rule->metric.types == CT_TYPE_BIT(CT_SERIES_WAKE) &&
                                rule->type <= CT_SERIES_LOOP)))
        rule->type = (enum ct_series_type)__builtin_ctz(rule->metric.types);
    if (known && (rule->metric.types & CT_TYPE_BIT(rule->type)))
        return 0;
    return BAD_RULE(error, rule, "'%.*s' is not among the figures of %ss, which are %s",
                    CT_STRVIEW_FORMAT(statistic), ct_series_type_name(rule->type),
                    ct_metric_names(rule->type));
}

/* Reads a fraction as a double, so that a limit of 0.1 equals a counter that was set to 0.1. */
static bool parse_number(struct ct_strview word, long double *value)
{
    char text[64] = "", *end;

    if (word.length == 0 || word.length >= sizeof text)
        return false;
    memcpy(text, word.text, word.length);
    *value = strpbrk(text, ".eE") ? strtod(text, &end) : strtold(text, &end);
    return !*end && !isnan(*value);
}

static int parse_limit(struct ct_rule *rule, struct ct_strview limit, struct ct_error *error)
{
    const char *wanted = "a time with a unit, such as 200us or 1.5ms";
    uint64_t whole = 0;
    bool valid;

    if (rule->metric.is_count) {
        wanted = "a whole number";
        valid = ct_parse_count(limit, &whole);
        rule->limit = whole;
    } else if (rule->type == CT_SERIES_COUNTER) {
        wanted = "a number";
        valid = parse_number(limit, &rule->limit);
    } else {
        valid = ct_parse_duration(limit, &whole);
        rule->limit = whole;
        if (!valid && (rule->metric.types & CT_TYPE_BIT(CT_SERIES_COUNTER)))
            wanted = "a time with a unit, such as 200us; for a counter, write counter:NAME";
    }
    return valid ? 0 : BAD_RULE(error, rule, "'%.*s' is not %s", CT_STRVIEW_FORMAT(limit), wanted);
}

int ct_rule_parse(struct ct_rule *rule, struct ct_strview text, struct ct_error *error)
{
    struct ct_strview rest = text;
    struct ct_strview limit = split_last(&rest, "<>=!", false);

    *rule = (struct ct_rule){.text = text, .allowed = allowed_by(split_last(&rest, "<>=!", true))};
    if (!rule->allowed)
        return BAD_RULE(
            error, rule, "%s",
            "it needs one of < <= == != >= >; quote it whole, as in 'tick p99 < 200us'");

    int code = parse_metric(rule, rest, true, error);

    return code ? code : parse_limit(rule, limit, error);
}

int ct_growth_limit_parse(struct ct_rule *rule, struct ct_strview text, struct ct_error *error)
{
    struct ct_strview rest = text;
    struct ct_strview growth = split_last(&rest, " \t", false);

    if (ct_rule_parse(rule, text, CT_IGNORE_ERROR) == 0 && rule->metric.types == 0)
        return 0;
    *rule = (struct ct_rule){.text = text};
    if (rest.length == 0 || growth.text[growth.length - 1] != '%' ||
        !parse_number((struct ct_strview){growth.text, growth.length - 1}, &rule->limit))
        return BAD_RULE(error, rule, "%s",
                        "a limit is like 'tick p99 +10%', 'p50 +5%' or 'gaps <= 1'");

    int code = parse_metric(rule, rest, false, error);

    if (code == 0 && rule->type > CT_SERIES_FLOW)
        return BAD_RULE(error, rule, "%s", "only spans, loops and flows are compared");
    return code;
}

bool ct_rule_names(const struct ct_rule *rule, const struct ct_series *series)
{
    const char *text = rule->name.text;
    const size_t length = rule->name.length, arrow = strlen(CT_PATH_ARROW);

    for (size_t at = 0; ct_series_is_path(series) && at + arrow <= length; at++) {
        if (memcmp(text + at, CT_PATH_ARROW, arrow) != 0)
            continue;

        const struct ct_strview from = ct_strview_trim(text, at);
        const struct ct_strview to = ct_strview_trim(text + at + arrow, length - at - arrow);

        if (strcmp(series->name, ct_sentence_of("%.*s" CT_PATH_ARROW "%.*s",
                                                CT_STRVIEW_FORMAT(from), CT_STRVIEW_FORMAT(to))
                                     .text) == 0)
            return true;
    }
    return ct_same_name(ct_series_name(series), rule->name);
}
