/* The gaps that make one trace, or several, incomplete; and how they are told. */
#pragma once

#include <stdio.h>

#include "stream/gap.h"
#include "table/human_text.h"

#define CT_GAPS_KEPT 16

struct ct_found_gap {
    struct ct_gap gap;
    uint64_t time;
    uint64_t origin; /* of its trace */
    int32_t pid;
    char process_name[64];
    const char *file; /* if there are several; or NULL */
    bool is_crash;    /* a CT_CRASH for a trace with no end, which crashes.h tells of too */
};

/* A zeroed struct has none. Time in which tracing was off is not among them. */
struct ct_gaps {
    struct ct_found_gap kept[CT_GAPS_KEPT]; /* the first that were found */
    size_t kept_count;
    uint64_t count;
    uint64_t crash_count; /* of those, with `is_crash` */
};

void ct_gaps_add(struct ct_gaps *gaps, const struct ct_found_gap *found);

/* Adds all the gaps of one file. */
void ct_gaps_add_all(struct ct_gaps *gaps, const struct ct_gaps *more, const char *file);

#define CT_INCOMPLETE "The trace is incomplete"

/* "100 events are missing from 1.230000 s to 1.290000 s: that part was damaged or lost" */
struct ct_sentence ct_explain_gap(const struct ct_found_gap *found);

/* A line for each, and then an empty one; nothing if there is none. */
void ct_gaps_print(FILE *out, const struct ct_gaps *gaps, bool with_crashes);

/* A warning for each but the crashes, for output that has no place for them. `file` may be NULL. */
void ct_gaps_warn(const struct ct_gaps *gaps, const char *file);

/* The members "gap_count" and "gaps" of a JSON object. */
void ct_gaps_print_json(FILE *out, const struct ct_gaps *gaps);
