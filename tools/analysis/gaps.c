#include "analysis/gaps.h"

#include <inttypes.h>

#include "cli/status.h"
#include "stream/flow_matcher.h"
#include "table/cell.h"

void ct_gaps_add(struct ct_gaps *gaps, const struct ct_found_gap *found)
{
    if (gaps->kept_count < CT_GAPS_KEPT)
        gaps->kept[gaps->kept_count++] = *found;
    gaps->count++;
    gaps->crash_count += found->is_crash;
}

void ct_gaps_add_all(struct ct_gaps *gaps, const struct ct_gaps *more, const char *file)
{
    for (size_t i = 0; i < more->kept_count && gaps->kept_count < CT_GAPS_KEPT; i++) {
        gaps->kept[gaps->kept_count] = more->kept[i];
        gaps->kept[gaps->kept_count++].file = file;
    }
    gaps->count += more->count;
    gaps->crash_count += more->crash_count;
}

static struct ct_sentence explain_process(const struct ct_found_gap *found)
{
    return ct_sentence_of("%s %d", *found->process_name ? found->process_name : "process",
                          found->pid);
}

static struct ct_sentence explain_flow_limit(const struct ct_found_gap *found)
{
    return ct_sentence_of("the latency of %s flow%s is unknown, the first from %s: over %s were "
                          "in flight at once, which is the limit",
                          CT_COUNTED(found->gap.events),
                          ct_format_time(found->time, found->origin).text,
                          ct_format_count(CT_FLOWS_MAX).text);
}

static struct ct_sentence explain_lost_events(const struct ct_found_gap *found)
{
    static const char *const reasons[CT_GAP_CAUSE_COUNT] = {
        [CT_GAP_UNKNOWN] = "the cause is not known",
        [CT_GAP_DAMAGE] = "that part was damaged or lost",
        [CT_GAP_NO_END] = "the trace has no end",
        [CT_GAP_OUTPUT_FAILED] = "its output failed",
        [CT_GAP_MISSING_FILE] = "a file of the run is missing, or tracing was off",
        [CT_GAP_SIZE_LIMIT] = "the capture reached --max-size",
    };
    const struct ct_gap *gap = &found->gap;
    struct ct_sentence out = ct_sentence_of("events");

    if (gap->flags & CT_GAP_HAS_COUNT)
        out = ct_sentence_of("%s event%s", CT_COUNTED(gap->events));
    /* These are of the file, and so of all the processes in it. */
    if (gap->cause != CT_GAP_DAMAGE && gap->cause != CT_GAP_SIZE_LIMIT)
        ct_sentence_add(&out, " of %s", explain_process(found).text);
    ct_sentence_add(&out, " %s missing from %s ", gap->events == 1 ? "is" : "are",
                    ct_format_time(found->time, found->origin).text);
    if (gap->flags & CT_GAP_HAS_END)
        ct_sentence_add(&out, "to %s",
                        ct_format_time(found->time + gap->duration, found->origin).text);
    ct_sentence_add(&out, "%s: %s", gap->flags & CT_GAP_HAS_END ? "" : "on", reasons[gap->cause]);
    return out;
}

static struct ct_sentence explain_by_cause(const struct ct_found_gap *found)
{
    if (found->gap.cause == CT_GAP_NO_ANSWER)
        return ct_sentence_of("%s is missing: it never answered the capture",
                              explain_process(found).text);
    if (found->gap.cause == CT_GAP_BRANCH_LIMIT)
        return ct_sentence_of(
            "the latency of at least %s end%s of flows is unknown, the first at %s: over %s other "
            "flows had ended since their first ends, which is the limit",
            CT_COUNTED(found->gap.events), ct_format_time(found->time, found->origin).text,
            ct_format_count(CT_ENDED_FLOWS_MAX).text);
    return found->gap.cause == CT_GAP_FLOW_LIMIT ? explain_flow_limit(found)
                                                 : explain_lost_events(found);
}

struct ct_sentence ct_explain_gap(const struct ct_found_gap *found)
{
    const struct ct_sentence what = explain_by_cause(found);

    return found->file ? ct_sentence_of("in %s, %s", found->file, what.text) : what;
}

void ct_gaps_print(FILE *out, const struct ct_gaps *gaps, bool with_crashes)
{
    if (gaps->count == (with_crashes ? 0 : gaps->crash_count))
        return;
    for (size_t i = 0; i < gaps->kept_count; i++) {
        const struct ct_sentence line = ct_explain_gap(&gaps->kept[i]);

        if (with_crashes || !gaps->kept[i].is_crash)
            ct_print_line(out, CT_INCOMPLETE ": ", &line);
    }
    if (gaps->count > gaps->kept_count)
        fprintf(out, "It has %s more gap%s.\n", CT_COUNTED(gaps->count - gaps->kept_count));
    fputc('\n', out);
}

void ct_gaps_warn(const struct ct_gaps *gaps, const char *file)
{
    const char *name = file ? file : "the trace";

    for (size_t i = 0; i < gaps->kept_count; i++)
        if (!gaps->kept[i].is_crash)
            ct_cli_warn("%s is incomplete: %s", name, ct_explain_gap(&gaps->kept[i]).text);
    if (gaps->count > gaps->kept_count)
        ct_cli_warn("%s has %s more gap%s", name, CT_COUNTED(gaps->count - gaps->kept_count));
}

static void print_number_or_null(FILE *out, const char *key, bool is_known, uint64_t number)
{
    if (is_known)
        fprintf(out, ", \"%s\": %" PRIu64, key, number);
    else
        fprintf(out, ", \"%s\": null", key);
}

void ct_gaps_print_json(FILE *out, const struct ct_gaps *gaps)
{
    fprintf(out, "\"gap_count\": %" PRIu64 ", \"gaps\": [", gaps->count);
    for (size_t i = 0; i < gaps->kept_count; i++) {
        const struct ct_found_gap *found = &gaps->kept[i];
        const struct ct_gap *gap = &found->gap;

        fprintf(out, "%s\n    {\"cause\": \"%s\", \"at_ns\": %" PRIu64, i ? "," : "",
                ct_gap_cause_names[gap->cause], found->time);
        print_number_or_null(out, "duration_ns", gap->flags & CT_GAP_HAS_END, gap->duration);
        print_number_or_null(out, "events", gap->flags & CT_GAP_HAS_COUNT, gap->events);
        ct_print_escaped(out, ", \"process\": ", CT_STYLE_JSON, found->process_name);
        fprintf(out, ", \"pid\": %" PRId32, found->pid);
        if (found->file)
            ct_print_escaped(out, ", \"trace\": ", CT_STYLE_JSON, found->file);
        ct_print_escaped(out, ", \"text\": ", CT_STYLE_JSON, ct_explain_gap(found).text);
        fputc('}', out);
    }
    fputs(gaps->kept_count ? "\n  ]" : "]", out);
}
