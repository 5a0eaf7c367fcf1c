/* The tables of an analysis that had no room for every name or thread, and counted some as one. */
#pragma once

#include "analysis/analysis.h"
#include "table/human_text.h"

struct ct_full_tables {
    struct {
        const char *key; /* such as "spans" */
        struct ct_sentence text;
    } items[CT_SERIES_TYPE_COUNT + 1];
    size_t count;
};

void ct_full_tables_find(struct ct_full_tables *full, const struct ct_analysis *analysis);

/* A warning for each. */
void ct_full_tables_warn(const struct ct_analysis *analysis);
