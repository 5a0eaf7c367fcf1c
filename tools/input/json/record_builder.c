#include "input/json/record_builder.h"

#include <stdlib.h>

/*
 * Sites are never freed. Past this many, spans and instants carry their names as text and their
 * source as arguments, which leaves the remaining sites for events that must have one.
 */
#define SITES_SOFT_MAX 50000

static bool is_nonempty_string(const struct ct_json_arg *arg)
{
    return arg && arg->value.type == CT_JSON_STRING && *arg->value.text;
}

void ct_json_extract_source(struct ct_json_builder *builder)
{
    struct ct_json_element *element = builder->element;
    const struct ct_json_value *category = &element->members[CT_MEMBER_CATEGORY];
    struct ct_json_arg *arg = ct_json_find_arg(element, "file");

    builder->source = (struct ct_site){"", category->text, "", "", 0, 0};
    if (CT_JSON_IS(category, "default"))
        builder->source.category = "";
    if (builder->sites_are_scarce || !is_nonempty_string(arg))
        return;

    const struct ct_json_value *line = ct_json_arg_value(element, "line");
    int64_t number;

    if (line->type != CT_JSON_NUMBER || !ct_json_integer(line, &number) || number < 0 ||
        number > UINT32_MAX)
        return;
    builder->source.file = arg->value.text;
    builder->source.line = (uint32_t)number;
    ct_json_remove_arg(element, arg);
    ct_json_remove_arg(element, ct_json_find_arg(element, "line"));
    arg = ct_json_find_arg(element, "function");
    if (is_nonempty_string(arg)) {
        builder->source.function = arg->value.text;
        ct_json_remove_arg(element, arg);
    }
}

static bool is_same_site(const struct ct_site *a, const struct ct_site *b)
{
    return a->line == b->line && !strcmp(a->name, b->name) && !strcmp(a->category, b->category) &&
           !strcmp(a->file, b->file) && !strcmp(a->function, b->function);
}

/* The cache saves the hashing of all four strings, and the lock, in ct_site_intern(). */
static uint32_t intern_site(struct ct_json_builder *builder, const struct ct_site *site)
{
    uint64_t seed = (uint64_t)site->line << 8 | (unsigned char)*site->category;
    uint64_t hash = ct_hash_bytes(seed, site->name, strlen(site->name));
    uint32_t *slot = &builder->site_cache[hash % CT_COUNT(builder->site_cache)];

    if (!is_same_site(ct_site(*slot), site)) {
        *slot = ct_site_intern(site);
        builder->sites_ran_out |= *slot == CT_OVERFLOW_SITE;
        builder->sites_are_scarce |= *slot > SITES_SOFT_MAX || builder->sites_ran_out;
    }
    return *slot;
}

void ct_json_set_site(struct ct_json_builder *builder, const char *name)
{
    builder->source.name = name;
    builder->record.site = intern_site(builder, &builder->source);
}

void ct_json_set_name(struct ct_json_builder *builder)
{
    const struct ct_json_value *name = &builder->element->members[CT_MEMBER_NAME];
    bool fits = name->length <= CT_SITE_TEXT_MAX && strlen(name->text) == name->length;

    if ((fits && !builder->sites_are_scarce) || name->length == 0 ||
        (builder->record.flags & (CT_ID | CT_BUDGET))) {
        ct_json_set_site(builder, name->text);
        return;
    }
    ct_json_set_site(builder, "");
    ct_json_set_text(builder, name->text, name->length);
    builder->record.flags |= CT_TEXT;
}

/*
 * Where a span's argument has the name of another, or of a key that our Chrome output adds itself,
 * that output writes "name#2". This takes the suffix off again.
 */
static uint32_t key_site(struct ct_json_builder *builder, const struct ct_json_value *key)
{
    const char *hash = memrchr(key->text, '#', key->length);
    char name[CT_SITE_TEXT_MAX + 1];
    struct ct_site site = {key->text, "", "", "", 0, 0};

    if (hash && *builder->source.file && hash[1] >= '1' &&
        !hash[1 + strspn(hash + 1, "0123456789")]) {
        memcpy(name, key->text, (size_t)(hash - key->text));
        name[hash - key->text] = '\0';
        if (ct_json_find_arg(builder->element, name) || !strcmp(name, "file") ||
            !strcmp(name, "line") || !strcmp(name, "function") || !strcmp(name, "cut") ||
            !strcmp(name, "id") || !strcmp(name, "budget_ns"))
            site.name = name;
    }
    return intern_site(builder, &site);
}

static void pack_arg(struct ct_json_builder *builder, const struct ct_json_arg *arg)
{
    struct ct_json_record_arg packed;
    struct ct_event event;

    ct_json_to_arg(&arg->value, &event);
    memset(&packed, 0, sizeof packed);
    packed.value = event.flags == CT_TEXT ? 0 : event.value.id;
    packed.site = key_site(builder, &arg->key);
    packed.length = event.length;
    packed.flags = event.flags;
    ct_json_record_append(&builder->packed, &packed, sizeof packed);
    ct_json_record_append(&builder->packed, arg->value.text, event.length);
}

