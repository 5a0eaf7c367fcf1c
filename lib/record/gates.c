#include "record/gates.h"

#include <cactus_trace/cursor.h>
#include <stdio.h>
#include <string.h>

#include "base/alloc.h"
#include "base/lock.h"
#include "base/text.h"
#include "black_box/site_table.h"
#include "record/category_list.h"
#include "record/clock.h"
#include "record/extended.h"
#include "record/producer.h"
#include "record/slow_path.h"

/* The code of ABI 1 ANDs its gate with the address of the ring. */
#define ABI_1_GATE_OPEN (~63UL)

static const struct cactus_trace_calls_ calls = {
    .record = ct_record,
    .fiber = ct_record_fiber,
    .log_words = ct_record_log_words,
    .log = ct_record_log,
    .flow_id = cactus_trace_fresh_id_,
    .record_span = ct_record_span,
    .merge_category = ct_unit_merge_category,
    .prefault = ct_routines_prefault,
    .span_at = ct_record_span_at,
    .record_text = ct_record_text,
    .named_fiber = ct_record_named_fiber,
};

/* All under CT_LOCK_UNITS. */
static struct cactus_trace_unit_ *units[CACTUS_TRACE_ABI_ + 1]; /* a list for each ABI */
static char *categories;
static bool tracing;
static bool switching;
static bool ever_opened;
static int32_t print_level = CT_PRINT_NOTHING;
static bool reported_unknown_abi;
static uintptr_t offset_at_load; /* the cursor's, on the thread that loaded the library */

struct ct_strview ct_category_name(const char *category)
{
    struct ct_strview name = ct_strview(category);

    if (name.length >= 2 && name.text[0] == '"' && name.text[name.length - 1] == '"')
        name = ct_strview_trim(name.text + 1, name.length - 2);
    return name.length ? name : ct_strview("default");
}

/* The first unit that has the category, or NULL. */
static const struct cactus_trace_unit_ *unit_of_category(struct ct_strview name)
{
    for (uint32_t abi = 1; abi <= CACTUS_TRACE_ABI_; abi++)
        for (const struct cactus_trace_unit_ *unit = units[abi]; unit; unit = unit->next)
            if (unit->category && ct_strviews_match(ct_category_name(unit->category), name))
                return unit;
    return NULL;
}

/* The library's plain functions record in the default category, whatever units there are. */
static bool category_exists(struct ct_strview name)
{
    return ct_strview_is(name, "default") || unit_of_category(name);
}

static struct ct_category_list chosen_categories(void)
{
    return (struct ct_category_list){ct_strview(categories), category_exists};
}

static uintptr_t open_gate(uint32_t abi)
{
    if (!ct_ticks_use_counter() || switching)
        return CACTUS_TRACE_GATE_SLOW_;
    return abi == 1 ? ABI_1_GATE_OPEN : cactus_trace_cursor_offset_();
}

const char *ct_gates_why_no_counter(void)
{
    ct_lock(CT_LOCK_UNITS);
    const bool offset_is_fixed = offset_at_load == cactus_trace_cursor_offset_();
    ct_unlock(CT_LOCK_UNITS);

    if (!CACTUS_TRACE_HAS_COUNTER_)
        return "on 32-bit ARM";
    return offset_is_fixed ? NULL : "if musl's dlopen loaded the library";
}

static void set_gates(struct cactus_trace_unit_ *unit, uint32_t abi)
{
    uintptr_t open = open_gate(abi);
    bool chosen = !unit->category ||
                  ct_category_list_includes(chosen_categories(), ct_category_name(unit->category));
    uintptr_t gate = chosen ? open : CACTUS_TRACE_GATE_MUTED_;
    int64_t level = tracing && chosen ? INT32_MIN : print_level;

    __atomic_store_n(&unit->log_level, level, __ATOMIC_RELAXED);
    /* These pair with the acquire in cactus_trace_library_is_open_(). */
    __atomic_store_n(&unit->log_gate, level == CT_PRINT_NOTHING ? 0 : open, __ATOMIC_RELEASE);
    __atomic_store_n(&unit->gate, tracing ? gate : CACTUS_TRACE_GATE_OFF_, __ATOMIC_RELEASE);
}

static void set_all_gates(void)
{
    for (uint32_t abi = 1; abi <= CACTUS_TRACE_ABI_; abi++)
        for (struct cactus_trace_unit_ *unit = units[abi]; unit; unit = unit->next)
            set_gates(unit, abi);
}

/* Every ABI that was ever released stays accepted, whichever one today's header has. */
static bool is_known_abi(uint32_t abi)
{
    return abi >= 1 && abi <= CACTUS_TRACE_ABI_;
}

void ct_unit_attach(struct cactus_trace_unit_ *unit, uint32_t abi)
{
    bool report = false;

    ct_lock(CT_LOCK_UNITS);
    if (!offset_at_load)
        offset_at_load = cactus_trace_cursor_offset_();
    if (is_known_abi(abi)) {
        unit->calls = &calls;
        unit->next = units[abi];
        units[abi] = unit;
        set_gates(unit, abi);
    } else {
        report = !reported_unknown_abi;
        reported_unknown_abi = true;
    }
    ct_unlock(CT_LOCK_UNITS);
    if (report)
        ct_message("part of this program is not traced: its cactus_trace header has ABI %u, and "
                   "the newest that this library knows is %u; upgrade the library",
                   abi, CACTUS_TRACE_ABI_);
}

