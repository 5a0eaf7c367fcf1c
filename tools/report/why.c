#include "report/why.h"

#include "analysis/analyse.h"
#include "analysis/crashes.h"
#include "analysis/explain.h"
#include "causes/words.h"
#include "cli/status.h"
#include "table/cell.h"

int ct_why_read(struct ct_why *why, const char *path, const struct ct_interval *interval,
                struct ct_error *error)
{
    struct ct_findings *findings = why->findings;
    struct ct_analysis *analysis = NULL;
    int code = ct_analyse_file(&analysis, path, interval,
                               &(struct ct_analysis_options){.findings = findings}, error);

    if (code == 0) {
        ct_gaps_add_all(&why->gaps, &analysis->gaps, findings->file);
        ct_slow_flows_add(&why->flows, analysis, findings->file);
        ct_crashes_warn(analysis);
    }
    if (code == 0 && ct_analysis_has_drops(analysis))
        ct_cli_warn("%s%s%s, and a miss or its evidence may be among them",
                    findings->file ? path : "", findings->file ? ": " : "",
                    ct_explain_loss(analysis->lost).text);
    ct_analysis_free(analysis);
    return code;
}

/* "at 31.204000 s", and the file if there are several. */
static void add_when(struct ct_sentence *out, const struct ct_tick_id *id)
{
    ct_sentence_add(out, "at %s", ct_format_time(id->begin, id->origin).text);
    if (id->file)
        ct_sentence_add(out, " in %s", id->file);
}

/* The count, and then the lines under each other. `width` is that of the largest count. */
static void print_item(FILE *out, uint64_t count, int width, const struct ct_sentence *first,
                       const struct ct_sentence *details, size_t detail_count)
{
    ct_print_line(out, ct_sentence_of("%*s x  ", width, ct_format_count(count).text).text, first);
    for (size_t i = 0; i < detail_count; i++)
        ct_print_line(out, ct_sentence_of("%*s", width + 4, "").text, &details[i]);
}

static void print_group(FILE *out, const struct ct_miss_group *group, int width)
{
    const struct ct_miss *worst = &group->worst;
    struct ct_sentence line = ct_describe_part(worst, worst->parts), details[CT_DETAILS_MAX];

    ct_sentence_add(&line, "; %s%s%s late, ", group->count > 1 ? "worst " : "",
                    worst->is_unfinished ? "at least " : "", ct_format_duration(worst->late).text);
    add_when(&line, &worst->id);
    print_item(out, group->count, width, &line, details, ct_describe_details(worst, details));
}

static int width_of(uint64_t count)
{
    return (int)strlen(ct_format_count(count).text);
}

/* "ticks", for a span called so or found by `run`; otherwise "solve spans". */
static struct ct_sentence name_of_ticks(const struct ct_tick_totals *loop)
{
    if (strcmp(loop->span, "tick") == 0 || strcmp(loop->span, "loop") == 0)
        return ct_sentence_of("tick%s", ct_plural(loop->ticks));
    return ct_sentence_of("%.*s span%s", CT_SHORT_NAME(loop->span), ct_plural(loop->ticks));
}

static void print_loop(FILE *out, const struct ct_findings *findings,
                       const struct ct_tick_totals *loop, size_t top)
{
    const struct ct_sentence headline =
        ct_sentence_of("%s of %s %s on %s missed %s deadline.",
                       loop->misses ? ct_format_count(loop->misses).text : "None",
                       ct_format_count(loop->ticks).text, name_of_ticks(loop).text, loop->thread,
                       loop->misses > 1 ? "their" : "its");
    size_t count = 0;

    ct_print_line(out, "", &headline);
    for (size_t i = 0; i < findings->group_count; i++) {
        const struct ct_miss_group *group = findings->groups[i];

        if (group->worst.id.span != loop->span || group->worst.id.thread != loop->thread ||
            count++ >= top)
            continue;
        fputs(count == 1 ? "\n" : "", out);
        print_group(out, group, width_of(loop->misses));
    }
    if (count > top)
        fprintf(out, "and %s more cause%s, which --top 0 lists\n", CT_COUNTED(count - top));
}

static void print_hazard(FILE *out, const struct ct_hazard *hazard, int width)
{
    struct ct_sentence line = ct_sentence_of(
        "%.*s %s; %s%s, ", CT_SHORT_NAME(hazard->id.span), ct_describe_hazard(hazard).text,
        hazard->count > 1 ? "longest " : "", ct_format_duration(hazard->longest).text);
    const struct ct_sentence stack = ct_describe_stack(hazard->call.stack, 0);

    add_when(&line, &hazard->id);
    print_item(out, hazard->count, width, &line, &stack,
               hazard->call.stack && hazard->call.stack->count > 1);
}

static void print_hazards(FILE *out, const struct ct_findings *findings, size_t top)
{
    const size_t shown = CT_MIN(findings->hazard_count, top);
    uint64_t most = 0;

    if (shown)
        fprintf(out, "\n%s hazard%s inside a span with a deadline:\n\n",
                CT_COUNTED(findings->hazard_count));
    else if (!findings->unwatched_ticks)
        fprintf(out, "\nNo hazards, with %s watched.\n", ct_watch_list(findings->wrappers).text);
    for (size_t i = 0; i < shown; i++)
        most = CT_MAX(most, findings->hazards[i]->count);
    for (size_t i = 0; i < shown; i++)
        print_hazard(out, findings->hazards[i], width_of(most));
    if (findings->hazard_count > shown)
        fprintf(out, "and %s more, which --top 0 lists\n",
                ct_format_count(findings->hazard_count - shown).text);
}

static void print_deadlines(FILE *out, const struct ct_findings *findings, size_t top)
{
    if (findings->ticks == 0) {
        fputs(
            "The trace has no deadline. Mark the loop with CACTUS_TRACE_SCOPE_DEADLINE.\n"
            "With no marker, cactus-trace run finds only a loop that sleeps to an absolute time.\n",
            out);
        return;
    }
    for (size_t i = 0; i < findings->loop_count; i++) {
        if (!findings->loops[i]->has_deadline)
            continue;
        fputs(i && findings->loops[i - 1]->misses ? "\n" : "", out);
        print_loop(out, findings, findings->loops[i], top);
    }
    print_hazards(out, findings, top);
}

void ct_why_print(FILE *out, const struct ct_why *why, size_t top)
{
    ct_gaps_print(out, &why->gaps, true);
    print_deadlines(out, why->findings, top);
    ct_slow_flows_print(out, &why->flows, top);
}
