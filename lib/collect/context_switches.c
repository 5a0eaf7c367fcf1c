#include "collect/context_switches.h"

#include "base/compiler.h"

#define BUFFER_BYTES (256 * CT_KIB) /* 8,192 records */
#define RECORD_MAX 64

int ct_context_switches_open(struct ct_perf_buffer *buffer, int32_t tid)
{
    const struct perf_event_attr attributes = {
        .config = PERF_COUNT_SW_PAGE_FAULTS,
        .sample_period = 1,
        .sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR | PERF_SAMPLE_CPU,
        .sample_id_all = 1,
        .context_switch = 1,
    };

    return ct_perf_buffer_open(buffer, ct_perf_event_open(attributes, tid, -1), BUFFER_BYTES,
                               RECORD_MAX);
}

int ct_page_fault_events_hold(void)
{
    return ct_perf_event_open(
        (struct perf_event_attr){.config = PERF_COUNT_SW_PAGE_FAULTS, .disabled = 1}, 0, -1);
}

enum ct_context_switch_kind ct_context_switch_kind_of(const struct perf_event_header *record)
{
    if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
        return CT_SWITCH_RESUMED;
    return record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? CT_SWITCH_PREEMPTED
                                                              : CT_SWITCH_BLOCKED;
}

/* A switch has the words time and CPU. A fault has its address between them. */
static struct ct_context_switch decode(const struct ct_perf_buffer *buffer,
                                       const struct perf_event_header *record)
{
    if (record->type == PERF_RECORD_SAMPLE)
        return (struct ct_context_switch){CT_SWITCH_PAGE_FAULT,
                                          .time = ct_perf_buffer_time(buffer, 1),
                                          .address = ct_perf_buffer_word(buffer, 2)};
    if (record->type == PERF_RECORD_SWITCH)
        return (struct ct_context_switch){ct_context_switch_kind_of(record),
                                          .cpu = (uint32_t)ct_perf_buffer_word(buffer, 2),
                                          .time = ct_perf_buffer_time(buffer, 1)};
    return (struct ct_context_switch){.kind = CT_SWITCH_LOST};
}

bool ct_context_switches_next(struct ct_perf_buffer *buffer, uint64_t until,
                              struct ct_context_switch *next)
{
    struct perf_event_header record;

    if (!ct_perf_buffer_peek(buffer, &record) || (*next = decode(buffer, &record)).time > until)
        return false;
    ct_perf_buffer_pop(buffer, &record);
    return true;
}
