#include "input/input.h"

#include "cli/progress.h"

int ct_input_open(struct ct_input **input, const char *path, const struct ct_interval *interval,
                  struct ct_error *error)
{
    (void)input;
    (void)interval;
    return CT_FAIL(error, ENOTSUP, "%s: this build reads no format", path);
}

int ct_input_pump(struct ct_input *input, struct ct_sink *sink, struct ct_error *error)
{
    const struct ct_event *events;
    struct ct_error later;
    int code = ct_sink_start(sink, &input->window, error);

    if (code)
        return code;
    while (code == 0 && (code = ct_input_read(input, &events, error)) > 0)
        code = ct_sink_write(sink, events, (size_t)code, error);
    ct_progress_hide();

    int stopped = ct_sink_stop(sink, CT_MAX(input->end, input->window.time), code ? &later : error);

    return code ? code : stopped;
}

int ct_input_pump_file(const char *path, const struct ct_interval *interval, struct ct_sink *sink,
                       struct ct_error *error)
{
    struct ct_input *input = NULL;
    int code = ct_input_open(&input, path, interval, error);

    if (code == 0)
        code = ct_input_pump(input, sink, error);
    ct_input_close(input);
    return code;
}
