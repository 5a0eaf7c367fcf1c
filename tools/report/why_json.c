/* `why --json`. Users' scripts rely on these keys. */
#include <inttypes.h>

#include "causes/words.h"
#include "report/why.h"
#include "table/cell.h"

static void put_text(FILE *out, const char *key, const char *text)
{
    fprintf(out, ", \"%s\": ", key);
    if (text)
        ct_print_escaped(out, "", CT_STYLE_JSON, text);
    else
        fputs("null", out);
}

static void put_number(FILE *out, const char *key, uint64_t number)
{
    fprintf(out, ", \"%s\": %" PRIu64, key, number);
}

static void put_flag(FILE *out, const char *key, bool flag)
{
    fprintf(out, ", \"%s\": %s", key, flag ? "true" : "false");
}

static void open_with_cause(FILE *out, const char *before, const struct ct_part *part)
{
    fprintf(out, "%s{\"cause\": \"%s\"", before, ct_cause_name(part->cause));
    put_text(out, "culprit", part->culprit);
}

static const char *before_item(size_t index)
{
    return index ? ",\n    " : "\n    ";
}

static void put_id(FILE *out, const struct ct_tick_id *id)
{
    put_text(out, "span", id->span);
    put_text(out, "thread", id->thread);
    fprintf(out, ", \"pid\": %" PRId32 ", \"tid\": %" PRId32, id->pid, id->tid);
    put_number(out, "at_ns", id->begin);
    if (id->file)
        put_text(out, "trace", id->file);
}

static void put_stack(FILE *out, const char *key, const struct ct_call_stack *stack, size_t first)
{
    fprintf(out, ", \"%s\": [", key);
    for (size_t i = first; stack && i < stack->count; i++)
        ct_print_escaped(out, i > first ? ", " : "", CT_STYLE_JSON,
                         ct_frame_function(stack->frames[i]));
    fputs("]", out);
}

static void put_source(FILE *out, const struct ct_call_stack *stack, size_t frame)
{
    const struct ct_site *site = ct_site(stack ? stack->frames[frame] : CT_NO_SITE);

    if (!*site->file)
        return;
    put_text(out, "file", site->file);
    put_number(out, "line", site->line);
}

static void put_call(FILE *out, const struct ct_wrapped_call *call)
{
    const struct ct_holder *holder = &call->holder;

    if (call->function)
        put_text(out, "call", call->function);
    if (call->bytes)
        put_number(out, "bytes", call->bytes);
    if (call->cause != CT_CAUSE_LOCK)
        return;
    put_number(out, "lock", call->address);
    put_text(out, "holder_span", holder->span);
    put_text(out, "holder_call", holder->call);
    put_stack(out, "holder_stack", holder->stack, 0);
    put_text(out, "holder_preempted_by", holder->preemptor.name);
    put_number(out, "holder_preempted_ns", holder->preempted);
}

static void put_miss(FILE *out, const char *before, const struct ct_miss *miss)
{
    const struct ct_part *cause = miss->parts;

    open_with_cause(out, before, cause);
    put_id(out, &miss->id);
    put_number(out, "late_ns", miss->late);
    put_flag(out, "unfinished", miss->is_unfinished);
    put_flag(out, "guess", cause->is_guess);
    put_flag(out, "inversion", cause->call.holder.is_inversion);
    put_stack(out, "stack", cause->stack, cause->first_frame);
    put_source(out, cause->stack, cause->first_frame);
    put_call(out, &cause->call);
    put_text(out, "text", ct_describe_miss(miss).text);
    fputs(", \"parts\": [", out);
    for (const struct ct_part *part = miss->parts; part < miss->parts + miss->part_count; part++) {
        open_with_cause(out, part == miss->parts ? "" : ", ", part);
        put_number(out, "ns", part->time);
        fputs(part->is_guess ? ", \"guess\": true}" : "}", out);
    }
    fputs("]}", out);
}

static bool has_same_cause(const struct ct_miss_group *a, const struct ct_miss_group *b)
{
    return a->worst.parts->cause == b->worst.parts->cause &&
           a->worst.parts->culprit == b->worst.parts->culprit;
}

/* The groups are of one loop each, and the worst comes first. */
static void put_causes(FILE *out, const struct ct_findings *findings)
{
    for (size_t i = 0, written = 0; i < findings->group_count; i++) {
        const struct ct_miss_group *group = findings->groups[i];
        uint64_t count = 0;
        size_t first = i;

        for (size_t other = 0; other < findings->group_count; other++) {
            if (has_same_cause(group, findings->groups[other])) {
                count += findings->groups[other]->count;
                first = CT_MIN(first, other);
            }
        }
        if (first != i)
            continue;
        open_with_cause(out, before_item(written++), group->worst.parts);
        put_number(out, "count", count);
        put_number(out, "worst_ns", group->worst.late);
        fputs("}", out);
    }
}

static void put_hazard(FILE *out, const char *before, const struct ct_hazard *hazard)
{
    const struct ct_wrapped_call *call = &hazard->call;

    fprintf(out, "%s{\"cause\": \"%s\"", before, ct_cause_name(call->cause));
    put_text(out, "function", call->stack ? ct_frame_function(call->stack->frames[0]) : NULL);
    put_source(out, call->stack, 0);
    put_call(out, call);
    put_id(out, &hazard->id);
    put_number(out, "count", hazard->count);
    put_number(out, "worst_ns", hazard->longest);
    put_stack(out, "stack", call->stack, 0);
    fputs("}", out);
}

void ct_why_print_json(FILE *out, const struct ct_why *why)
{
    const struct ct_findings *findings = why->findings;

    fputs("{\n  ", out);
    ct_gaps_print_json(out, &why->gaps);
    fprintf(out, ",\n  \"ticks\": %" PRIu64, findings->ticks);
    put_number(out, "misses", findings->miss_count);
    put_number(out, "late_omitted", findings->miss_count - findings->kept_count);
    put_number(out, "ticks_without_wrappers", findings->unwatched_ticks);
    fputs(",\n  \"late\": [", out);
    for (size_t i = 0; i < findings->kept_count; i++)
        put_miss(out, before_item(i), findings->misses[i]);
    fputs("],\n  \"causes\": [", out);
    put_causes(out, findings);
    fputs("],\n  \"hazards\": [", out);
    for (size_t i = 0; i < findings->hazard_count; i++)
        put_hazard(out, before_item(i), findings->hazards[i]);
    fputs("],\n  \"flows\": [", out);
    ct_slow_flows_print_json(out, &why->flows);
    fprintf(out, "],\n  \"flows_truncated\": %s\n}\n", why->flows.truncated ? "true" : "false");
}
