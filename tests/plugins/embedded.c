/* Linked with the static library. */
#include "plugins/starter.h"
