/* Finds and loads the LTTng plugin. */
#pragma once

#include "base/error.h"
#include "formats/lttng/plugin_interface.h"

int ct_lttng_load(const struct ct_lttng_plugin **plugin, struct ct_error *error);
