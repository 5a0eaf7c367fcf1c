/* cactus-trace merge: writes several traces as one. */
#include "cli/subcommand.h"
#include "merge/files.h"
#include "output/output_file.h"

static struct ct_output_options destination;
static struct ct_interval interval;
static struct ct_arguments offsets;

static int merge(const struct ct_arguments *operands, struct ct_error *error)
{
    struct ct_output_file output;
    struct ct_input *input = NULL;
    int code = ct_output_file_open(&output, &destination, operands, error);

    if (code == 0)
        code = ct_merge_files(&input, operands, &offsets, &interval, error);
    if (code == 0)
        code = ct_input_pump(input, output.sink, error);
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
                  "Flows join across processes, though a process's own flow with that id comes "
                  "first. The rotated pieces of one run join up, in whatever order "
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
