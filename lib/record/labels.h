/* Labels: the sites that a program makes at run time, for the exported functions. */
#pragma once

#include <cactus_trace/abi.h>

#include "base/error.h"

struct cactus_trace_label {
    struct cactus_trace_site_ site;
    struct cactus_trace_unit_ unit;
};

/* The label of an interned site, which lasts as long as the process. NULL if memory is short. */
const struct cactus_trace_label *ct_label_of(uint32_t site);

/* Adds those made so far to a black box's table of sites. Later ones add themselves. */
int ct_labels_add_to_black_box(struct ct_error *error);