void ct_unit_merge_category(struct cactus_trace_unit_ *unit, struct cactus_trace_site_ *site,
                            const char *category)
{
    if (ct_strviews_match(ct_category_name(unit->category), ct_category_name(category)))
        return;
    ct_lock(CT_LOCK_UNITS);
    unit->category = site->category = "default";
    set_gates(unit, CACTUS_TRACE_ABI_);
    ct_unlock(CT_LOCK_UNITS);
    ct_site_table_add((uintptr_t)site, site, CT_IGNORE_ERROR);
}

bool ct_unit_exists_in(uintptr_t start, size_t size)
{
    bool found = false;

    ct_lock(CT_LOCK_UNITS);
    for (uint32_t abi = 1; abi <= CACTUS_TRACE_ABI_; abi++)
        for (const struct cactus_trace_unit_ *unit = units[abi]; unit && !found; unit = unit->next)
            found = (uintptr_t)unit - start < size;
    ct_unlock(CT_LOCK_UNITS);
    return found;
}

/* The pointer to the unit in its list, or NULL if it is not attached. */
static struct cactus_trace_unit_ **link_to(const struct cactus_trace_unit_ *unit)
{
    for (uint32_t abi = CACTUS_TRACE_ABI_; abi >= 1; abi--)
        for (struct cactus_trace_unit_ **link = &units[abi]; *link; link = &(*link)->next)
            if (*link == unit)
                return link;
    return NULL;
}

bool ct_unit_detach(struct cactus_trace_unit_ *unit)
{
    ct_lock(CT_LOCK_UNITS);

    struct cactus_trace_unit_ **link = link_to(unit);
    bool was_open = link && ever_opened;

    if (link) {
        *link = unit->next;
        __atomic_store_n(&unit->gate, CACTUS_TRACE_GATE_OFF_, __ATOMIC_RELAXED);
        __atomic_store_n(&unit->log_gate, CACTUS_TRACE_GATE_OFF_, __ATOMIC_RELAXED);
    }
    ct_unlock(CT_LOCK_UNITS);
    return was_open;
}

/*
 * If one file's gate were open and another's closed, an end could close the wrong span. So every
 * gate first leads to the slow path, where the one flag `paused` switches all files together. Its
 * releases pair with the acquire in ct_producers_are_paused().
 */
static void switch_at_once(bool on)
{
    __atomic_store_n(&ct_producers.paused, on, __ATOMIC_RELEASE);
    tracing = switching = true;
    set_all_gates();
    __atomic_store_n(&ct_producers.paused, !on, __ATOMIC_RELEASE);
    tracing = on;
    switching = false;
}

void ct_gates_switch(bool on, int32_t new_print_level)
{
    ct_lock(CT_LOCK_UNITS);
    if (on != tracing)
        switch_at_once(on);
    print_level = new_print_level;
    ever_opened |= on || print_level != CT_PRINT_NOTHING;
    set_all_gates();
    ct_unlock(CT_LOCK_UNITS);
}

int ct_gates_set_categories(struct ct_strview list, struct ct_error *error)
{
    char *copy = NULL;

    if (!ct_categories_are_valid(list))
        return CT_FAIL(error, EINVAL,
                       "\"%.*s\" is no list of categories, such as \"control,io\" or \"-noisy\"",
                       CT_STRVIEW_FORMAT(list));
    if (list.length && !(copy = ct_copy(list.text, list.length)))
        return CT_FAIL_MEMORY(error);
    ct_lock(CT_LOCK_UNITS);
    ct_free(categories);
    categories = copy;
    __atomic_fetch_add(&ct_producers.category_changes, 1, __ATOMIC_RELAXED);
    set_all_gates();
    ct_unlock(CT_LOCK_UNITS);
    return 0;
}

/* As many as fit, with ", " between them. */
static void list_categories(char *out, size_t size)
{
    size_t length = (size_t)snprintf(out, size, "default");

    for (uint32_t abi = 1; abi <= CACTUS_TRACE_ABI_; abi++) {
        for (const struct cactus_trace_unit_ *unit = units[abi]; unit && length < size;
             unit = unit->next) {
            const struct ct_strview name = ct_category_name(unit->category);

            if (!ct_strview_is(name, "default") && unit_of_category(name) == unit)
                length += (size_t)snprintf(out + length, size - length, ", %.*s",
                                           CT_STRVIEW_FORMAT(name));
        }
    }
}

bool ct_gates_find_unknown_category(struct ct_error *warning)
{
    char known[256];

    ct_lock(CT_LOCK_UNITS);

    const struct ct_strview name = ct_category_list_unknown(chosen_categories());

    if (name.length) {
        list_categories(known, sizeof known);
        ct_error_set(warning, 0, "no code that is loaded has the category \"%.*s\"; there are: %s",
                     (int)CT_MIN(name.length, 100), name.text, known);
    }
    ct_unlock(CT_LOCK_UNITS);
    return name.length > 0;
}

void ct_gates_get_categories(char *list, size_t size)
{
    ct_lock(CT_LOCK_UNITS);
    ct_text_set(list, size, categories ? categories : "all");
    ct_unlock(CT_LOCK_UNITS);
}
