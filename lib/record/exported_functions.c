/* The exported function for each macro, and the labels that these functions take. */
#include <cactus_trace/cactus_trace.h>
#include <string.h>

#include "base/alloc.h"
#include "base/hash_table.h"
#include "base/lock.h"
#include "base/text.h"
#include "record/gates.h"
#include "record/ring_text.h"
#include "record/slow_path.h"

_Static_assert(CT_RECORD_TEXT_MAX == CACTUS_TRACE_TEXT_MAX, "the stated length is the real one");

struct cactus_trace_label {
    struct cactus_trace_site_ site;
    struct cactus_trace_unit_ unit;
    char text[];
};

static const struct cactus_trace_site_ unnamed = {"(unnamed)", "", "", "", 0};

/* From a hash to a label's block on the heap. Under CT_LOCK_LABELS. */
static struct ct_hash_table labels;

/* A site needs more alignment than the heap gives, so a label starts part way into its block. */
static struct cactus_trace_label *label_in(char *block)
{
    const uintptr_t alignment = _Alignof(struct cactus_trace_label);

    return (void *)(block + (alignment - (uintptr_t)block % alignment) % alignment);
}

static bool sites_are_equal(const struct cactus_trace_site_ *a, const struct cactus_trace_site_ *b)
{
    return a->line == b->line && !strcmp(a->name, b->name) && !strcmp(a->category, b->category) &&
           !strcmp(a->file, b->file) && !strcmp(a->function, b->function);
}

static struct cactus_trace_label *find_or_add(const struct cactus_trace_site_ *wanted)
{
    struct cactus_trace_site_ site = *wanted;
    const char **fields[] = {&site.name, &site.category, &site.file, &site.function};
    size_t size = sizeof(struct cactus_trace_label) + _Alignof(struct cactus_trace_label);
    uint64_t hash = site.line;
    uint64_t collisions = 0;
    char **entry;

    for (size_t i = 0; i < CT_COUNT(fields); i++) {
        hash = ct_hash_bytes(hash, *fields[i], strlen(*fields[i]));
        size += strlen(*fields[i]) + 1;
    }
    for (; (entry = ct_hash_table_find(&labels, hash, collisions)); collisions++)
        if (sites_are_equal(&label_in(*entry)->site, &site))
            return label_in(*entry);

    char *block = ct_alloc(size);

    if (!block || !(entry = ct_hash_table_add(&labels, hash, collisions, sizeof *entry))) {
        ct_free(block);
        return NULL;
    }
    *entry = block;

    struct cactus_trace_label *label = label_in(block);
    char *out = label->text;

    for (size_t i = 0; i < CT_COUNT(fields); i++) {
        const char *original = *fields[i];

        *fields[i] = out;
        out = ct_put(out, original, strlen(original) + 1);
    }
    label->site = site;
    label->unit.category = site.category;
    ct_unit_attach(&label->unit, CACTUS_TRACE_ABI_);
    return label;
}

const struct cactus_trace_label *cactus_trace_label_get(const char *name, const char *category,
                                                        const char *file, const char *function,
                                                        uint32_t line)
{
    const struct cactus_trace_site_ site = {
        name ? name : unnamed.name,
        category ? category : "",
        file ? file : "",
        function ? function : "",
        line,
    };

    ct_lock(CT_LOCK_LABELS);
    const struct cactus_trace_label *label = find_or_add(&site);
    ct_unlock(CT_LOCK_LABELS);
    return label;
}

#define UNIT(label) ((label) ? &(label)->unit : &cactus_trace_here_)
#define SITE(label) ((label) ? &(label)->site : &unnamed)
#define AT(label) UNIT(label), SITE(label)

void cactus_trace_begin(const struct cactus_trace_label *label)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_BEGIN_, 0);
}

void cactus_trace_begin_dynamic(const struct cactus_trace_label *label, const char *text)
{
    cactus_trace_text_(AT(label), CACTUS_TRACE_IS_BEGIN_DYNAMIC_, text);
}

void(cactus_trace_begin_budget)(const struct cactus_trace_label *label, uint64_t ns)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_BEGIN_BUDGET_, ns);
}

void cactus_trace_next(const struct cactus_trace_label *label)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_NEXT_, 0);
}

void cactus_trace_arg_int(const struct cactus_trace_label *label, int64_t value)
{
    cactus_trace_signed_(AT(label), CACTUS_TRACE_IS_ARG_, value);
}

void cactus_trace_arg_uint(const struct cactus_trace_label *label, uint64_t value)
{
    cactus_trace_unsigned_(AT(label), CACTUS_TRACE_IS_ARG_, value);
}

void cactus_trace_arg_double(const struct cactus_trace_label *label, double value)
{
    cactus_trace_real_(AT(label), CACTUS_TRACE_IS_ARG_, value);
}

void cactus_trace_arg_string(const struct cactus_trace_label *label, const char *value)
{
    cactus_trace_string_(AT(label), CACTUS_TRACE_IS_ARG_, value);
}

void cactus_trace_counter_int(const struct cactus_trace_label *label, int64_t value)
{
    cactus_trace_signed_(AT(label), CACTUS_TRACE_IS_COUNTER_, value);
}

void cactus_trace_counter_uint(const struct cactus_trace_label *label, uint64_t value)
{
    cactus_trace_unsigned_(AT(label), CACTUS_TRACE_IS_COUNTER_, value);
}

void cactus_trace_counter_double(const struct cactus_trace_label *label, double value)
{
    cactus_trace_real_(AT(label), CACTUS_TRACE_IS_COUNTER_, value);
}

void cactus_trace_instant(const struct cactus_trace_label *label)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_INSTANT_, 0);
}

void cactus_trace_frame(const struct cactus_trace_label *label)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_FRAME_, 0);
}

void cactus_trace_flow_begin(const struct cactus_trace_label *label, uint64_t id)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_FLOW_BEGIN_, id);
}

void cactus_trace_flow_step(const struct cactus_trace_label *label, uint64_t id)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_FLOW_STEP_, id);
}

void cactus_trace_flow_end(const struct cactus_trace_label *label, uint64_t id)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_FLOW_END_, id);
}

void cactus_trace_async_begin(const struct cactus_trace_label *label, uint64_t id)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_ASYNC_BEGIN_, id);
}

void cactus_trace_async_end(const struct cactus_trace_label *label, uint64_t id)
{
    cactus_trace_record_(AT(label), CACTUS_TRACE_IS_ASYNC_END_, id);
}

void cactus_trace_fiber_enter(const struct cactus_trace_label *label, uint64_t id)
{
    cactus_trace_fiber_(AT(label), id);
}

void cactus_trace_fiber_leave(void)
{
    CACTUS_TRACE_FIBER_LEAVE();
}

void cactus_trace_end(void)
{
    CACTUS_TRACE_END();
}

void cactus_trace_log(const struct cactus_trace_label *label, int level, const char *text)
{
    if (cactus_trace_logs_(UNIT(label), level))
        ct_record_plain_log(SITE(label), level, text);
}

uint64_t(cactus_trace_flow_id)(void)
{
    return cactus_trace_flow_id();
}

void(cactus_trace_snapshot)(const char *reason)
{
    cactus_trace_snapshot(reason);
}

/* The function does not know its caller's category, so it tells whether tracing is on at all. */
bool(cactus_trace_is_on)(void)
{
    return cactus_trace_gate_is_set_(&cactus_trace_here_.gate);
}
