#include "analysis/full_tables.h"

#include "analysis/sections.h"
#include "cli/status.h"

static void add(struct ct_full_tables *full, const char *key, struct ct_sentence text)
{
    full->items[full->count].key = key;
    full->items[full->count++].text = text;
}

void ct_full_tables_find(struct ct_full_tables *full, const struct ct_analysis *analysis)
{
    static const enum ct_section_id named[] = {CT_SECTION_SPANS, CT_SECTION_FLOWS,
                                               CT_SECTION_COUNTERS, CT_SECTION_INSTANTS};

    full->count = 0;
    for (size_t i = 0; i < CT_COUNT(named); i++) {
        const struct ct_section *section = &ct_sections[named[i]];

        if (analysis->series[section->type].other)
            add(full, section->key,
                ct_sentence_of(
                    "%s have too many names, and the later ones are counted together as '%s'%s",
                    section->key, CT_OTHER_NAMES,
                    named[i] == CT_SECTION_SPANS ? "; --span keeps one apart" : ""));
    }
    if (analysis->series[CT_SERIES_LOOP].other)
        add(full, ct_sections[CT_SECTION_LOOPS].key,
            ct_sentence_of("there are too many loops, and the later ones are left out"));
    if (analysis->has_other_threads)
        add(full, "threads",
            ct_sentence_of(
                "there are over %s threads, and the later ones are counted together as '%s'",
                ct_format_count(CT_THREADS_MAX).text, CT_OTHER_THREADS));
}

void ct_full_tables_warn(const struct ct_analysis *analysis)
{
    struct ct_full_tables full;

    ct_full_tables_find(&full, analysis);
    for (size_t i = 0; i < full.count; i++)
        ct_cli_warn("%s", full.items[i].text.text);
}
