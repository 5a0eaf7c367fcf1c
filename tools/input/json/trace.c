/* What each phase of the Chrome format becomes. */
#include "input/json/trace.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/status.h"
#include "input/json/builder.h"

/* Samples, objects, memory dumps, clock syncs, contexts and links: the model has none of them. */
#define UNUSED_PHASES "PNODVvc()="

struct reader {
    struct ct_builder builder;
    uint64_t unused, odd_counters;
    char unused_phases[sizeof UNUSED_PHASES];
};

static const struct ct_json_value *field(const struct ct_builder *builder, enum ct_json_field which)
{
    return &builder->element->fields[which];
}

static int take_time(const struct ct_json_value *value, const char *key, int64_t *ns,
                     struct ct_error *error)
{
    if (!value->type)
        return CT_FAIL(error, EBADMSG, "it has no \"%s\"", key);
    if (!ct_json_micros(value, ns))
        return CT_FAIL(error, EBADMSG,
                       "\"%s\" must be a number of microseconds, within 146 years, not '%.40s'",
                       key, value->text);
    return 0;
}

/* The arguments by which we write what a begin's flags say. */
static void take_span_details(struct ct_builder *builder)
{
    struct ct_record *record = &builder->record;
    struct ct_json_arg *arg = ct_json_find_arg(builder->element, "cut");
    bool ours = *builder->source.file || builder->trace->cast.threads[record->thread].kind ||
                builder->trace->cast.has_start;
    struct ct_event budget;

    if (arg && arg->value.type == CT_JSON_BOOLEAN && CT_JSON_IS(&arg->value, "true")) {
        const struct ct_json_value *side = field(builder, CT_FIELD_CUT);

        record->cut = CT_JSON_IS(side, "begin")  ? CT_CUT_AT_BEGIN
                      : CT_JSON_IS(side, "both") ? CT_CUT_AT_BEGIN | CT_CUT_AT_END
                                                 : CT_CUT_AT_END;
        /* A range may not say; one that begins with its file was resumed there. */
        if (!side->type && builder->trace->cast.has_start &&
            record->time == builder->trace->cast.start)
            record->cut |= CT_CUT_AT_BEGIN;
        ct_builder_drop_arg(builder, arg);
    }
    if (!ours)
        return;
    if ((arg = ct_json_find_arg(builder->element, "id")) &&
        !ct_json_find_arg(builder->element, "budget_ns") &&
        ct_json_hex(&arg->value, &record->value)) {
        record->flags |= CT_ID;
        ct_builder_drop_arg(builder, arg);
    } else if ((arg = ct_json_find_arg(builder->element, "budget_ns")) &&
               arg->value.type == CT_JSON_NUMBER && *arg->value.text != '-' &&
               ct_json_number(&arg->value, &budget) && budget.flags != CT_REAL) {
        record->flags |= CT_BUDGET;
        record->value = budget.value.id;
        ct_builder_drop_arg(builder, arg);
    }
}

static int add_arrow(struct ct_builder *builder, enum ct_kind kind, uint64_t id, uint64_t scope,
                     struct ct_error *error)
{
    builder->record = (struct ct_record){.time = builder->record.time,
                                         .thread = builder->record.thread,
                                         .type = CT_RECORD_ARROW,
                                         .kind = (uint8_t)kind,
                                         .value = id};
    ct_builder_name(builder, field(builder, CT_FIELD_NAME)->text);
    ct_builder_set_text(builder, &scope, sizeof scope);
    return ct_builder_add(builder, false, error);
}

/* The other way to write a flow: on the span itself. */
static int add_bound_arrow(struct ct_builder *builder, struct ct_error *error)
{
    bool in = CT_JSON_IS(field(builder, CT_FIELD_FLOW_IN), "true");
    bool out = CT_JSON_IS(field(builder, CT_FIELD_FLOW_OUT), "true");

    if (!field(builder, CT_FIELD_BIND_ID)->type || !(in || out))
        return 0;
    return add_arrow(builder, in ? (out ? CT_FLOW_STEP : CT_FLOW_END) : CT_FLOW_BEGIN,
                     ct_json_id(field(builder, CT_FIELD_BIND_ID)), 0, error);
}

static int add_span(struct ct_builder *builder, enum ct_record_type type, struct ct_error *error)
{
    builder->record.type = (uint8_t)type;
    if (type != CT_RECORD_END) {
        take_span_details(builder);
        ct_builder_name_freely(builder);
    }

    int code = ct_builder_add(builder, true, error);

    return code ? code : add_bound_arrow(builder, error);
}

