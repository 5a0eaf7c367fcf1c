/* Builds and installs the source tree as a user would: from the tarball, outside the checkout. */
#pragma once

#include "support/test.h"

/* Time for a whole build, on a busy machine. */
#define CT_BUILD_TIMEOUT_S 900

/* The flags that the shared tree is built with: quick, and easy to find in the result. */
#define CT_TREE_FLAGS "CFLAGS='-O0 -frecord-gcc-switches' LDCONFIG=true"

/* Runs make in `directory`, free of the settings of the make that runs the tests. */
struct ct_child *ct_try_make(const char *directory, const char *arguments);

/* The same, but it must succeed. Returns stdout. */
const char *ct_make(const char *directory, const char *arguments);

/* A line for everything below `directory`, with the time of its last change in ns. */
const char *ct_list_files(const char *directory);

/* Packs `source` with `make dist`, unpacks it into the new directory `target`, and returns that. */
const char *ct_unpack_dist(const char *source, const char *target);

/* The PREFIX of a tree that all tests share. The first test to ask builds and installs it. */
const char *ct_installed_prefix(void);

/* The shared tree's source directory. No other test uses it until the calling one ends. */
const char *ct_lock_tree(void);
