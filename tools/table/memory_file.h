/* A FILE that writes into memory. */
#pragma once

#include <stdio.h>

#include "cli/xalloc.h"

/* It must not move while it is open. */
struct ct_memory_file {
    FILE *out;
    char *text; /* valid once it is closed; free it with free() */
    size_t size;
};

static inline FILE *ct_memory_file_open(struct ct_memory_file *file)
{
    return file->out = ct_allocated(open_memstream(&file->text, &file->size));
}

/* Returns `text`. */
static inline char *ct_memory_file_close(struct ct_memory_file *file)
{
    CT_REQUIRE_MEMORY(fclose(file->out) == 0);
    return file->text;
}
