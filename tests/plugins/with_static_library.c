/* Linked with the static library. */
#include "plugins/self_starting.h"
