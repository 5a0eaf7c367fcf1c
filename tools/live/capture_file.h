/* One file of a capture: live streams are merged into it until it is finished, or full. */
#ifndef CT_LIVE_CAPTURE_FILE_H
#define CT_LIVE_CAPTURE_FILE_H

#include "merge/merger.h"
#include "output/output.h"

struct ct_capture_file;

/* It begins now. `max_size` is UINT64_MAX for no limit. */
int ct_capture_file_open(struct ct_capture_file **file, const struct ct_output_options *options,
                         uint64_t max_size, const struct ct_process *process,
                         struct ct_error *error);

/* As ct_merger_add_live() and ct_merger_advance(). */
struct ct_sink *ct_capture_file_add(struct ct_capture_file *file);
int ct_capture_file_advance(struct ct_capture_file *file, uint64_t overdue, struct ct_error *error);

/* It then takes events, but keeps no more. */
bool ct_capture_file_is_full(const struct ct_capture_file *file);

/* Completes the file, gives it its name, and says so. A broken one never replaces another. */
int ct_capture_file_finish(struct ct_capture_file *file, struct ct_error *error);

/* Leaves no file unless it was finished. NULL is harmless. */
void ct_capture_file_free(struct ct_capture_file *file);

/* Says what a live merger had to change. */
void ct_note_new_pid(const struct ct_process *process, int32_t new_pid);
void ct_warn_of_late_markers(const struct ct_merger *merger);

#endif
