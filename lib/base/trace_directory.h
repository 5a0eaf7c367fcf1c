/*
 * A trace that is a directory, as CTF's is: a metadata file and some stream files. These functions
 * know those by name, and touch no other file. All but ct_trace_directory_resolve() are
 * async-signal-safe.
 */
#pragma once

#include <limits.h>

#include "base/error.h"

#define CT_METADATA_FILE "metadata"
#define CT_STREAM_FILE_PREFIX "stream_"
#define CT_INNER_TRACE "ctf" /* the name of a trace in a directory that has other files */

/* Hidden files do not count. */
enum ct_directory_content {
    CT_NO_DIRECTORY, /* or one that cannot be read; errno says which */
    CT_EMPTY_DIRECTORY,
    CT_ONLY_A_TRACE,
    CT_TRACE_AND_OTHER_FILES,
    CT_OTHER_FILES,
};

/*
 * Turns the directory that a user named into the path of the trace, which ends in a name. If it has
 * other files and is no trace, that is CT_INNER_TRACE inside it. Fails if the path is a file's.
 */
int ct_trace_directory_resolve(char path[PATH_MAX], struct ct_error *error);

enum ct_directory_content ct_trace_directory_content(const char *path);

/*
 * Makes the directory unless an empty one exists, creates its metadata file, and returns the open
 * directory; or -1 with errno. Of several processes, all but one get EEXIST.
 */
int ct_trace_directory_create(const char *path);

/* These three return 0, or -1 with errno. The first two take open directories. */
int ct_trace_directory_clear(int directory);
int ct_trace_directory_move(int from, int to);

/* As unlinkat(), for a trace that is a file or a directory. One that has other files stays. */
int ct_trace_remove(int at, const char *path);
