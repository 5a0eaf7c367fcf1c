/* An analysis as tables. Their names and keys are what scripts rely on. */
#ifndef CT_ANALYSIS_SECTIONS_H
#define CT_ANALYSIS_SECTIONS_H

#include "analysis/analysis.h"
#include "table/table.h"

enum ct_section_id {
    CT_DROPS,
    CT_SPANS,
    CT_LOOPS,
    CT_BUDGETS,
    CT_OFF_CPU,
    CT_FLOWS,
    CT_COUNTERS,
    CT_INSTANTS,
    CT_SECTION_COUNT
};

#define CT_SECTION_KEYS "drops spans loops budgets off_cpu flows counters instants"

struct ct_section {
    const char *key, *title;
    enum ct_subject subject;
    uint64_t (*weight)(const struct ct_series *); /* the heaviest comes first; 0 is left out */
    void (*put)(struct ct_table *, const struct ct_analysis *, const struct ct_series *);
};

extern const struct ct_section ct_sections[CT_SECTION_COUNT];

/* The section with this key, or NULL. */
const struct ct_section *ct_section_called(const char *key);

struct ct_rows {
    const struct ct_series **series; /* free it with ct_free() */
    size_t count;
};

/* A section's rows, in order. */
int ct_section_rows(const struct ct_section *section, const struct ct_analysis *analysis,
                    struct ct_rows *rows, struct ct_error *error);

/* Prints the rows, and finishes the grid. */
int ct_section_print(const struct ct_section *section, const struct ct_analysis *analysis,
                     struct ct_rows rows, struct ct_table *grid, struct ct_error *error);

/* The columns that say which thread: its ids and name for programs, and a phrase for people. */
void ct_put_place(struct ct_table *grid, const struct ct_analysis *analysis,
                  const struct ct_analysed_thread *place);

/* The columns that say when and why a span took so long. With NULLs it only declares them. */
void ct_put_case(struct ct_table *grid, const struct ct_analysis *analysis,
                 const struct ct_series *span, const struct ct_case *it);

struct ct_cell ct_reading_cell(struct ct_reading reading);

#endif
