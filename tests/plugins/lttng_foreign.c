/* Stands for the LTTng plugin of another release. */
#include "formats/lttng/plugin_interface.h"

const struct ct_lttng_plugin cactus_trace_lttng_plugin = {.interface = CT_LTTNG_INTERFACE + 1};
