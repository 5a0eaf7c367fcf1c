#include "sql/misses.h"

#include "analysis/analyse.h"
#include "causes/words.h"

static void put_miss(const struct ct_miss *miss, void *context)
{
    struct ct_sql_misses *misses = context;
    const struct ct_part *cause = miss->parts;
    const struct ct_sentence stack = ct_describe_stack(cause->stack, cause->first_frame),
                             text = ct_describe_miss(miss);
    const struct ct_cell id = CT_SQL_NUMBER(++misses->count);

    CT_SQL_ROW(misses->writer, CT_SQL_MISS, id, ct_text_cell(miss->id.span),
               CT_SQL_NUMBER(miss->id.begin), CT_SQL_NUMBER(miss->late),
               ct_text_cell(ct_cause_name(cause->cause)), ct_sql_text_or_null(cause->culprit),
               CT_SQL_NUMBER(cause->is_guess), CT_SQL_NUMBER(cause->call.holder.is_inversion),
               ct_sql_text_or_null(stack.text), ct_text_cell(text.text), CT_INT_CELL(miss->id.pid),
               CT_INT_CELL(miss->id.tid));
    for (const struct ct_part *part = miss->parts; part < miss->parts + miss->part_count; part++)
        CT_SQL_ROW(misses->writer, CT_SQL_MISS_PART, id, ct_text_cell(ct_cause_name(part->cause)),
                   ct_sql_text_or_null(part->culprit), CT_SQL_NUMBER(part->time));
}

static void put_hazard(struct ct_sql_writer *writer, const struct ct_hazard *hazard)
{
    const struct ct_wrapped_call *call = &hazard->call;
    const struct ct_site *place = ct_site(call->stack ? call->stack->frames[0] : CT_NO_SITE);
    const struct ct_sentence stack = ct_describe_stack(call->stack, 0);

    CT_SQL_ROW(writer, CT_SQL_HAZARD, ct_text_cell(ct_cause_name(call->cause)),
               ct_text_cell(call->function), ct_sql_text_or_null(place->name),
               ct_sql_text_or_null(place->file),
               ct_cell_if(place->line, CT_SQL_NUMBER(place->line)), CT_SQL_NUMBER(hazard->count),
               ct_text_cell(hazard->id.span), CT_SQL_NUMBER(hazard->id.begin),
               CT_SQL_NUMBER(hazard->longest), ct_sql_text_or_null(stack.text),
               CT_INT_CELL(hazard->id.pid), CT_INT_CELL(hazard->id.tid));
}

static void put_gap(const struct ct_found_gap *found, void *writer)
{
    const struct ct_gap *gap = &found->gap;

    CT_SQL_ROW(writer, CT_SQL_GAP, CT_SQL_NUMBER(found->time),
               ct_cell_if(gap->flags & CT_GAP_HAS_END, CT_SQL_NUMBER(gap->duration)),
               ct_text_cell(ct_gap_cause_names[gap->cause]),
               ct_cell_if(gap->flags & CT_GAP_HAS_COUNT, CT_SQL_NUMBER(gap->events)),
               CT_INT_CELL(found->pid));
}

static void put_path(const struct ct_analysed_path *path, void *writer)
{
    if (path->is_hop || path->is_from_begin)
        CT_SQL_ROW(writer, CT_SQL_PATH, CT_SQL_NUMBER(path->flow), ct_text_cell(path->series->name),
                   ct_text_cell(path->from), ct_text_cell(path->to), CT_SQL_NUMBER(path->start),
                   CT_SQL_NUMBER(path->duration), CT_SQL_NUMBER(path->is_hop),
                   CT_INT_CELL(path->thread->pid), CT_INT_CELL(path->thread->tid));
}

void ct_sql_misses_init(struct ct_sql_misses *misses, struct ct_sql_writer *writer)
{
    struct ct_findings *findings = ct_findings_new();
    const struct ct_analysis_options options = {
        .on_gap = put_gap, .on_path = put_path, .context = writer, .findings = findings};

    findings->on_miss = put_miss;
    findings->context = misses;
    *misses = (struct ct_sql_misses){ct_analysis_new(&options), writer, 0};
}

void ct_sql_misses_finish(struct ct_sql_misses *misses)
{
    const struct ct_findings *findings = misses->analysis->findings;

    for (size_t i = 0; i < findings->hazard_count; i++)
        put_hazard(misses->writer, findings->hazards[i]);
}

void ct_sql_misses_free(struct ct_sql_misses *misses)
{
    struct ct_findings *findings = misses->analysis->findings;

    ct_analysis_free(misses->analysis);
    ct_findings_free(findings);
}
