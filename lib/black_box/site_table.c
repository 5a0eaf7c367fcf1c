#include "black_box/site_table.h"

#include "base/buffer.h"
#include "base/hash_table.h"
#include "base/lock.h"
#include "base/text.h"
#include "black_box/black_box.h"
#include "stream/site.h"

#define FIRST_SIZE (32 * CT_KIB)

/* A name may be the format of a log message, which the message's own limit does not cut. */
#define NAME_MAX_BYTES (2 * (size_t)CT_TEXT_MAX)

/* Under CT_LOCK_SITE_TABLE. */
static struct table {
    struct ct_box_area area; /* empty while the table is closed */
    size_t used;
    struct ct_hash_table records; /* by address: a copy of the latest, to rewrite the area from */
} table;

/* NULL if memory is short. */
static struct ct_box_site *new_record(uintptr_t address, const struct cactus_trace_site_ *site)
{
    const char *fields[] = {site->name, site->category, site->file, site->function};
    size_t lengths[CT_COUNT(fields)];
    size_t size = sizeof(struct ct_box_site);

    for (size_t i = 0; i < CT_COUNT(fields); i++) {
        fields[i] = fields[i] ? fields[i] : "";
        lengths[i] = strnlen(fields[i], i ? CT_SITE_TEXT_MAX + 1 : NAME_MAX_BYTES);
        size += lengths[i] + 1;
    }

    struct ct_box_site *record = ct_alloc(size);

    if (!record)
        return NULL;
    *record = (struct ct_box_site){address, (uint32_t)size, (uint32_t)site->line};

    char *out = (char *)(record + 1);

    for (size_t i = 0; i < CT_COUNT(fields); i++)
        out = ct_put(out, fields[i], lengths[i]) + 1;
    return record;
}

/* Into a new area, without the records that have been replaced. The old one goes afterwards. */
static int rewrite(struct ct_error *error)
{
    struct ct_box_area old = table.area;
    struct ct_buffer all = {0};
    size_t size = FIRST_SIZE;
    bool copied = true;

    for (struct ct_box_site **record = ct_hash_table_oldest(&table.records); record && copied;
         record = ct_hash_table_newer(&table.records, record))
        copied = ct_buffer_add(&all, *record, (*record)->size);
    while (size < 2 * all.length)
        size *= 2;

    int code = copied ? ct_box_area_allocate(&table.area, CT_EXTENT_SITES, size, error)
                      : CT_FAIL_MEMORY(error);

    if (code == 0) {
        if (all.length)
            ct_box_area_write(&table.area, 0, all.data, all.length);
        table.used = all.length;
        ct_box_area_free(&old);
    }
    ct_buffer_free(&all);
    return code;
}

static int add(struct ct_box_site *record, struct ct_error *error)
{
    struct ct_box_site **latest =
        record ? ct_hash_table_get(&table.records, record->address, 0, sizeof(struct ct_box_site *))
               : NULL;

    if (!latest || (*latest && (*latest)->size == record->size &&
                    memcmp(*latest, record, record->size) == 0)) {
        ct_free(record);
        return latest ? 0 : CT_FAIL_MEMORY(error);
    }
    ct_free(*latest);
    *latest = record;
    if (!ct_box_area_write(&table.area, table.used, record, record->size))
        return rewrite(error);
    table.used += record->size;
    return 0;
}

int ct_site_table_add(uintptr_t address, const struct cactus_trace_site_ *copy,
                      struct ct_error *error)
{
    ct_lock(CT_LOCK_SITE_TABLE);
    int code = table.area.size ? add(new_record(address, copy), error) : 0;
    ct_unlock(CT_LOCK_SITE_TABLE);
    return code;
}

int ct_site_table_open(struct ct_error *error)
{
    ct_lock(CT_LOCK_SITE_TABLE);
    int code = rewrite(error);
    ct_unlock(CT_LOCK_SITE_TABLE);
    return code;
}

void ct_site_table_close(void)
{
    ct_lock(CT_LOCK_SITE_TABLE);
    for (struct ct_box_site **record = ct_hash_table_oldest(&table.records); record;
         record = ct_hash_table_newer(&table.records, record))
        ct_free(*record);
    ct_hash_table_free(&table.records);
    ct_box_area_free(&table.area);
    ct_unlock(CT_LOCK_SITE_TABLE);
}

bool ct_site_table_is_open(void)
{
    ct_lock(CT_LOCK_SITE_TABLE);
    bool is_open = table.area.size != 0;
    ct_unlock(CT_LOCK_SITE_TABLE);
    return is_open;
}

void ct_site_table_forget(void)
{
    table.area = (struct ct_box_area){0};
    ct_site_table_close();
}
