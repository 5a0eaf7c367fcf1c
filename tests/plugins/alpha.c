#define OWNER "alpha"
#include "plugins/prefixed_names.h"
