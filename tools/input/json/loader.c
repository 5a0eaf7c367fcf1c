/* Opens a Chrome JSON file: makes records of each event according to its phase, and sorts them. */
#include <inttypes.h>
#include <stdio.h>

#include "cli/progress.h"
#include "cli/status.h"
#include "input/json/record_builder.h"
#include "input/json/replay.h"
#include "input/json/span_pairing.h"
#include "input/readers.h"

#define RANGE_PHASES "bSeF"
#define FLOW_PHASES "stf"
#define INSTANT_PHASES "iInTpR"

/* Samples, objects, memory dumps, clock syncs, contexts and links: we have no events for them. */
#define SKIPPED_PHASES "PNODVvc()="

struct loader {
    struct ct_json_builder builder;
    uint64_t skipped, counters_without_number;  /* counts for the warnings */
    char skipped_phases[sizeof SKIPPED_PHASES]; /* those that the file has */
};

static const struct ct_json_value *member(const struct ct_json_builder *builder,
                                          enum ct_json_member which)
{
    return &builder->element->members[which];
}

static int read_time(const struct ct_json_value *value, const char *key, int64_t *ns,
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

/* Turns the arguments "cut", and in our own files "id" and "budget_ns", back into flags. */
static void extract_span_details(struct ct_json_builder *builder)
{
    const struct ct_thread_table *table = &builder->trace->table;
    struct ct_json_element *element = builder->element;
    struct ct_json_record *record = &builder->record;
    struct ct_json_arg *arg = ct_json_find_arg(element, "cut");
    bool ours = *builder->source.file || table->threads[record->thread].kind || table->has_start;
    struct ct_event budget;

    if (arg && arg->value.type == CT_JSON_BOOLEAN && CT_JSON_IS(&arg->value, "true")) {
        const struct ct_json_value *side = member(builder, CT_MEMBER_CUT);

        record->cut = CT_JSON_IS(side, "begin")  ? CT_CUT_AT_BEGIN
                      : CT_JSON_IS(side, "both") ? CT_CUT_AT_BEGIN | CT_CUT_AT_END
                                                 : CT_CUT_AT_END;
        /* A range may lack the side. If it begins when its file does, it was resumed there. */
        if (!side->type && table->has_start && record->time == table->start)
            record->cut |= CT_CUT_AT_BEGIN;
        ct_json_remove_arg(element, arg);
    }
    if (!ours)
        return;
    if ((arg = ct_json_find_arg(element, "id")) && !ct_json_find_arg(element, "budget_ns") &&
        ct_json_hex(&arg->value, &record->value)) {
        record->flags |= CT_ID;
        ct_json_remove_arg(element, arg);
    } else if ((arg = ct_json_find_arg(element, "budget_ns")) &&
               arg->value.type == CT_JSON_NUMBER && *arg->value.text != '-' &&
               ct_json_number(&arg->value, &budget) && budget.flags != CT_REAL) {
        record->flags |= CT_BUDGET;
        record->value = budget.value.id;
        ct_json_remove_arg(element, arg);
    }
}

static void add_flow_marker(struct ct_json_builder *builder, enum ct_kind kind, uint64_t id,
                            uint64_t scope)
{
    builder->record = (struct ct_json_record){.time = builder->record.time,
                                              .thread = builder->record.thread,
                                              .type = CT_JSON_FLOW,
                                              .depth = kind == CT_FLOW_END, /* after its steps */
                                              .kind = (uint8_t)kind,
                                              .value = id};
    ct_json_set_site(builder, member(builder, CT_MEMBER_NAME)->text);
    ct_json_set_text(builder, &scope, sizeof scope);
    ct_json_submit(builder, false);
}

/* A flow marker may also be written on a span, with "bind_id", "flow_in" and "flow_out". */
static void add_bound_flow(struct ct_json_builder *builder)
{
    bool in = CT_JSON_IS(member(builder, CT_MEMBER_FLOW_IN), "true");
    bool out = CT_JSON_IS(member(builder, CT_MEMBER_FLOW_OUT), "true");

    if (member(builder, CT_MEMBER_BIND_ID)->type && (in || out))
        add_flow_marker(builder, in ? (out ? CT_FLOW_STEP : CT_FLOW_END) : CT_FLOW_BEGIN,
                        ct_json_id(member(builder, CT_MEMBER_BIND_ID)), 0);
}

static void add_span(struct ct_json_builder *builder, enum ct_json_record_type type)
{
    builder->record.type = (uint8_t)type;
    if (type != CT_JSON_END) {
        extract_span_details(builder);
        ct_json_set_name(builder);
    }

    ct_json_submit(builder, true);
    add_bound_flow(builder);
}

/* For a "B" or an "E". */
static void add_edge(struct ct_json_builder *builder, bool is_begin)
{
    struct ct_edge_order *order = &builder->trace->table.threads[builder->record.thread].edges;
    const struct ct_json_value *name = member(builder, CT_MEMBER_NAME);
    const struct ct_edge edge = {builder->record.time, ct_json_name_hash(name->text, name->length)};

    builder->record.place = order->count;
    builder->record.value = is_begin ? 0 : edge.name;
    ct_edge_order_add(order, edge, is_begin);
    add_span(builder, is_begin ? CT_JSON_BEGIN : CT_JSON_END);
}

/* How much later our own output has put an edge of the span, for readers that parse doubles. */
static int64_t moved_by(const struct ct_json_builder *builder, enum ct_json_member edge)
{
    int64_t ns;

    return member(builder, edge)->type && ct_json_integer(member(builder, edge), &ns) && ns > 0 &&
                   ns <= builder->record.time
               ? ns
               : 0;
}

static int add_complete_span(struct ct_json_builder *builder, struct ct_error *error)
{
    const struct ct_json_value *given = member(builder, CT_MEMBER_DURATION);
    int64_t duration = -1;
    int code = given->type ? read_time(given, "dur", &duration, error) : 0;

    if (code == 0 && duration >= 0) {
        const int64_t begin_moved = moved_by(builder, CT_MEMBER_BEGIN_MOVED);

        duration = CT_MAX(duration + begin_moved - moved_by(builder, CT_MEMBER_END_MOVED), 0);
        builder->record.time -= begin_moved;
    }
    builder->record.extent = duration < 0 ? UINT64_MAX : (uint64_t)duration + 1;
    if (code == 0 && builder->record.time + duration >= CT_JSON_TIME_MAX)
        code = CT_FAIL(error, EBADMSG, "it ends more than 146 years after time 0");
    if (code == 0)
        add_span(builder, duration < 0 ? CT_JSON_UNFINISHED : CT_JSON_SPAN);
    return code;
}

/* Each argument is a counter of its own, named "NAME[ID] KEY". The key "value" is left out. */
static void add_counters(struct loader *loader)
{
    struct ct_json_builder *builder = &loader->builder;
    const struct ct_json_value *id = member(builder, CT_MEMBER_ID);
    const char *group = member(builder, CT_MEMBER_NAME)->text;
    char name[CT_SITE_TEXT_MAX + 4];

    loader->counters_without_number += builder->element->arg_count == 0;
    for (size_t i = 0; i < builder->element->arg_count; i++) {
        const struct ct_json_arg *arg = &builder->element->args[i];
        bool plain = CT_JSON_IS(&arg->key, "value");
        struct ct_event event;

        if (!ct_json_number(&arg->value, &event)) {
            loader->counters_without_number++;
            continue;
        }
        if (id->type || !plain)
            snprintf(name, sizeof name, "%s%s%s%s%s%s", group, id->type ? "[" : "", id->text,
                     id->type ? "]" : "", plain ? "" : " ", plain ? "" : arg->key.text);
        ct_json_set_site(builder, id->type || !plain ? name : group);
        builder->record.kind = CT_COUNTER;
        builder->record.flags = event.flags;
        builder->record.value = event.value.id;
        ct_json_submit(builder, false);
    }
}

static uint64_t hash_member(const struct ct_json_builder *builder, uint64_t seed,
                            enum ct_json_member which)
{
    return ct_hash_bytes(seed, member(builder, which)->text, member(builder, which)->length);
}

/* An id is unique only within its category and scope, and a local id within its process too. */
static uint64_t read_id(const struct ct_json_builder *builder, uint64_t *scope)
{
    const struct ct_json_value *local = member(builder, CT_MEMBER_LOCAL_ID);
    uint64_t process = builder->trace->table.threads[builder->record.thread].process;

    *scope = hash_member(builder, local->type ? process + 1 : 0, CT_MEMBER_CATEGORY);
    *scope = hash_member(builder, *scope, CT_MEMBER_SCOPE);
    return ct_json_id(local->type ? local : member(builder, CT_MEMBER_ID));
}

static void add_range(struct ct_json_builder *builder, bool begins)
{
    struct ct_json_thread *thread = &builder->trace->table.threads[builder->record.thread];
    uint64_t scope;
    uint64_t id = read_id(builder, &scope);

    /* Our own ranges are on lanes already, with the lane's tid as their id, so they just nest. */
    if ((thread->tid >= CT_LANE_TID || builder->trace->table.has_start) &&
        id == (uint64_t)thread->tid && !thread->has_complete_spans &&
        member(builder, CT_MEMBER_LOCAL_ID)->type) {
        thread->kind = CT_RANGE_LANE;
        add_span(builder, begins ? CT_JSON_BEGIN : CT_JSON_END);
        return;
    }
    builder->record.type = begins ? CT_JSON_RANGE_BEGIN : CT_JSON_RANGE_END;
    builder->record.value = id;
    ct_json_set_site(builder, member(builder, CT_MEMBER_NAME)->text);
    ct_json_set_text(builder, &scope, sizeof scope);
    ct_json_submit(builder, true);
    add_bound_flow(builder);
}

static void add_flow(struct ct_json_builder *builder, enum ct_kind kind)
{
    uint64_t scope;
    uint64_t id = read_id(builder, &scope);

    /* In our own files, an arrow only repeats the instant before it. */
    if (!builder->trace->has_markers || !CT_JSON_IS(member(builder, CT_MEMBER_NAME), "flow") ||
        !CT_JSON_IS(member(builder, CT_MEMBER_CATEGORY), "flow"))
        add_flow_marker(builder, kind, id, hash_member(builder, scope, CT_MEMBER_NAME));
}

static int add_by_phase(struct loader *loader, char phase, struct ct_error *error)
{
    struct ct_json_builder *builder = &loader->builder;

    if (phase == 'X')
        return add_complete_span(builder, error);
    if (phase == 'B' || phase == 'E')
        add_edge(builder, phase == 'B');
    else if (phase == 'C')
        add_counters(loader);
    else if (!strchr(RANGE_PHASES FLOW_PHASES, phase))
        ct_json_submit_instant(builder);
    else if (!member(builder, CT_MEMBER_LOCAL_ID)->type && !member(builder, CT_MEMBER_ID)->type)
        return CT_FAIL(error, EBADMSG, "phase \"%c\" needs an \"id\"", phase);
    else if (strchr(RANGE_PHASES, phase))
        add_range(builder, phase == 'b' || phase == 'S');
    else
        add_flow(builder, phase == 's' ? CT_FLOW_BEGIN : phase == 't' ? CT_FLOW_STEP : CT_FLOW_END);
    return 0;
}

static int load_element(struct ct_json_element *element, void *context, struct ct_error *error)
{
    struct loader *loader = context;
    struct ct_json_builder *builder = &loader->builder;
    const struct ct_json_value *phase = &element->members[CT_MEMBER_PHASE];

    if (!phase->type)
        return CT_FAIL(error, EBADMSG, "it has no \"ph\"");
    if (phase->length != 1 || !*phase->text ||
        !strchr("XBECM" RANGE_PHASES FLOW_PHASES INSTANT_PHASES SKIPPED_PHASES, *phase->text))
        return CT_FAIL(error, EBADMSG, "the Chrome format has no phase '%.20s'", phase->text);
    if (*phase->text == 'M')
        return ct_thread_table_read_metadata(&builder->trace->table, element, error);
    if (strchr(SKIPPED_PHASES, *phase->text)) {
        loader->skipped++;
        if (!strchr(loader->skipped_phases, *phase->text))
            loader->skipped_phases[strlen(loader->skipped_phases)] = *phase->text;
        return 0;
    }

    int thread = ct_thread_table_find_thread(&builder->trace->table, element, error);
    if (thread < 0)
        return thread;
    builder->element = element;
    builder->record = (struct ct_json_record){.thread = (uint32_t)thread, .type = CT_JSON_POINT};
    ct_json_extract_source(builder);

    int code = read_time(member(builder, CT_MEMBER_TIME), "ts", &builder->record.time, error);
    if (code == 0)
        code = add_by_phase(loader, *phase->text, error);
    return code ? code : ct_json_sorter_check(&builder->trace->sorter, error);
}

static void warn(const struct loader *loader, const struct ct_json_trace *trace)
{
    if (loader->skipped)
        ct_cli_warn("%s: events left out, of phases that are not read (%s): %" PRIu64, trace->name,
                    loader->skipped_phases, loader->skipped);
    if (trace->ambiguous_ends)
        ct_cli_warn("%s: ends that are ambiguous, since they may close a span that begins at the "
                    "same time or the one before it: %" PRIu64,
                    trace->name, trace->ambiguous_ends);
    if (loader->counters_without_number)
        ct_cli_warn("%s: counter events left out, for want of a number: %" PRIu64, trace->name,
                    loader->counters_without_number);
    if (loader->builder.sites_ran_out)
        ct_cli_warn("%s has too many different names; the later ones read \"%s\"", trace->name,
                    ct_site(CT_OVERFLOW_SITE)->name);
    if (trace->shift)
        ct_cli_warn("%s has negative times, so all are moved later by %" PRIu64 " ns", trace->name,
                    trace->shift);
}

/*
 * Other tools may leave out the closing bracket, but our own files lack it only after a death. So
 * those get a CT_CRASH, and another tool's gets a CT_GAP only if it was cut.
 */
static int mark_missing_end(struct ct_json_builder *builder, enum ct_json_ending ending,
                            struct ct_error *error)
{
    static const struct ct_gap gap = {.cause = CT_GAP_NO_END};
    struct ct_json_trace *trace = builder->trace;
    const bool is_ours = trace->table.has_start;

    if (ending == CT_JSON_CLOSED || (ending == CT_JSON_LEFT_OPEN && !is_ours))
        return 0;

    const int thread = ct_thread_table_first_thread(&trace->table, error);

    if (thread < 0)
        return thread;
    builder->record = (struct ct_json_record){
        .time = is_ours || !trace->record_count ? CT_MAX(trace->last_time, trace->table.start)
                                                : trace->last_time,
        .type = CT_JSON_POINT,
        .kind = is_ours ? CT_CRASH : CT_GAP,
    };
    if (is_ours)
        ct_json_set_text(builder, CT_CAUSE_NO_END, strlen(CT_CAUSE_NO_END));
    else
        ct_json_set_text(builder, &gap, sizeof gap);
    ct_json_submit(builder, false);
    return 0;
}

static int finish(struct ct_json_trace *trace, struct ct_error *error)
{
    if (trace->table.has_start)
        trace->first_time = CT_MIN(trace->first_time, trace->table.start);
    if (trace->first_time == INT64_MAX)
        trace->first_time = 0;
    trace->last_time = CT_MAX(trace->last_time, trace->first_time);
    if (trace->table.has_stop)
        trace->last_time = CT_MAX(trace->last_time, trace->table.stop);
    trace->shift = trace->first_time < 0 ? (uint64_t)-trace->first_time : 0;

    ct_thread_table_finish(&trace->table, trace->digest);
    ct_json_sorter_finish(&trace->sorter);

    int code = ct_json_pair_spans(trace, error);
    return code ? code : ct_json_sorter_check(&trace->sorter, error);
}

int ct_json_input_open(struct ct_input **result, struct ct_input_file *file, struct ct_error *error)
{
    struct loader loader = {0};
    struct ct_input *input = *result = ct_json_replay_new(&loader.builder.trace);
    struct ct_json_trace *trace = loader.builder.trace;

    input->name = trace->name = file->name;
    input->size = file->size / 4; /* a replay takes about a quarter as long as loading */
    ct_progress_expect(file->size + input->size);
    trace->first_time = INT64_MAX;
    trace->last_time = INT64_MIN;

    enum ct_json_ending ending;
    int code = ct_json_read_elements(file, load_element, &loader, &ending, error);

    if (code == 0)
        code = mark_missing_end(&loader.builder, ending, error);
    ct_buffer_free(&loader.builder.packed);
    if (code || (code = finish(trace, error)))
        return code;
    warn(&loader, trace);
    input->origin = input->window.time = ct_json_trace_time(trace, trace->first_time);
    input->end = ct_json_trace_time(trace, trace->last_time);
    input->end_is_estimate = !trace->table.has_stop;
    input->first_piece = trace->table.first_piece;
    input->last_piece = trace->table.last_piece;
    if (trace->table.process_count)
        input->window.process = trace->table.processes[0].info;
    return 0;
}
