#include "analysis/analysis.h"

int ct_analyse(struct ct_analysis **analysis, struct ct_input *input,
               const struct ct_analysis_options *options, struct ct_error *error)
{
    struct ct_analysis *made = ct_analysis_new(options);

    if (!made)
        return CT_FAIL_MEMORY(error);

    int code = ct_input_pump(input, &made->sink, error);

    if (code) {
        ct_analysis_free(made);
        return code;
    }
    made->origin = CT_MIN(input->origin, made->start);
    *analysis = made;
    return 0;
}

int ct_analyse_file(struct ct_analysis **analysis, const char *path,
                    const struct ct_interval *interval, const struct ct_analysis_options *options,
                    struct ct_error *error)
{
    struct ct_input *input = NULL;
    int code = ct_input_open(&input, path, interval, error);

    if (code == 0)
        code = ct_analyse(analysis, input, options, error);
    ct_input_close(input);
    return code;
}
