/*
 * Finds the sites of loaded modules for the black box, so that it has each before its marker first
 * runs. Nothing lists a module's sites, and the released headers cannot be changed to. But a site
 * is easy to know in the module's data: it is aligned, and has four pointers to strings, a line and
 * zeros. Other data that looks the same only takes some room.
 */
#pragma once

#include "base/error.h"

/* Adds the sites of every module that has a unit to black_box/site_table.h. */
int ct_site_search_all(struct ct_error *error);

/* If there is a black box: the same for one module, which has `variable` among its data. */
void ct_site_search_module_of(const void *variable);
