#include "formats/ctrace/ctrace.h"

#include "base/alloc.h"
#include "formats/ctrace/encoder.h"

struct ctrace {
    struct ct_sink sink;
    struct ct_file *file;
    struct ct_encoder *encoder;
    bool in_window;
};

static struct ctrace *ctrace_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct ctrace, sink);
}

/* A block that is only partly written is removed again, so that the file holds whole blocks. */
static int write_block(struct ctrace *ctrace, struct ct_byte_reader block, struct ct_error *error)
{
    uint64_t size_before = ctrace->file->size;
    int code = ct_file_write(ctrace->file, block.at, ct_bytes_left(&block), error);

    if (code)
        ct_file_truncate(ctrace->file, size_before);
    return code;
}

static int ctrace_start(struct ct_sink *sink, const struct ct_window *window,
                        struct ct_error *error)
{
    struct ctrace *ctrace = ctrace_of(sink);
    int code = ct_file_open(ctrace->file, error);

    if (code)
        return code;
    ctrace->in_window = true;
    ct_encoder_start(ctrace->encoder, window);

    /* An empty block, so that the file is valid at once and a live reader learns of the process. */
    return write_block(ctrace, ct_encoder_seal(ctrace->encoder), error);
}

static int ctrace_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                        struct ct_error *error)
{
    struct ctrace *ctrace = ctrace_of(sink);

    for (;;) {
        ptrdiff_t taken = ct_encoder_add(ctrace->encoder, events, count);

        if (taken < 0)
            return CT_FAIL_MEMORY(error);
        events += taken;
        count -= (size_t)taken;
        if (count == 0)
            return 0;

        int code = write_block(ctrace, ct_encoder_seal(ctrace->encoder), error);

        if (code)
            return code;
    }
}

static int ctrace_flush(struct ct_sink *sink, struct ct_error *error)
{
    struct ctrace *ctrace = ctrace_of(sink);
    struct ct_encoder_counts counts = ct_encoder_counts(ctrace->encoder);

    /* CT_PROGRESS alone is worth a block to a live reader, but must not make an idle file grow. */
    if (counts.events == (ctrace->file->special ? 0 : counts.progress_events))
        return 0;
    return write_block(ctrace, ct_encoder_seal(ctrace->encoder), error);
}

static int ctrace_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct ctrace *ctrace = ctrace_of(sink);

    if (!ctrace->in_window)
        return 0;

    int code = write_block(ctrace, ct_encoder_stop(ctrace->encoder, time), error);

    ctrace->in_window = false;
    return ct_file_close(ctrace->file, code, error);
}

static void ctrace_close(struct ct_sink *sink)
{
    ct_encoder_free(ctrace_of(sink)->encoder);
    ct_free(ctrace_of(sink));
}

struct ct_sink *ct_ctrace_sink(struct ct_file *file)
{
    static const struct ct_sink_calls calls = {
        .start = ctrace_start,
        .write = ctrace_write,
        .flush = ctrace_flush,
        .stop = ctrace_stop,
        .close = ctrace_close,
    };
    struct ctrace *ctrace = ct_alloc(sizeof *ctrace);

    /*
     * Small blocks for a socket: a subscriber connects at any time, and its buffers must fit under
     * the limit of a program that has locked its memory.
     */
    if (!ctrace ||
        !(ctrace->encoder = ct_encoder_new(file->socket ? 16 * CT_KIB : CT_BLOCK_TARGET_MAX))) {
        ct_free(ctrace);
        return NULL;
    }
    ctrace->sink.calls = &calls;
    ctrace->file = file;
    return &ctrace->sink;
}
