/* Faults in which the loop waits for memory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "gallery.h"

#define MIB (1 << 20)
#define SCRATCH_BYTES ((size_t)32 * MIB)
#define MAP_BYTES (4 * MIB)

static char *grid;
static void *volatile kept;

static void map_grid(void)
{
    grid = mmap(NULL, MAP_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(grid, MAP_BYTES, MADV_NOHUGEPAGE);
}

static void clear_grid(void)
{
    memset(grid, 1, MAP_BYTES);
    kept = grid;
}

static void lock_memory(void)
{
    if (mlockall(MCL_FUTURE) != 0 || !(kept = malloc((FAULTS + 1) * SCRATCH_BYTES))) {
        fputs("gallery: this needs a higher ulimit -l\n", stderr);
        exit(SKIPPED);
    }
    free(kept);
}

static void make_scratch(void)
{
    kept = malloc(SCRATCH_BYTES);
}

static void build_index(void)
{
    for (const int64_t until = now_ns() + 10 * MS; now_ns() < until;) {
        void *volatile nodes[256];

        for (size_t i = 0; i < 256; i++)
            nodes[i] = malloc(200 + 8 * i);
        for (size_t i = 0; i < 256; i++)
            free(nodes[i]);
    }
}

const struct fault memory_faults[] = {
    {"page-faults", "the first touch of memory that was mapped earlier", .budget = 500 * US,
     .counts_from_begin = true, .strike = clear_grid, .before_sleep = map_grid},
    {"locked-malloc", "a large malloc under mlockall", lock_memory, .strike = make_scratch},
    {"many-mallocs", "thousands of small allocations", .strike = build_index},
    {0},
};