static int add_whole_span(struct ct_builder *builder, struct ct_error *error)
{
    const struct ct_json_value *given = field(builder, CT_FIELD_DURATION);
    int64_t duration = -1;
    int code = given->type ? take_time(given, "dur", &duration, error) : 0;

    builder->record.extent = duration < 0 ? UINT64_MAX : (uint64_t)duration + 1;
    if (code == 0 && builder->record.time + duration >= CT_JSON_TIME_MAX)
        code = CT_FAIL(error, EBADMSG, "it ends more than 146 years after time 0");
    return code ? code
                : add_span(builder, duration < 0 ? CT_RECORD_UNFINISHED : CT_RECORD_SPAN, error);
}

static int add_instant(struct ct_builder *builder, struct ct_error *error)
{
    uint64_t payload[CT_FIELDS_MAX];

    if (ct_builder_take_own_instant(builder, payload))
        return ct_builder_add(builder, false, error);
    builder->record.kind = CT_INSTANT;
    ct_builder_name_freely(builder);
    return ct_builder_add(builder, true, error);
}

static int add_counters(struct reader *reader, struct ct_error *error)
{
    struct ct_builder *builder = &reader->builder;
    const struct ct_json_value *id = field(builder, CT_FIELD_ID);
    const char *group = field(builder, CT_FIELD_NAME)->text;
    char name[CT_SITE_TEXT_MAX + 4];
    int code = 0;

    reader->odd_counters += builder->element->arg_count == 0;
    for (size_t i = 0; i < builder->element->arg_count && code == 0; i++) {
        const struct ct_json_arg *arg = &builder->element->args[i];
        bool plain = CT_JSON_IS(&arg->key, "value");
        struct ct_event event;

        if (!ct_json_number(&arg->value, &event)) {
            reader->odd_counters++;
            continue;
        }
        if (id->type || !plain)
            snprintf(name, sizeof name, "%s%s%s%s%s%s", group, id->type ? "[" : "", id->text,
                     id->type ? "]" : "", plain ? "" : " ", plain ? "" : arg->key.text);
        ct_builder_name(builder, id->type || !plain ? name : group);
        builder->record.kind = CT_COUNTER;
        builder->record.flags = event.flags;
        builder->record.value = event.value.id;
        code = ct_builder_add(builder, false, error);
    }
    return code;
}

static uint64_t hash_field(const struct ct_builder *builder, uint64_t seed,
                           enum ct_json_field which)
{
    return ct_hash_bytes(seed, field(builder, which)->text, field(builder, which)->length);
}

/* An id means something only within its category and scope, and a local one within its process. */
static int take_id(const struct ct_builder *builder, uint64_t *id, uint64_t *scope,
                   struct ct_error *error)
{
    const struct ct_json_value *local = field(builder, CT_FIELD_LOCAL_ID);
    uint64_t process = builder->trace->cast.threads[builder->record.thread].process;

    *id = ct_json_id(local->type ? local : field(builder, CT_FIELD_ID));
    *scope = hash_field(builder, local->type ? process + 1 : 0, CT_FIELD_CATEGORY);
    *scope = hash_field(builder, *scope, CT_FIELD_SCOPE);
    if (!local->type && !field(builder, CT_FIELD_ID)->type)
        return CT_FAIL(error, EBADMSG, "phase \"%s\" needs an \"id\"",
                       field(builder, CT_FIELD_PHASE)->text);
    return 0;
}

static int add_range(struct ct_builder *builder, bool begins, struct ct_error *error)
{
    struct ct_thread_table_thread *thread = &builder->trace->cast.threads[builder->record.thread];
    uint64_t id;
    uint64_t scope;
    int code = take_id(builder, &id, &scope, error);

    if (code)
        return code;
    /* Ours are packed into lanes already, and have the lane as their id. */
    if ((thread->tid >= CT_LANE_TID || builder->trace->cast.has_start) &&
        id == (uint64_t)thread->tid && !thread->has_whole_spans &&
        field(builder, CT_FIELD_LOCAL_ID)->type) {
        thread->kind = CT_RANGE_LANE;
        return add_span(builder, begins ? CT_RECORD_BEGIN : CT_RECORD_END, error);
    }
    builder->record.type = begins ? CT_RECORD_RANGE_BEGIN : CT_RECORD_RANGE_END;
    builder->record.value = id;
    ct_builder_name(builder, field(builder, CT_FIELD_NAME)->text);
    ct_builder_set_text(builder, &scope, sizeof scope);
    code = ct_builder_add(builder, true, error);
    return code ? code : add_bound_arrow(builder, error);
}

static int add_flow(struct ct_builder *builder, enum ct_kind kind, struct ct_error *error)
{
    uint64_t id;
    uint64_t scope;
    int code = take_id(builder, &id, &scope, error);

    if (code || (builder->trace->has_markers && CT_JSON_IS(field(builder, CT_FIELD_NAME), "flow") &&
                 CT_JSON_IS(field(builder, CT_FIELD_CATEGORY), "flow")))
        return code;
    return add_arrow(builder, kind, id, hash_field(builder, scope, CT_FIELD_NAME), error);
}

