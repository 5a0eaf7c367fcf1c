/* cactus-trace merge: writes several traces as one. */
#include "cli/subcommand.h"
#include "merge/files.h"
#include "output/output_file.h"

static struct ct_output_options destination;
static struct ct_interval interval;
static struct ct_arguments offsets;

/* Discards the output, and merges again with flow id conflicts resolved. */
static int start_over(struct ct_input *input, struct ct_output_file *output,
                      const struct ct_arguments *operands, struct ct_error *error)
{
    ct_output_file_close(output);

    int code = ct_output_file_open(output, &destination, operands, error);

    if (code == 0)
        code = ct_input_rewind(input, error);
    return code ? code : ct_input_pump(input, output->sink, error);
}

static int merge(const struct ct_arguments *operands, struct ct_error *error)
{
    struct ct_output_file output;
    struct ct_input *input = NULL;
    int code = ct_output_file_open(&output, &destination, operands, error);

    /* One pass is enough for most traces, but only a temporary file can be started over. */
    if (code == 0 && *output.target.temporary && !interval.from.given && !interval.to.given)
        code = ct_merge_files_single_pass(&input, operands, &offsets, error);
    else if (code == 0)
        code = ct_merge_files(&input, operands, &offsets, &interval, error);
    if (code == 0)
        code = ct_input_pump(input, output.sink, error);
    if (input && code == -CT_EFLOWCONFLICT)
        code = start_over(input, &output, operands, error);
    if (code == 0)
        code = ct_atomic_file_commit(&output.target, error);
    ct_input_close(input);
    ct_output_file_close(&output);
    return code;
}

CT_SUBCOMMAND(.name = "merge", .summary = "put several traces on one timeline",
              .usage = "[OPTION]... FILE... -o OUTPUT",
              .description =
                  "Puts traces on one timeline, with each event under its own process. Each FILE "
                  "is .ctrace or Chrome JSON, gzipped or not.\n\n"
                  "Flows join across processes, but an id that begins and ends in one process is "
                  "matched there first. The rotated pieces of one run join up, in whatever order "
                  "they are given. Of different processes with the same id, the later ones get "
                  "a multiple of 10000000 added to it.\n\n"
                  "Times are those of the first input. Traces from other hosts, or other boots, "
                  "are lined up with it by the wall clock, which --offset corrects.",
              .examples = "cactus-trace merge sensor.ctrace controller*.ctrace -o all.pftrace\n"
                          "cactus-trace merge base.ctrace arm.ctrace --offset arm.ctrace=-2.5ms "
                          "-o all.json",
              .options = CT_OPTIONS(CT_OUTPUT_OPTIONS(destination), CT_OFFSET_OPTION(offsets),
                                    CT_INTERVAL_OPTIONS(interval)),
              .min_operands = 1, .max_operands = CT_ANY_NUMBER, .run = merge);
