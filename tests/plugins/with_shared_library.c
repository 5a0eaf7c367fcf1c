/* The self-starting plugin, linked with the shared library. */
#include "plugins/self_starting.h"
