/*
 * Turns the sorted records of a loaded JSON file into events that keep the rules in stream/event.h.
 * Spans that do not nest move to lanes, spans with no end are cut, and stray ends are dropped.
 */
#ifndef CT_INPUT_JSON_REPLAY_H
#define CT_INPUT_JSON_REPLAY_H

#include "input/json/trace.h"

struct ct_json_replay;

/*
 * Begins a pass over the trace's records, which reports `work` in all to the progress line.
 * `*result` needs freeing even after a failure, and that rewinds the trace.
 */
int ct_json_replay_new(struct ct_json_replay **result, struct ct_json_trace *trace, uint64_t work,
                       struct ct_error *error);
void ct_json_replay_free(struct ct_json_replay *replay);

/* As ct_input_read(). The first pass to finish warns of what it had to move, cut or drop. */
int ct_json_replay_read(struct ct_json_replay *replay, const struct ct_event **events,
                        struct ct_error *error);

#endif
