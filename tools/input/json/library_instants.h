/*
 * Chrome JSON has no phase for a log, a frame, a flow marker or a generic kind, so our output
 * writes them as instants. This turns such an instant back into the event that it stands for.
 */
#ifndef CT_INPUT_JSON_LIBRARY_INSTANTS_H
#define CT_INPUT_JSON_LIBRARY_INSTANTS_H

#include "input/json/record_builder.h"

/* Fills in the builder's record from its element. False if that is an ordinary instant. */
bool ct_json_read_library_instant(struct ct_record_builder *builder);

#endif
