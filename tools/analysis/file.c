#include "analysis/analysis.h"
#include "input/input.h"

int ct_analyse_file(struct ct_analysis **analysis, const char *path,
                    const struct ct_interval *interval, const struct ct_analysis_options *options,
                    struct ct_error *error)
{
    struct ct_analysis *made = ct_analysis_new(options);
    struct ct_input *input = NULL;
    int code = made ? ct_input_open(&input, path, interval, error) : CT_FAIL_MEMORY(error);

    if (code == 0)
        code = ct_input_pump(input, &made->sink, error);
    if (code == 0)
        made->origin = CT_MIN(input->origin, made->start);
    else
        ct_analysis_free(made);
    ct_input_close(input);
    *analysis = code ? NULL : made;
    return code;
}
