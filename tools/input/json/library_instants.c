/* The instants that our Chrome sink writes for events that the format has no word for. */
#include "input/json/builder.h"

static const struct ct_json_value *arg(struct ct_builder *builder, const char *key)
{
    return ct_json_arg_value(builder->element, key);
}

static bool is_true(struct ct_builder *builder, const char *key)
{
    return arg(builder, key)->type == CT_JSON_BOOLEAN && CT_JSON_IS(arg(builder, key), "true");
}

static bool count(struct ct_builder *builder, const char *key, uint64_t *value)
{
    const struct ct_json_value *given = arg(builder, key);
    struct ct_event event;

    if (!ct_json_number(given, &event) || event.flags == CT_REAL || *given->text == '-')
        return false;
    *value = event.value.id;
    return true;
}

static bool as_loss(struct ct_builder *builder, void *payload)
{
    struct ct_loss loss;

    if (!count(builder, "spans", &loss.spans) || !count(builder, "events", &loss.events))
        return false;
    builder->record.kind = CT_DROPPED;
    ct_builder_set_text(builder, memcpy(payload, &loss, sizeof loss), sizeof loss);
    return true;
}

static bool as_overrun(struct ct_builder *builder, struct ct_overrun *overrun)
{
    *overrun = (struct ct_overrun){.flags = is_true(builder, "still_open") ? CT_STILL_OPEN : 0};
    if (!count(builder, "budget_ns", &overrun->budget) ||
        !count(builder, "elapsed_ns", &overrun->elapsed))
        return false;
    if (count(builder, "preempted_ns", &overrun->preempted) &&
        count(builder, "blocked_ns", &overrun->blocked) &&
        count(builder, "page_faults", &overrun->page_faults))
        overrun->flags |= CT_HAS_CAUSE;
    builder->record.kind = CT_OVERRUN;
    builder->source.category = "";
    ct_builder_name(builder, arg(builder, "span")->text);
    ct_builder_set_text(builder, overrun, sizeof *overrun);
    return true;
}

static bool as_snapshot(struct ct_builder *builder)
{
    builder->record.kind = CT_SNAPSHOT;
    ct_builder_set_text(builder, arg(builder, "reason")->text, arg(builder, "reason")->length);
    return true;
}

static bool as_marker(struct ct_builder *builder, const char *name)
{
    const struct ct_json_value *role = arg(builder, "flow");
    enum ct_kind kind = CT_JSON_IS(role, "begin")  ? CT_FLOW_BEGIN
                        : CT_JSON_IS(role, "step") ? CT_FLOW_STEP
                                                   : CT_FLOW_END;

    if ((kind == CT_FLOW_END && !CT_JSON_IS(role, "end")) ||
        !ct_json_hex(arg(builder, "id"), &builder->record.value))
        return false;
    builder->record.kind = (uint8_t)kind;
    builder->source.category = "";
    builder->trace->has_markers = true;
    ct_builder_name(builder, name);
    return true;
}

static bool as_log(struct ct_builder *builder, const struct ct_json_value *message)
{
    for (unsigned level = 0; level < CT_LEVEL_COUNT; level++) {
        if (strcmp(arg(builder, "level")->text, ct_level_name(level)) == 0) {
            builder->record.kind = CT_LOG;
            builder->record.flags = (uint8_t)level;
            builder->source.category = "";
            ct_builder_name(builder, "%s");
            ct_builder_set_text(builder, message->text, message->length);
            return true;
        }
    }
    return false;
}

static bool as_frame(struct ct_builder *builder, const char *name)
{
    builder->record.kind = CT_FRAME;
    ct_builder_name(builder, name);
    return true;
}

/* An argument for which its span had no room. */
static bool as_argument(struct ct_builder *builder, const char *name)
{
    struct ct_event event;

    ct_builder_arg_value(arg(builder, "value"), &event);
    builder->record.kind = CT_ARG;
    builder->record.flags = event.flags;
    if (event.flags == CT_TEXT)
        ct_builder_set_text(builder, event.value.text, event.length);
    else
        builder->record.value = event.value.id;
    ct_builder_name(builder, name);
    return true;
}

bool ct_builder_take_own_instant(struct ct_builder *builder, struct ct_overrun *payload)
{
    const struct ct_json_value *name = &builder->element->fields[CT_FIELD_NAME];
    const struct ct_json_value *category = &builder->element->fields[CT_FIELD_CATEGORY];

    if (CT_JSON_IS(name, CT_DROPPED_NAME))
        return as_loss(builder, payload);
    if (CT_JSON_IS(name, CT_OVERRUN_NAME))
        return as_overrun(builder, payload);
    if (CT_JSON_IS(name, CT_SNAPSHOT_NAME))
        return as_snapshot(builder);
    if (CT_JSON_IS(category, "flow") && as_marker(builder, name->text))
        return true;
    if (CT_JSON_IS(category, "log") && as_log(builder, name))
        return true;
    if (builder->element->arg_count != 1)
        return false;
    if (is_true(builder, "frame"))
        return as_frame(builder, name->text);
    return *builder->source.file && arg(builder, "value")->type && as_argument(builder, name->text);
}
