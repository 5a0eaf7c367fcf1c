/* Makes it safe to unmap a module (the program or a shared object) that has recorded events. */
#pragma once

#include <cactus_trace/abi.h>

/*
 * For each source file's destructor: closes its gates. Rings hold the addresses of the module's
 * sites, so the module's last file also waits until the drain has read them and forgotten them.
 */
void ct_unload_unit(struct cactus_trace_unit_ *unit);
