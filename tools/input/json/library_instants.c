#include "input/json/library_instants.h"

#include <stdlib.h>

static const struct ct_json_value *arg(struct ct_record_builder *builder, const char *key)
{
    return ct_json_arg_value(builder->element, key);
}

static bool is_true(struct ct_record_builder *builder, const char *key)
{
    return arg(builder, key)->type == CT_JSON_BOOLEAN && CT_JSON_IS(arg(builder, key), "true");
}

/* Stores a number in its word of the payload. False if the field is missing or of another type. */
static bool read_field(struct ct_record_builder *builder, const struct ct_field *field,
                       uint64_t *words)
{
    const struct ct_json_value *given = arg(builder, field->name);
    struct ct_event number;

    if (field->type == CT_TYPE_TEXT || field->type == CT_TYPE_SITE_NAME)
        return given->type || !field->only_if;
    if (field->type == CT_TYPE_TRUE)
        return is_true(builder, field->name);
    if (!ct_json_number(given, &number))
        return false;
    if (field->type == CT_TYPE_REAL)
        number.value.real = strtod(given->text, NULL);
    else if (field->type == CT_TYPE_SIGNED ? number.flags != 0
                                           : number.flags == CT_REAL || *given->text == '-')
        return false;
    words[field->word] = number.value.id;
    return true;
}

/* The inverse of ct_event_fields(). False if a field that the kind always has is missing. */
static bool as_generic(struct ct_record_builder *builder, uint8_t kind)
{
    uint64_t *words = memset(builder->words, 0, sizeof builder->words);
    const struct ct_kind_info *info = &ct_kinds[kind];
    uint64_t present = 0; /* the `only_if` bits of the optional fields that are there */
    uint64_t missing = 0; /* and of those that are not */

    for (const struct ct_field *field = info->fields; field && field->name; field++) {
        if (read_field(builder, field, words))
            present |= field->only_if;
        else if (field->only_if)
            missing |= field->only_if;
        else
            return false;
    }
    words[0] |= present & ~missing;
    builder->record.kind = kind;
    builder->source.category = "";
    ct_record_set_text(builder, words, info->words * sizeof *words);
    for (const struct ct_field *field = info->fields; field && field->name; field++) {
        const struct ct_json_value *given = arg(builder, field->name);

        if (field->type == CT_TYPE_TEXT)
            ct_record_set_text(builder, given->text, given->length);
        else if (field->type == CT_TYPE_SITE_NAME)
            ct_record_set_site(builder, given->text);
    }
    return true;
}

/* The name's prefix or the category rules out most instants without a search of the table. */
static uint8_t generic_kind(const struct ct_json_value *name, const struct ct_json_value *category)
{
    static const char prefix[] = "cactus_trace.";

    if (!CT_JSON_IS(category, "cactus_trace") && strncmp(name->text, prefix, strlen(prefix)) != 0)
        return CT_NO_KIND;
    return strlen(name->text) == name->length ? ct_generic_kind_named(name->text) : CT_NO_KIND;
}

static bool as_flow_marker(struct ct_record_builder *builder, const char *name)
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
    ct_record_set_site(builder, name);
    return true;
}

static bool as_log(struct ct_record_builder *builder, const struct ct_json_value *message)
{
    for (unsigned level = 0; level < CT_LEVEL_COUNT; level++) {
        if (strcmp(arg(builder, "level")->text, ct_level_name(level)) == 0) {
            builder->record.kind = CT_LOG;
            builder->record.flags = (uint8_t)level;
            builder->source.category = "";
            ct_record_set_site(builder, "%s");
            ct_record_set_text(builder, message->text, message->length);
            return true;
        }
    }
    return false;
}

/* The Chrome output writes an argument as an instant if its span has too many. */
static void as_argument(struct ct_record_builder *builder)
{
    struct ct_event event;

    ct_json_to_arg(arg(builder, "value"), &event);
    builder->record.kind = CT_ARG;
    builder->record.flags = event.flags;
    if (event.flags == CT_TEXT)
        ct_record_set_text(builder, event.value.text, event.length);
    else
        builder->record.value = event.value.id;
}

bool ct_json_read_library_instant(struct ct_record_builder *builder)
{
    const struct ct_json_value *name = &builder->element->members[CT_MEMBER_NAME];
    const struct ct_json_value *category = &builder->element->members[CT_MEMBER_CATEGORY];
    uint8_t kind = generic_kind(name, category);

    if (kind != CT_NO_KIND)
        return as_generic(builder, kind);
    if (CT_JSON_IS(category, "flow") && as_flow_marker(builder, name->text))
        return true;
    if (CT_JSON_IS(category, "log") && as_log(builder, name))
        return true;
    if (builder->element->arg_count != 1)
        return false;
    if (is_true(builder, "frame"))
        builder->record.kind = CT_FRAME;
    else if (*builder->source.file && arg(builder, "value")->type)
        as_argument(builder);
    else
        return false;
    ct_record_set_site(builder, name->text);
    return true;
}
