/* cactus-trace convert: writes a trace, or a part of it, in another format. */
#include "base/file.h"
#include "cli/subcommand.h"
#include "input/input.h"
#include "output/output_file.h"
#include "symbols/symbols.h"

static struct ct_output_options destination;
static struct ct_interval interval;

static int convert(const struct ct_arguments *operands, struct ct_error *error)
{
    struct ct_output_file output;
    struct ct_input *input = NULL;
    int code = ct_output_file_open(&output, &destination, operands, error);

    if (code == 0)
        code = ct_input_open(&input, operands->items[0], false, &interval, error);
    if (code == 0 && output.file)
        output.file->piece = input->first_piece;
    if (code == 0)
        code = ct_input_pump(input, output.sink, error);
    ct_input_close(input);
    if (code == 0)
        code = ct_atomic_file_commit(&output.target, error);
    ct_output_file_close(&output);
    return code;
}

CT_SUBCOMMAND(.name = "convert", .summary = "write a trace, or a part of it, in another format",
              .usage = "[OPTION]... FILE -o OUTPUT",
              .description =
                  "Writes a trace in another format, as the traced program would have written "
                  "it. FILE is .ctrace or Chrome JSON, gzipped or not; - is standard input.\n\n"
                  "Spans that reach over --from or --to are cut there, and marked as cut.",
              .examples = "cactus-trace convert run.ctrace -o run.pftrace\n"
                          "cactus-trace convert run.ctrace -o ctf:run-trace\n"
                          "cactus-trace convert run.ctrace --from 90s --to 92s -o late.json",
              .options = CT_OPTIONS(CT_OUTPUT_OPTIONS(destination), CT_SYMBOLS_OPTION,
                                    CT_INTERVAL_OPTIONS(interval)),
              .min_operands = 1, .max_operands = 1, .run = convert);
