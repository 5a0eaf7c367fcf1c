#include "formats/early_end.h"

#define ENDING_MAX 768 /* bytes that a gap, its lane and its process take in any format */

void ct_early_end_start(struct ct_early_end *end, const struct ct_window *window)
{
    *end =
        (struct ct_early_end){window->process, window->time, {0, window->time}, {0, window->time}};
}

int ct_early_end_write(struct ct_early_end *end, struct ct_file *file, const char *data,
                       size_t length, size_t (*whole)(const char *data, size_t length),
                       struct ct_error *error)
{
    const struct ct_cut_point before = {file->size, end->next.time};
    const int code = ct_file_write(file, data, length, error);
    const uint64_t written = file->size - before.size;

    /* The first write has the file's heading, which always stays. */
    if (code == 0 && before.size == 0)
        end->safe.size = end->next.size = file->size;
    if (file->size - end->next.size >= ENDING_MAX) {
        end->safe = end->next;
        if (code == 0)
            end->next = (struct ct_cut_point){file->size, end->progress};
    }
    if (code == 0)
        return 0;
    if (written > ENDING_MAX)
        end->safe = (struct ct_cut_point){before.size + whole(data, (size_t)(written - ENDING_MAX)),
                                          before.time};
    if (!ct_file_truncate(file, end->safe.size))
        end->safe.size = 0;
    end->next = end->safe;
    return code;
}

bool ct_early_end_events(const struct ct_early_end *end, struct ct_gap_events *out)
{
    ct_gap_events_init(out, 0, &end->process, end->safe.time,
                       (struct ct_gap){.cause = CT_GAP_OUTPUT_FAILED});
    return end->safe.size > 0;
}
