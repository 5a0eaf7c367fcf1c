/* An analysis as tables. Their names and keys are what scripts rely on. */
#ifndef CT_ANALYSIS_SECTIONS_H
#define CT_ANALYSIS_SECTIONS_H

#include "analysis/analysis.h"
#include "table/table.h"

enum ct_section_id {
    CT_SECTION_DROPS,
    CT_SECTION_SPANS,
    CT_SECTION_LOOPS,
    CT_SECTION_BUDGETS,
    CT_SECTION_OFF_CPU,
    CT_SECTION_FLOWS,
    CT_SECTION_COUNTERS,
    CT_SECTION_INSTANTS,
    CT_SECTION_COUNT
};

#define CT_SECTION_KEYS "drops spans loops budgets off_cpu flows counters instants"

struct ct_section {
    const char *key, *title;
    enum ct_series_type type;
    uint64_t (*weight)(const struct ct_series *); /* the heaviest comes first; 0 is left out */
    void (*put)(struct ct_table *, const struct ct_analysis *, const struct ct_series *);
};

extern const struct ct_section ct_sections[CT_SECTION_COUNT];

/* The section with this key, or NULL. */
const struct ct_section *ct_section_named(const char *key);

struct ct_series_list {
    const struct ct_series **series; /* free it with ct_free() */
    size_t count;
};

/* A section's rows, in order. */
int ct_section_rows(const struct ct_section *section, const struct ct_analysis *analysis,
                    struct ct_series_list *rows, struct ct_error *error);

/* Prints the rows, and finishes the grid. */
int ct_section_print(const struct ct_section *section, const struct ct_analysis *analysis,
                     struct ct_series_list rows, struct ct_table *table, struct ct_error *error);

/* The columns that say which thread: its ids and name for programs, and a phrase for people. */
void ct_put_thread(struct ct_table *table, const struct ct_analysis *analysis,
                   const struct ct_analysed_thread *thread);

/* The columns that say when and why a span took so long. With NULLs it only declares them. */
void ct_put_case(struct ct_table *table, const struct ct_analysis *analysis,
                 const struct ct_series *span, const struct ct_worst_case *worst);

struct ct_cell ct_sample_cell(struct ct_counter_sample sample);

#endif
