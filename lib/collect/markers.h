/*
 * A marker is a record of a flow, an async range or a fiber switch. These tie threads together, so
 * they are taken in time order across all rings. What lies between two markers is read in one run.
 *
 * The cause of a marker is the one that has to come before it, such as the begin of its flow. On a
 * core whose counter runs ahead, the cause may have a later tick, by up to CT_SKEW.
 */
#pragma once

#include "collect/drain_state.h"

/* Reads every ring up to the horizon. */
void ct_markers_merge(struct ct_drain *drain);
