/* The locks of process-wide tables, kept together so that fork can hold them all. */
#pragma once

/* A thread that holds one may take only those below it in this list. */
enum ct_lock {
    CT_LOCK_MODULES, /* around the drain's dl_iterate_phdr(), whose own lock a fork does not take */
    CT_LOCK_LABELS,
    CT_LOCK_UNITS,
    CT_LOCK_RINGS,
    CT_LOCK_SITE_TABLE,
    CT_LOCK_BLACK_BOX,
    CT_LOCK_CHUNKS,
    CT_LOCK_SITES,
    CT_LOCK_EXITED_THREADS,
    CT_LOCK_MESSAGES,
    CT_LOCK_DESCRIPTORS,
    CT_LOCK_HEAP,
    CT_LOCK_COUNT
};

void ct_lock(enum ct_lock lock);
void ct_unlock(enum ct_lock lock);

/* Before a fork, and after it in both processes. */
void ct_lock_all(void);
void ct_unlock_all(void);
