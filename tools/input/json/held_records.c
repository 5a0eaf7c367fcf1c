#include "input/json/held_records.h"

#define HELD_BYTES_MAX (16 * CT_MIB)

static const struct ct_json_record *record_at(const struct ct_held_records *held, size_t offset)
{
    return (const void *)(held->copies.data + offset);
}

bool ct_held_records_add(struct ct_held_records *held, const struct ct_json_record *record)
{
    if (held->is_releasing || held->copies.length >= HELD_BYTES_MAX)
        return false;
    CT_REQUIRE_MEMORY(ct_buffer_add(&held->copies, record, record->size));
    return true;
}

static enum ct_kind role_of(const struct ct_json_record *record)
{
    return record->type == CT_JSON_FLOW ? record->kind : CT_FLOW_END;
}

void ct_held_records_release(struct ct_held_records *held, int64_t time,
                             void (*put)(void *context, const struct ct_json_record *record),
                             void *context)
{
    static const enum ct_kind order[] = {CT_FLOW_BEGIN, CT_FLOW_STEP, CT_FLOW_END};

    if (held->copies.length == 0 || record_at(held, 0)->time == time)
        return;
    held->is_releasing = true;
    for (size_t i = 0; i < CT_COUNT(order); i++)
        for (size_t at = 0; at < held->copies.length; at += record_at(held, at)->size)
            if (role_of(record_at(held, at)) == order[i])
                put(context, record_at(held, at));
    held->copies.length = 0;
    held->is_releasing = false;
}

void ct_held_records_free(struct ct_held_records *held)
{
    ct_buffer_free(&held->copies);
}
