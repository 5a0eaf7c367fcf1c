#include "runtime/printer.h"

#include "formats/print/print.h"

static struct ct_printer *printer_of(struct ct_chunk_sink *sink)
{
    return CT_CONTAINER(sink, struct ct_printer, input);
}

static void printer_start(struct ct_chunk_sink *sink, const struct ct_stream_point *point)
{
    ct_chunk_sink_start(ct_async_sink_input(printer_of(sink)->output), point);
}

static void printer_stop(struct ct_chunk_sink *sink, const struct ct_stream_point *point,
                         uint64_t time)
{
    ct_chunk_sink_stop(ct_async_sink_input(printer_of(sink)->output), point, time);
}

static bool printer_note(struct ct_chunk_sink *sink, const struct ct_event *event)
{
    struct ct_printer *printer = printer_of(sink);

    if (event->kind == CT_PROGRESS || ct_print_needs(event, printer->level))
        ct_async_sink_put(printer->output, event);
    return false;
}

int ct_printer_open(struct ct_printer *printer, struct ct_dispatcher *dispatcher,
                    struct ct_error *error)
{
    static const struct ct_chunk_sink_calls calls = {printer_start, NULL, printer_stop,
                                                     printer_note};
    struct ct_async_sink_options options = ct_dispatcher_sink_options(dispatcher, "log printing");
    struct ct_sink *sink = ct_print_sink();

    printer->input.calls = &calls;
    printer->level = dispatcher->print_level;
    options.bytes = CT_MIN(options.bytes, CT_PRINT_BUFFER_MAX);
    options.chunk_bytes = 0;
    options.takes_events = true;

    int code =
        sink ? ct_async_sink_new(&printer->output, sink, &options, error) : CT_FAIL_MEMORY(error);

    if (code == 0 &&
        !ct_dispatcher_add(dispatcher, &printer->input, printer->output, CT_ROLE_PRINTER))
        code = CT_FAIL_MEMORY(error);
    return code;
}
