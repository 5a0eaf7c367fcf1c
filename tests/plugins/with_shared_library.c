/* Linked with the shared library. */
#include "plugins/self_starting.h"
