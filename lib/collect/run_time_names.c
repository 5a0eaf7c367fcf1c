#include "collect/run_time_names.h"

#include "collect/record_text.h"
#include "stream/site.h"

const uint64_t *ct_run_time_name_as_text(struct ct_drain *drain, struct ct_event *event,
                                         const uint64_t *record)
{
    event->flags = CT_TEXT;
    return ct_record_read_text(drain, event, record + (*record == CT_IS_EXTENDED ? 2 : 1));
}

const uint64_t *ct_run_time_name_as_site(struct ct_drain *drain, struct ct_event *event,
                                         const uint64_t *record)
{
    struct ct_site site = *ct_site(event->site);
    char name[CT_RECORD_TEXT_MAX + 1];
    struct ct_event read = {0};
    const uint64_t *next = ct_run_time_name_as_text(drain, &read, record);

    *ct_put(name, read.value.text, read.length) = '\0';
    site.name = name;
    event->site = ct_site_intern(&site);
    return next;
}
