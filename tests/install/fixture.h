/* The source tree as a user gets it: from the tarball, and outside the checkout. */
#ifndef CT_TESTS_INSTALL_FIXTURE_H
#define CT_TESTS_INSTALL_FIXTURE_H

#include "support/test.h"

/* Time for a whole build, on a busy machine. */
#define CT_BUILD_TIMEOUT_S 900

/* The flags that the shared tree is built with: quick, and easy to find in the result. */
#define CT_TREE_FLAGS "CFLAGS='-O0 -frecord-gcc-switches' LDCONFIG=true"

/* Runs make in `directory`, free of the settings of the make that runs the tests. */
struct ct_child *ct_try_make(const char *directory, const char *arguments);

/* The same, but it must succeed. Returns stdout. */
const char *ct_make(const char *directory, const char *arguments);

/* Packs `source` with `make dist`, unpacks it into the new directory `target`, and returns that. */
const char *ct_unpack_dist(const char *source, const char *target);

/* Where a tree that all tests share is installed. The first to ask builds it. */
const char *ct_installed_prefix(void);

/* That tree, which the calling test then has to itself. */
const char *ct_lock_tree(void);

#endif
