/* The test's own directory, files, and where programs are. All paths returned are absolute. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* An empty directory for this test alone. It is removed unless KEEP_TEST_FILES is set. */
const char *ct_test_dir(void);

/* Another, in memory (tmpfs). Skips the test if /dev/shm is not that. */
const char *ct_test_memory_dir(void);

/* A path in ct_test_dir(). An absolute one is returned as it is. */
const char *ct_test_path(const char *name);

/* A file that make built: "bin/cactus-trace", "examples/minimal", "tests/programs/NAME". */
const char *ct_test_built(const char *name);

/* A file of the source tree, such as "README.md". */
const char *ct_test_source(const char *name);

/* These take a path, or a name in ct_test_dir(). */
bool ct_test_exists(const char *path);
void ct_test_write(const char *path, const void *data, size_t size);
/* The contents, followed by a NUL. `size` may be NULL. */
char *ct_test_read(const char *path, size_t *size);
/* The sorted paths that match, followed by NULL. `count` may be NULL. */
const char *const *ct_test_glob(const char *pattern, size_t *count);

/* Skips the test because something that CI installs is missing. With CI=true it fails instead. */
_Noreturn void ct_test_missing(const char *reason);

/* Finds a program on PATH, or calls ct_test_missing(). */
const char *ct_test_require(const char *program);

/* Finds a file of the package that $(call conda,PACKAGE) installs, or calls ct_test_missing(). */
const char *ct_test_conda(const char *package, const char *pattern);
