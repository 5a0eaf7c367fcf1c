/*
 * Turns the sorted records of a loaded JSON file into events that keep the rules in stream/event.h.
 * Spans that do not nest move to lanes, spans with no end are cut, and stray ends are dropped.
 */
#pragma once

#include "input/interface.h"
#include "input/json/trace.h"

/*
 * An input with its calls set, and a zeroed trace for the caller to load. Its first complete pass
 * warns of what it had to move, cut or drop.
 */
struct ct_input *ct_json_replay_new(struct ct_json_trace **trace);
