/*
 * Finds the sites of loaded modules for the black box, so that it has each before its marker first
 * runs. Nothing lists a module's sites, and the released headers cannot be changed to. But a site
 * is easy to know in the module's data: it is aligned, and has four pointers to strings, a line and
 * zeros. Other data that looks the same only takes some room.
 */
#pragma once

#include <cactus_trace/abi.h>

#include "base/error.h"

/* Adds the sites of every module that has a unit to black_box/site_table.h. */
int ct_site_search_all(struct ct_error *error);

/* The same for the module of a unit that has just been attached, if there is a black box. */
void ct_site_search_module_of(const struct cactus_trace_unit_ *unit);