static void update_totals(struct ct_json_trace *trace, const struct ct_json_record *record)
{
    struct ct_json_thread *thread = &trace->table.threads[record->thread];
    int64_t end = record->time + (record->type == CT_JSON_SPAN ? (int64_t)record->extent - 1 : 0);

    thread->records++;
    thread->has_complete_spans |= record->extent != 0;
    thread->has_begins |= record->type == CT_JSON_BEGIN;
    trace->record_count++;
    trace->first_time = CT_MIN(trace->first_time, record->time);
    trace->last_time = CT_MAX(trace->last_time, end);
    trace->digest += ct_hash(ct_hash((uint64_t)record->time + record->site) + record->extent +
                             (uint64_t)thread->tid);
}

void ct_json_submit(struct ct_json_builder *builder, bool with_args)
{
    struct ct_buffer *packed = &builder->packed;

    packed->length = 0;

    ct_json_record_append(packed, &builder->record, sizeof builder->record);
    ct_json_record_append(packed, builder->text, builder->record.length);
    for (size_t i = 0; with_args && i < builder->element->arg_count; i++)
        pack_arg(builder, &builder->element->args[i]);
    update_totals(builder->trace, &builder->record);
    ct_json_sorter_add(&builder->trace->sorter, (const void *)packed->data);
}

static const struct ct_json_value *arg_value(struct ct_json_builder *builder, const char *key)
{
    return ct_json_arg_value(builder->element, key);
}

static bool is_true(struct ct_json_builder *builder, const char *key)
{
    return arg_value(builder, key)->type == CT_JSON_BOOLEAN &&
           CT_JSON_IS(arg_value(builder, key), "true");
}

static uint64_t index_of_choice(const char *const *choices, const char *text)
{
    for (uint64_t index = 0; choices[index]; index++)
        if (strcmp(choices[index], text) == 0)
            return index;
    return 0;
}

/* Stores a number in its word of the payload. False if the field is missing or of another type. */
static bool read_field(struct ct_json_builder *builder, const struct ct_field *field,
                       uint64_t *words)
{
    const struct ct_json_value *given = arg_value(builder, field->name);
    struct ct_event number;

    if (field->type == CT_TYPE_TEXT || field->type == CT_TYPE_SITE_NAME)
        return given->type || !field->only_if;
    if (field->type == CT_TYPE_TRUE)
        return is_true(builder, field->name);
    if (field->type == CT_TYPE_CHOICE) {
        words[field->word] = index_of_choice(field->choices, given->text);
        return true;
    }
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
static bool as_generic(struct ct_json_builder *builder, uint8_t kind)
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
    ct_json_set_text(builder, words, info->words * sizeof *words);
    for (const struct ct_field *field = info->fields; field && field->name; field++) {
        const struct ct_json_value *given = arg_value(builder, field->name);

        if (field->type == CT_TYPE_TEXT)
            ct_json_set_text(builder, given->text, given->length);
        else if (field->type == CT_TYPE_SITE_NAME)
            ct_json_set_site(builder, given->text);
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

static bool as_flow_marker(struct ct_json_builder *builder, const char *name)
{
    const struct ct_json_value *role = arg_value(builder, "flow");
    enum ct_kind kind = CT_JSON_IS(role, "begin")  ? CT_FLOW_BEGIN
                        : CT_JSON_IS(role, "step") ? CT_FLOW_STEP
                                                   : CT_FLOW_END;

    if ((kind == CT_FLOW_END && !CT_JSON_IS(role, "end")) ||
        !ct_json_hex(arg_value(builder, "id"), &builder->record.value))
        return false;
    builder->record.kind = (uint8_t)kind;
    builder->source.category = "";
    builder->trace->has_markers = true;
    ct_json_set_site(builder, name);
    return true;
}

static bool as_log(struct ct_json_builder *builder, const struct ct_json_value *message)
{
    for (unsigned level = 0; level < CT_LEVEL_COUNT; level++) {
        if (strcmp(arg_value(builder, "level")->text, ct_level_name(level)) == 0) {
            builder->record.kind = CT_LOG;
            builder->record.flags = (uint8_t)level;
            builder->source.category = "";
            ct_json_set_site(builder, "%s");
            ct_json_set_text(builder, message->text, message->length);
            return true;
        }
    }
    return false;
}

/* The Chrome output writes an argument as an instant if its span has too many. */
static void as_argument(struct ct_json_builder *builder)
{
    struct ct_event event;

    ct_json_to_arg(arg_value(builder, "value"), &event);
    builder->record.kind = CT_ARG;
    builder->record.flags = event.flags;
    if (event.flags == CT_TEXT)
        ct_json_set_text(builder, event.value.text, event.length);
    else
        builder->record.value = event.value.id;
}

/*
 * Chrome JSON has no phase for a log, a frame, a flow marker or a generic kind, so our output
 * writes them as instants. This turns one back into its event. False for an ordinary instant.
 */
static bool read_library_instant(struct ct_json_builder *builder)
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
    else if (*builder->source.file && arg_value(builder, "value")->type)
        as_argument(builder);
    else
        return false;
    ct_json_set_site(builder, name->text);
    return true;
}

void ct_json_submit_instant(struct ct_json_builder *builder)
{
    bool ordinary = !read_library_instant(builder);

    if (ordinary) {
        builder->record.kind = CT_INSTANT;
        ct_json_set_name(builder);
    }
    ct_json_submit(builder, ordinary);
}
