/* `cactus-trace report`: analyses a trace, reads it again for the charts, and writes the page. */
#include <fcntl.h>
#include <string.h>

#include "analysis/analyse.h"
#include "cli/progress.h"
#include "cli/status.h"
#include "cli/subcommand.h"
#include "output/atomic_file.h"
#include "report/page.h"

static struct ct_interval interval;
static const char *output_path;
static bool force;

static int gather_chart_data(struct ct_chart_data *charts, struct ct_input *input,
                             struct ct_error *error)
{
    struct ct_analysis_options options = {.on_event = ct_chart_data_add_event, .context = charts};
    struct ct_analysis *second = NULL;

    int code = ct_input_rewind(input, error);

    if (code == 0)
        code = ct_analyse(&second, input, &options, error);
    ct_analysis_free(second);
    ct_chart_data_finish(charts);
    return code;
}

static int write_page(const struct ct_atomic_file *file, const struct ct_chart_data *charts,
                      const char *trace_path, struct ct_error *error)
{
    int fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0); /* fclose() must leave `file` open */
    FILE *out = fd < 0 ? NULL : fdopen(fd, "w");

    if (!out)
        return CT_FAIL_ERRNO(error, "cannot write %s", file->name);

    ct_report_write(out, charts, basename(trace_path));
    bool failed = ferror(out);
    return fclose(out) != 0 || failed ? CT_FAIL_ERRNO(error, "cannot write %s", file->name) : 0;
}

static int make_report(const struct ct_atomic_file *file, const char *path, struct ct_error *error)
{
    static struct ct_chart_data charts; /* two megabytes */
    struct ct_analysis_options options = {.extra_cases = CT_REPORT_CASES - 1};
    struct ct_analysis *analysis = NULL;
    struct ct_input *input = NULL;
    int code = ct_input_open(&input, path, true, &interval, error);

    if (code == 0) {
        ct_progress_expect(input->size); /* for the second pass */
        code = ct_analyse(&analysis, input, &options, error);
    }
    if (code == 0) {
        ct_chart_data_plan(&charts, analysis);
        code = gather_chart_data(&charts, input, error);
    }
    if (code == 0)
        code = write_page(file, &charts, input->name, error);
    ct_input_close(input);
    ct_chart_data_free(&charts);
    ct_analysis_free(analysis);
    return code;
}

static int run(const struct ct_arguments *operands, struct ct_error *error)
{
    struct ct_atomic_file file;

    if (!output_path)
        return ct_cli_usage("no output given; name one with -o FILE");

    int code = ct_atomic_file_open(&file, output_path, force, operands, error);

    if (code == 0)
        code = make_report(&file, operands->items[0], error);
    if (code == 0)
        code = ct_atomic_file_commit(&file, error);
    ct_atomic_file_close(&file);
    return code;
}

CT_SUBCOMMAND(
        .name = "report", .summary = "write a web page about a trace",
        .usage = "[OPTION]... FILE -o OUTPUT",
        .description =
            "Writes one HTML page, which needs no network and stays below 5 MB however long the "
            "trace is. It has a verdict, a gantt chart of each of the worst spans, periods and "
            "flows, histograms, durations and counters over time, the warnings and errors, and the "
            "tables of stats. FILE is .ctrace or Chrome JSON; - is standard input.",
        .examples = "cactus-trace report run.ctrace -o report.html",
        .options = CT_OPTIONS({"output", 'o', CT_OPTION_PATH, &output_path, "FILE",
                               .help = "write the page to FILE; - is standard output"},
                              CT_FORCE_OPTION(force), CT_SYMBOLS_OPTION,
                              CT_INTERVAL_OPTIONS(interval)),
        .min_operands = 1, .max_operands = 1, .run = run);
