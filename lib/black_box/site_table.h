/*
 * The black box's copy of the program's sites, by their addresses. Records hold only those, and
 * after the death nothing else can say what was there: the program's file may have been replaced.
 *
 * An extent of sites is a series of records, and ends at one of size 0. A later record replaces an
 * earlier one with its address.
 */
#pragma once

#include <cactus_trace/abi.h>
#include <stdbool.h>

#include "base/error.h"

/* The name, the category, the file and the function follow, each with its NUL. */
struct ct_box_site {
    uint64_t address;
    uint32_t size; /* with those strings */
    uint32_t line;
};

/* With a black box: from an open to its close, the table takes sites. Any thread may call these. */
int ct_site_table_open(struct ct_error *error);
void ct_site_table_close(void);
bool ct_site_table_is_open(void);

/* In the child of a fork. */
void ct_site_table_forget(void);

/* Adds or updates the site. `copy` has its contents, whose strings may be NULL. */
int ct_site_table_add(uintptr_t address, const struct cactus_trace_site_ *copy,
                      struct ct_error *error);
