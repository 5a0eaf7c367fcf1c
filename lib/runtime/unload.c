#include "runtime/unload.h"

#include <link.h>

#include "base/thread.h"
#include "collect/drain_thread.h"
#include "record/gates.h"
#include "record/producer.h"

static bool module_contains(const struct dl_phdr_info *module, const void *address)
{
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t offset = (uintptr_t)address - module->dlpi_addr - segment->p_vaddr;

        if (segment->p_type == PT_LOAD && offset < segment->p_memsz)
            return true;
    }
    return false;
}

/*
 * Destructors run in the reverse order of constructors, so a unit's `next`, which was attached just
 * before it, is in the same module for all but the last. Not dladdr(): that searches the symbols.
 */
static int contains_unit_and_next(struct dl_phdr_info *module, size_t size, void *argument)
{
    const struct cactus_trace_unit_ *unit = argument;

    (void)size;
    return module_contains(module, unit) && module_contains(module, unit->next);
}

static void forget_sites(struct ct_drain *drain, void *unused)
{
    (void)unused;
    /* Relaxed: only a count. It voids the site of a fiber's entry that is not yet in its ring. */
    __atomic_fetch_add(&ct_producers.unloads, 1, __ATOMIC_RELAXED);
    if (drain) {
        ct_drain_flush(drain);
        ct_drain_forget_sites(drain);
    }
}

void ct_unload_unit(struct cactus_trace_unit_ *unit)
{
    bool may_have_recorded = ct_unit_detach(unit);

    /* With no thread there is no wait to save, and after a fork the loader's lock may be held. */
    if (may_have_recorded &&
        (ct_thread_count() == 0 || !dl_iterate_phdr(contains_unit_and_next, unit)))
        ct_drain_thread_run(forget_sites, NULL);
}
