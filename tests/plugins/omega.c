/* The second of two plugins that the loader maps at the same address in turn. */
#define OWNER "omega"
#include "plugins/prefixed_names.h"
