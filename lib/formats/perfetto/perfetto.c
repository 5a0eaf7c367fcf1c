#include "formats/perfetto/perfetto.h"

#include "formats/perfetto/encoder.h"

#define CHUNK (64 * CT_KIB)

struct perfetto {
    struct ct_sink sink;
    struct ct_file *file;
    struct ct_pf_encoder encoder;
    char *end; /* of the packets so far */
    char packets[CHUNK + CT_PF_EVENT_MAX];
};

static struct perfetto *perfetto_of(struct ct_sink *sink)
{
    return CT_CONTAINER(sink, struct perfetto, sink);
}

static int perfetto_flush(struct ct_sink *sink, struct ct_error *error)
{
    struct perfetto *perfetto = perfetto_of(sink);
    struct ct_file *file = perfetto->file;
    uint64_t offset = file->size;
    size_t length = (size_t)(perfetto->end - perfetto->packets);
    int code = ct_file_write(file, perfetto->packets, length, error);

    /* A torn packet would swallow whatever is joined to the file later. */
    if (code)
        ct_file_truncate(file,
                         offset + ct_pb_whole_packets(perfetto->packets, file->size - offset));
    perfetto->end = perfetto->packets;
    return code;
}

static int perfetto_write(struct ct_sink *sink, const struct ct_event *events, size_t count,
                          struct ct_error *error)
{
    struct perfetto *perfetto = perfetto_of(sink);
    const char *limit = perfetto->packets + CHUNK;
    int code = 0;

    for (const struct ct_event *next = events; code == 0 && (size_t)(next - events) < count;) {
        char *end = ct_pf_encode(perfetto->end, limit, &perfetto->encoder, &next, events + count);

        if (!end)
            return CT_FAIL_MEMORY(error);
        perfetto->end = end;
        if (end >= limit)
            code = perfetto_flush(sink, error);
    }
    return code;
}

static int perfetto_start(struct ct_sink *sink, const struct ct_window *window,
                          struct ct_error *error)
{
    struct perfetto *perfetto = perfetto_of(sink);
    int code = ct_file_open(perfetto->file, error);

    if (code)
        return code;
    perfetto->end = ct_pf_encode_start(perfetto->packets, &perfetto->encoder, window);
    return perfetto_flush(sink, error);
}

static int perfetto_stop(struct ct_sink *sink, uint64_t time, struct ct_error *error)
{
    struct ct_file *file = perfetto_of(sink)->file;
    int code = file->fd < 0 ? 0 : perfetto_flush(sink, error);

    (void)time;
    return ct_file_close(file, code, error);
}

static void perfetto_close(struct ct_sink *sink)
{
    ct_pf_encoder_free(&perfetto_of(sink)->encoder);
    ct_free(perfetto_of(sink));
}

struct ct_sink *ct_perfetto_sink(struct ct_file *file)
{
    static const struct ct_sink_calls calls = {
        .start = perfetto_start,
        .write = perfetto_write,
        .flush = perfetto_flush,
        .stop = perfetto_stop,
        .close = perfetto_close,
    };
    struct perfetto *perfetto = ct_alloc(sizeof *perfetto);

    if (!perfetto)
        return NULL;
    perfetto->sink.calls = &calls;
    perfetto->file = file;
    perfetto->end = perfetto->packets;
    ct_pf_encoder_init(&perfetto->encoder);
    return &perfetto->sink;
}
