/* The self-starting plugin, linked with the static library. */
#include "plugins/self_starting.h"
