#include "record/labels.h"

#include "base/alloc.h"
#include "base/lock.h"
#include "black_box/site_table.h"
#include "record/gates.h"
#include "stream/site.h"

/* Each label's block on the heap, by the number of its interned site. Under CT_LOCK_LABELS. */
static char **blocks;
static size_t block_count;

/* A site needs more alignment than the heap gives, so a label starts part way into its block. */
static struct cactus_trace_label *label_in(char *block)
{
    const uintptr_t alignment = _Alignof(struct cactus_trace_label);

    return (void *)(block + (alignment - (uintptr_t)block % alignment) % alignment);
}

static struct cactus_trace_label *find_or_add(uint32_t number)
{
    const struct ct_site *site = ct_site(number);

    if (!CT_RESERVE(blocks, block_count, number + 1))
        return NULL;
    if (blocks[number])
        return label_in(blocks[number]);
    if (!(blocks[number] =
              ct_alloc(sizeof(struct cactus_trace_label) + _Alignof(struct cactus_trace_label))))
        return NULL;

    struct cactus_trace_label *label = label_in(blocks[number]);
    label->site = (struct cactus_trace_site_){site->name, site->category, site->file,
                                              site->function, site->line};
    label->unit.category = site->category;
    ct_site_table_add((uintptr_t)&label->site, &label->site, CT_IGNORE_ERROR);
    ct_unit_attach(&label->unit, CACTUS_TRACE_ABI_);
    return label;
}

const struct cactus_trace_label *ct_label_of(uint32_t site)
{
    ct_lock(CT_LOCK_LABELS);
    const struct cactus_trace_label *label = find_or_add(site);
    ct_unlock(CT_LOCK_LABELS);
    return label;
}

int ct_labels_add_to_black_box(struct ct_error *error)
{
    int code = 0;

    ct_lock(CT_LOCK_LABELS);
    for (size_t i = 0; i < block_count && code == 0; i++) {
        const struct cactus_trace_site_ *site = blocks[i] ? &label_in(blocks[i])->site : NULL;

        code = site ? ct_site_table_add((uintptr_t)site, site, error) : 0;
    }
    ct_unlock(CT_LOCK_LABELS);
    return code;
}
