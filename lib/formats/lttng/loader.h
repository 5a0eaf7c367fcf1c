/* Finds and loads the LTTng plugin. */
#ifndef CT_FORMATS_LTTNG_LOADER_H
#define CT_FORMATS_LTTNG_LOADER_H

#include "base/error.h"
#include "formats/lttng/plugin_interface.h"

int ct_lttng_load(const struct ct_lttng_plugin **plugin, struct ct_error *error);

#endif
