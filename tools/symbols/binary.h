/* Finds the file of a traced process's module, and opens it only if its build id matches. */
#pragma once

#include <elfutils/libdwfl.h>
#include <stdbool.h>

#include "base/hash_table.h"
#include "cli/options.h"

enum ct_binary_state {
    CT_BINARY_FOUND,
    CT_BINARY_MISSING,
    CT_BINARY_DIFFERS,     /* a file of that name is another build */
    CT_BINARY_NO_BUILD_ID, /* so no file can be shown to match */
};

struct ct_binary {
    const char *build_id, *path; /* as the trace has them */
    const char *name;            /* the path's last part */
    bool is_system;              /* libc or the like: its functions are not the program's */
    enum ct_binary_state state;
    Dwfl_Module *module;         /* NULL unless found. Its addresses are those in the file */
    struct ct_hash_table places; /* for frames.c */
    /* The rest is private. */
    Dwfl *dwfl;
    Dwfl_Callbacks callbacks;
    char *debug_path;
    char text[];
};

/* `line` is a build id, a space and a path. The `directories` are searched beside that path. */
struct ct_binary *ct_binary_open(const char *line, size_t length,
                                 const struct ct_arguments *directories);
void ct_binary_close(struct ct_binary *binary);
