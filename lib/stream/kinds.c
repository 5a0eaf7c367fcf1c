#include "stream/kinds.h"

#include <string.h>

#include "base/compiler.h"
#include "base/strview.h"
#include "stream/site.h"

bool ct_event_marks_no_end(const struct ct_event *event)
{
    return event->kind == CT_CRASH && event->length == strlen(CT_CAUSE_NO_END) &&
           memcmp(event->value.text, CT_CAUSE_NO_END, event->length) == 0;
}

uint8_t ct_valid_flags(uint8_t kind, uint64_t flags)
{
    uint64_t value_flags = flags & ct_kinds[kind].value_flags;
    uint64_t lowest = value_flags & -value_flags;

    if (kind == CT_LOG)
        return (uint8_t)CT_MIN(flags, CT_ERROR);
    return (uint8_t)(lowest | (flags & ct_kinds[kind].other_flags));
}

uint8_t ct_generic_kind_named(const char *name)
{
    for (uint8_t kind = 0; kind < CT_NO_KIND; kind++)
        if ((ct_kinds[kind].traits & CT_GENERIC_INSTANT) && strcmp(ct_kinds[kind].name, name) == 0)
            return kind;
    return CT_NO_KIND;
}

static struct ct_event text_arg(const char *text, size_t length)
{
    return (struct ct_event){.value.text = text, .length = (uint16_t)length, .flags = CT_TEXT};
}

static struct ct_event choice_arg(const char *const *choices, uint64_t index)
{
    const struct ct_strview unknown = ct_strview(choices[0]);

    for (; *choices; choices++)
        if (index-- == 0)
            return text_arg(*choices, strlen(*choices));
    return text_arg(unknown.text, unknown.length);
}

static struct ct_event field_as_arg(const struct ct_field *field, const struct ct_event *event)
{
    const uint64_t *words = event->value.payload;

    switch (field->type) {
    case CT_TYPE_UNSIGNED:
        return (struct ct_event){.value.id = words[field->word],
                                 .flags = words[field->word] > INT64_MAX ? CT_UNSIGNED : 0};
    case CT_TYPE_SIGNED:
        return (struct ct_event){.value.id = words[field->word]};
    case CT_TYPE_REAL:
        return (struct ct_event){.value.id = words[field->word], .flags = CT_REAL};
    case CT_TYPE_CHOICE:
        return choice_arg(field->choices, words[field->word]);
    case CT_TYPE_TEXT:
        return text_arg(event->value.text, event->length);
    case CT_TYPE_SITE_NAME:
        return text_arg(ct_site(event->site)->name, strlen(ct_site(event->site)->name));
    case CT_TYPE_TRUE:
        break;
    }
    return (struct ct_event){.value.integer = 1};
}

size_t ct_event_fields(const struct ct_event *event, struct ct_field_value values[CT_FIELDS_MAX])
{
    const uint64_t *words = event->value.payload;
    size_t count = 0;

    for (const struct ct_field *field = ct_kinds[event->kind].fields; field && field->name; field++)
        if (!field->only_if || (words[0] & field->only_if))
            values[count++] = (struct ct_field_value){field->name, field->type == CT_TYPE_TRUE,
                                                      field_as_arg(field, event)};
    return count;
}
