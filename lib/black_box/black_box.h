/*
 * This process's black box, if it has one: creates the file, and hands out its extents. Every page
 * is allocated before it is used, so a full tmpfs gives an error and never SIGBUS. Any thread may
 * call these, and with no box they fail with ENODEV or do nothing.
 */
#pragma once

#include "base/error.h"
#include "black_box/layout.h"

/* In a directory from ct_box_directory_prepare(); or with NULL, a file that has no name. */
int ct_black_box_open(const char *directory, const struct ct_process *process,
                      struct ct_error *error);

/* After a clean end: removes the file's name. Extents may still be used. */
void ct_black_box_remove(void);

/* Frees the extents that are not mapped. The others stay valid memory until they are unmapped. */
void ct_black_box_close(void);

/* In the child of a fork, which has none of the mappings. */
void ct_black_box_forget(void);

/* For whoever is to recover it; or -1. */
int ct_black_box_fd(void);

/* Whether any memory of this process may be in a black box, now or from an earlier init. */
bool ct_black_box_was_opened(void);

/*
 * Maps a new extent, zeroed, resident and writable without a fault. If `*memory` is not NULL, the
 * extent takes over that memory with its contents, which nobody may write meanwhile.
 */
int ct_black_box_map(void **memory, enum ct_extent_kind kind, size_t size, struct ct_error *error);

/* munmap(), and frees the extent if that memory is one. */
void ct_black_box_unmap(void *memory, size_t size);

/* An extent that is not mapped, and is written with system calls. Zeroed, it has none. */
struct ct_box_area {
    uint32_t index;
    size_t size;
};

/* Gives it a new, zeroed extent, and leaves the one that it had to the caller. */
int ct_box_area_allocate(struct ct_box_area *area, enum ct_extent_kind kind, size_t size,
                         struct ct_error *error);
void ct_box_area_free(struct ct_box_area *area);
bool ct_box_area_write(const struct ct_box_area *area, size_t at, const void *data, size_t size);

/* Makes that the checkpoint, in one store. `area` is NULL for none. */
void ct_black_box_set_checkpoint(const struct ct_box_area *area, size_t size);

/* Async-signal-safe. */
void ct_black_box_note_signal(int number);
