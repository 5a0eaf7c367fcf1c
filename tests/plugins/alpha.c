#define OWNER "alpha"
#include "plugins/named.h"
