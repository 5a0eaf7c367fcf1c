/* How much memory a session takes. */
#ifndef CT_RUNTIME_MEMORY_SIZES_H
#define CT_RUNTIME_MEMORY_SIZES_H

#include "runtime/settings.h"

/* Fills in the ring, the pool and the buffer where they are CT_UNSET: smaller if memory is locked.
 */
void ct_memory_sizes_choose(struct ct_settings *settings);

/* Says so if they are smaller. */
void ct_memory_sizes_announce(const struct ct_settings *settings);

/* About what init maps. */
uint64_t ct_memory_sizes_total(const struct ct_settings *settings);

#endif
