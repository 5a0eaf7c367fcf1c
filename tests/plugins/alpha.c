/* The first of two plugins that the loader maps at the same address in turn. */
#define OWNER "alpha"
#include "plugins/prefixed_names.h"
