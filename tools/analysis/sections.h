/* The tables of `stats` and the report. Users' scripts rely on all keys here and in sections.c. */
#pragma once

#include "analysis/analysis.h"
#include "table/table.h"

enum ct_section_id {
    CT_SECTION_DROPS,
    CT_SECTION_SPANS,
    CT_SECTION_LOOPS,
    CT_SECTION_BUDGETS,
    CT_SECTION_OFF_CPU,
    CT_SECTION_FLOWS,
    CT_SECTION_PATHS,
    CT_SECTION_COUNTERS,
    CT_SECTION_INSTANTS,
    CT_SECTION_COUNT
};

#define CT_SECTION_KEYS "drops spans loops budgets off_cpu flows paths counters instants"

/* A table with a row for each series of one type. */
struct ct_section {
    const char *key, *title;
    enum ct_series_type type;
    uint64_t (*weight)(const struct ct_series *); /* the highest comes first; 0 gets no row */
    void (*put_row)(struct ct_table *, const struct ct_analysis *, const struct ct_series *);
};

extern const struct ct_section ct_sections[CT_SECTION_COUNT];

/* The section with this key, or NULL. */
const struct ct_section *ct_section_named(const char *key);

struct ct_series_list {
    const struct ct_series **series; /* free it with ct_free() */
    size_t count;
};

/* The series that get a row, in order. */
struct ct_series_list ct_section_rows(const struct ct_section *section,
                                      const struct ct_analysis *analysis);

/* Prints the rows, and finishes the table. */
void ct_section_print(const struct ct_section *section, const struct ct_analysis *analysis,
                      struct ct_series_list rows, struct ct_table *table);

/* The cells of a row of worst cases. Pass two NULLs for a row that only declares columns. */
void ct_put_case(struct ct_table *table, const struct ct_analysis *analysis,
                 const struct ct_series *series, const struct ct_worst_case *worst);

struct ct_cell ct_sample_cell(struct ct_counter_sample sample);
