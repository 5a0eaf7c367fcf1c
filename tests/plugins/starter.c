/* Linked with the shared library. */
#include "plugins/starter.h"
