#include "input/json/record_builder.h"

/* Sites last for ever. Past this many, names that can be text are, and leave room for the rest. */
#define SITES_SOFT_MAX 50000

void ct_json_remove_arg(struct ct_record_builder *builder, struct ct_json_arg *arg)
{
    struct ct_json_element *element = builder->element;

    element->arg_count--;
    memmove(arg, arg + 1, (size_t)(element->args + element->arg_count - arg) * sizeof *arg);
}

void ct_record_extract_source(struct ct_record_builder *builder)
{
    struct ct_json_element *element = builder->element;
    const struct ct_json_value *category = &element->members[CT_MEMBER_CATEGORY];
    struct ct_json_arg *arg = ct_json_find_arg(element, "file");
    const struct ct_json_value *line = ct_json_arg_value(element, "line");
    int64_t number;

    builder->source = (struct ct_site){"", category->text, "", "", 0, 0};
    if (CT_JSON_IS(category, "default"))
        builder->source.category = "";
    if (builder->sites_are_scarce || !arg || arg->value.type != CT_JSON_STRING ||
        !*arg->value.text || line->type != CT_JSON_NUMBER || !ct_json_integer(line, &number) ||
        number < 0 || number > UINT32_MAX)
        return;
    builder->source.file = arg->value.text;
    builder->source.line = (uint32_t)number;
    ct_json_remove_arg(builder, arg);
    ct_json_remove_arg(builder, ct_json_find_arg(element, "line"));
    arg = ct_json_find_arg(element, "function");
    if (arg && arg->value.type == CT_JSON_STRING && *arg->value.text) {
        builder->source.function = arg->value.text;
        ct_json_remove_arg(builder, arg);
    }
}

static bool is_same_site(const struct ct_site *a, const struct ct_site *b)
{
    return a->line == b->line && !strcmp(a->name, b->name) && !strcmp(a->category, b->category) &&
           !strcmp(a->file, b->file) && !strcmp(a->function, b->function);
}

static uint32_t *cache_slot(struct ct_record_builder *builder, const struct ct_site *site)
{
    uint64_t seed = (uint64_t)site->line << 8 | (unsigned char)*site->category;

    return &builder
                ->cache[ct_hash_bytes(seed, site->name, strlen(site->name)) % CT_SITE_CACHE_SLOTS];
}

uint32_t intern_site(struct ct_record_builder *builder, const struct ct_site *site)
{
    uint32_t *slot = cache_slot(builder, site);

    if (!is_same_site(ct_site(*slot), site)) {
        *slot = ct_site_intern(site);
        builder->sites_ran_out |= *slot == CT_OVERFLOW_SITE;
        builder->sites_are_scarce |= *slot > SITES_SOFT_MAX || builder->sites_ran_out;
    }
    return *slot;
}

void ct_record_set_site(struct ct_record_builder *builder, const char *name)
{
    builder->source.name = name;
    builder->record.site = intern_site(builder, &builder->source);
}

void ct_record_set_text(struct ct_record_builder *builder, const void *text, size_t length)
{
    builder->text = text;
    builder->record.length = (uint16_t)length;
}

void ct_record_set_name(struct ct_record_builder *builder)
{
    const struct ct_json_value *name = &builder->element->members[CT_MEMBER_NAME];
    bool fits = name->length <= CT_SITE_TEXT_MAX && strlen(name->text) == name->length;

    if ((fits && !builder->sites_are_scarce) || name->length == 0 ||
        (builder->record.flags & (CT_ID | CT_BUDGET))) {
        ct_record_set_site(builder, name->text);
        return;
    }
    ct_record_set_site(builder, "");
    ct_record_set_text(builder, name->text, name->length);
    builder->record.flags |= CT_TEXT;
}

void ct_json_to_arg(const struct ct_json_value *value, struct ct_event *event)
{
    event->length = 0;
    if (value->type == CT_JSON_NUMBER && ct_json_number(value, event))
        return;
    /* We quote the numbers that viewers would get wrong. */
    if ((CT_JSON_IS(value, "NaN") || CT_JSON_IS(value, "Infinity") ||
         CT_JSON_IS(value, "-Infinity")) &&
        ct_json_number(value, event))
        return;
    if (value->length >= 19 && value->length <= 20 && *value->text != '0' &&
        ct_json_number(value, event) && event->flags == CT_UNSIGNED)
        return;
    event->flags = CT_TEXT;
    event->value.text = value->text;
    event->length = (uint16_t)value->length;
}

/* We write an argument that a span has twice as "name" and "name#2". */
static uint32_t key_site(struct ct_record_builder *builder, const struct ct_json_value *key)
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

static bool pack_arg(struct ct_record_builder *builder, const struct ct_json_arg *arg)
{
    struct ct_json_record_arg packed;
    struct ct_event event;

    ct_json_to_arg(&arg->value, &event);
    memset(&packed, 0, sizeof packed);
    packed.value = event.flags == CT_TEXT ? 0 : event.value.id;
    packed.site = key_site(builder, &arg->key);
    packed.length = event.length;
    packed.flags = event.flags;
    return ct_record_append(&builder->packed, &packed, sizeof packed) &&
           ct_record_append(&builder->packed, arg->value.text, event.length);
}

static void update_totals(struct ct_json_trace *trace, const struct ct_json_record *record)
{
    struct ct_json_thread *thread = &trace->table.threads[record->thread];
    int64_t end = record->time + (record->type == CT_RECORD_SPAN ? (int64_t)record->extent - 1 : 0);

    thread->records++;
    thread->has_complete_spans |= record->extent != 0;
    thread->has_begins |= record->type == CT_RECORD_BEGIN;
    trace->record_count++;
    trace->first_time = CT_MIN(trace->first_time, record->time);
    trace->last_time = CT_MAX(trace->last_time, end);
    trace->digest += ct_hash(ct_hash((uint64_t)record->time + record->site) + record->extent +
                             (uint64_t)thread->tid);
}

int ct_record_submit(struct ct_record_builder *builder, bool with_args, struct ct_error *error)
{
    struct ct_buffer *packed = &builder->packed;

    packed->length = 0;

    bool packs = ct_record_append(packed, &builder->record, sizeof builder->record) &&
                 ct_record_append(packed, builder->text, builder->record.length);

    for (size_t i = 0; with_args && packs && i < builder->element->arg_count; i++)
        packs = pack_arg(builder, &builder->element->args[i]);
    if (!packs)
        return CT_FAIL_MEMORY(error);
    update_totals(builder->trace, &builder->record);
    return ct_json_sorter_add(builder->trace->sorter, (const void *)packed->data, error);
}