static int add_by_phase(struct reader *reader, char phase, struct ct_error *error)
{
    struct ct_builder *builder = &reader->builder;

    switch (phase) {
    case 'X':
        return add_whole_span(builder, error);
    case 'B':
    case 'E':
        return add_span(builder, phase == 'B' ? CT_RECORD_BEGIN : CT_RECORD_END, error);
    case 'C':
        return add_counters(reader, error);
    case 'b':
    case 'S':
        return add_range(builder, true, error);
    case 'e':
    case 'F':
        return add_range(builder, false, error);
    case 's':
        return add_flow(builder, CT_FLOW_BEGIN, error);
    case 't':
        return add_flow(builder, CT_FLOW_STEP, error);
    case 'f':
        return add_flow(builder, CT_FLOW_END, error);
    default:
        return add_instant(builder, error);
    }
}

static int visit(struct ct_json_element *element, void *context, struct ct_error *error)
{
    struct reader *reader = context;
    struct ct_builder *builder = &reader->builder;
    const struct ct_json_value *phase = &element->fields[CT_FIELD_PHASE];

    if (!phase->type)
        return CT_FAIL(error, EBADMSG, "it has no \"ph\"");
    if (phase->length != 1 || strspn(phase->text, "XBECbSeFstfiInTpRM" UNUSED_PHASES) != 1)
        return CT_FAIL(error, EBADMSG, "the Chrome format has no phase '%.20s'", phase->text);
    if (*phase->text == 'M')
        return ct_thread_table_take_metadata(&builder->trace->cast, element, error);
    if (strchr(UNUSED_PHASES, *phase->text)) {
        reader->unused++;
        if (!strchr(reader->unused_phases, *phase->text))
            reader->unused_phases[strlen(reader->unused_phases)] = *phase->text;
        return 0;
    }

    int thread = ct_thread_table_thread(&builder->trace->cast, element, error);

    if (thread < 0)
        return thread;
    builder->element = element;
    builder->record = (struct ct_record){.thread = (uint32_t)thread, .type = CT_RECORD_POINT};
    ct_builder_take_source(builder);

    int code = take_time(field(builder, CT_FIELD_TIME), "ts", &builder->record.time, error);

    return code ? code : add_by_phase(reader, *phase->text, error);
}

static void warn(const struct reader *reader, const struct ct_json_trace *trace)
{
    if (reader->unused)
        ct_cli_warn("%s: events left out, of phases that are not read (%s): %" PRIu64, trace->name,
                    reader->unused_phases, reader->unused);
    if (reader->odd_counters)
        ct_cli_warn("%s: counter events left out, for want of a number: %" PRIu64, trace->name,
                    reader->odd_counters);
    if (reader->builder.names_ran_out)
        ct_cli_warn("%s has too many different names; the later ones read \"%s\"", trace->name,
                    ct_site(CT_OVERFLOW_SITE)->name);
    if (trace->shift)
        ct_cli_warn("%s has negative times, so all are moved later by %" PRIu64 " ns", trace->name,
                    trace->shift);
}

static int finish(struct ct_json_trace *trace, struct ct_error *error)
{
    if (trace->cast.has_start)
        trace->first_time = CT_MIN(trace->first_time, trace->cast.start);
    if (trace->first_time == INT64_MAX)
        trace->first_time = 0;
    trace->last_time = CT_MAX(trace->last_time, trace->first_time);
    trace->shift = trace->first_time < 0 ? (uint64_t)-trace->first_time : 0;

    int code = ct_thread_table_finish(&trace->cast, trace->digest, error);

    if (code == 0)
        code = ct_sorter_finish(trace->sorter, error);
    return code ? code : ct_json_trace_pair(trace, error);
}

int ct_json_trace_read(struct ct_json_trace *trace, struct ct_input_file *bytes,
                       struct ct_error *error)
{
    struct reader reader = {.builder.trace = trace};

    ct_thread_table_init(&trace->cast);
    trace->name = bytes->name;
    trace->first_time = INT64_MAX;
    trace->last_time = INT64_MIN;
    if (!(trace->sorter = ct_sorter_new()))
        return CT_FAIL_MEMORY(error);

    int code = ct_json_read_elements(bytes, visit, &reader, error);

    if (code == 0 && (code = finish(trace, error)) == 0)
        warn(&reader, trace);
    ct_buffer_free(&reader.builder.packed);
    return code;
}

void ct_json_trace_free(struct ct_json_trace *trace)
{
    ct_sorter_free(trace->sorter);
    ct_thread_table_free(&trace->cast);
}
