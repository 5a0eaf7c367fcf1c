#define OWNER "omega"
#include "plugins/prefixed_names.h"
