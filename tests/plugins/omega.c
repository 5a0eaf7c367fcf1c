#define OWNER "omega"
#include "plugins/named.h"
