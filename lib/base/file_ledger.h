/*
 * CACTUS_TRACE_KEEP_ACROSS_RUNS: remembers on disk which files the library has written under one
 * name, so that a later run can delete the oldest of them and nothing else.
 *
 * The ledger is a hidden directory beside the files, with a small entry of the same name for each.
 * So programs that share it need no lock on it. A file that is being written has a flock() on it.
 */
#pragma once

#include <stdint.h>

struct ct_file_ledger {
    char *directory;
    uint64_t limit;
};

/* The ledger's path for that pattern, whose expansion is `name`. NULL if memory is short. */
char *ct_file_ledger_directory(const char *name, const char *pattern);

/*
 * Each enters a file, which is open as `fd`, and deletes all but the newest `limit` of the files
 * that are not being written.
 */
void ct_file_ledger_opened(const struct ct_file_ledger *ledger, const char *path, int fd);
void ct_file_ledger_completed(const struct ct_file_ledger *ledger, const char *path, int fd);
