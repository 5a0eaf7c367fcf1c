// The plugin's second file. It uses up a __COUNTER__, which must not make the markers differ.
static_assert(__COUNTER__ >= 0);

#include "shared.hpp"

bool second()
{
    return use_all();
}
