/* Loads a Chrome JSON file: makes records of each event according to its phase, and sorts them. */
#ifndef CT_INPUT_JSON_LOADER_H
#define CT_INPUT_JSON_LOADER_H

#include "input/json/trace.h"

/* `trace` is zeroed, and needs freeing even after a failure. */
int ct_json_trace_load(struct ct_json_trace *trace, struct ct_input_file *file,
                       struct ct_error *error);
void ct_json_trace_free(struct ct_json_trace *trace);

#endif
