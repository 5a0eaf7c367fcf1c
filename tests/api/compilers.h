/* Compiles a user's program with the machine's own compilers, and with warnings as errors. */
#pragma once

#include "support/test.h"

#define CT_STRICT_CXX "-x c++ -std=c++17 -Wold-style-cast -Wzero-as-null-pointer-constant"

/* `compiler` may have flags after it. */
struct ct_child *ct_compile_strictly(const char *compiler, const char *flags, const char *source);

/*
 * Links a file of the source tree with the library, into "program", and returns its path. Skips the
 * test if the library is built for a sanitizer or another machine.
 */
const char *ct_build_strictly(const char *compiler, const char *flags, const char *source);
