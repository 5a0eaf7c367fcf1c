/* Which loaded modules import or export a function. That tells what a program may go on to do. */
#pragma once

#include <stdbool.h>

struct ct_symbol_users {
    unsigned count;
    bool include_program;
};

/* Those that have a dynamic symbol with `part` in its name. */
struct ct_symbol_users ct_symbol_users(const char *part);
