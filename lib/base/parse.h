/* Parses counts, switches, sizes and durations, in any letter case and whatever the locale. */
#pragma once

#include <stdint.h>

#include "base/strview.h"

/* Each returns false, with its result unchanged, unless the whole text is valid and in range. */
bool ct_parse_count(struct ct_strview view, uint64_t *value);
bool ct_parse_switch(struct ct_strview view, bool *value); /* on, off, yes, no, true, false, 1, 0 */

/* "4096", "64k", "1.5 MiB", "2GB": every unit is a power of 1024. */
bool ct_parse_size(struct ct_strview view, uint64_t *bytes);

/* "500ms", "1.5 s": ns, us, ms, s, min, h. Only zero may go without a unit. */
bool ct_parse_duration(struct ct_strview view, uint64_t *ns);
