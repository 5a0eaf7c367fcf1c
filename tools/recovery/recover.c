#include "recovery/recover.h"

#include <unistd.h>

#include "chunk/decoder.h"
#include "collect/drain.h"
#include "collect/markers.h"
#include "collect/ring_readers.h"
#include "formats/ctrace/ctrace.h"
#include "input/temp_file.h"
#include "recovery/restore.h"

struct run {
    struct ct_chunk_sink input; /* takes the chunks of the drain here */
    struct ct_recovery *recovery;
    struct ct_box_contents box;
    struct ct_sink *sink;
    struct ct_decoder *decoder; /* follows the history, for the state at its end */
    struct ct_process process;
    uint64_t skip_until; /* the sequence of the last chunk that is not to be written; or 0 */
    bool skips_key;
    int code;
    struct ct_error *error;
};

const char *ct_signal_name(int number)
{
    static char name[32];

    if (sigabbrev_np(number))
        snprintf(name, sizeof name, "SIG%s", sigabbrev_np(number));
    else
        snprintf(name, sizeof name, "signal %d", number);
    return name;
}

static void write_chunk(struct run *run, const struct ct_chunk *chunk)
{
    if (run->code == 0)
        run->code = chunk ? run->sink->calls->write_chunk(run->sink, chunk, run->error)
                          : CT_FAIL_MEMORY(run->error);
}

/*
 * `key` is the history's first block, or NULL. A stream that broke off before it lacks events, and
 * a gap in the blocks' numbers has its reader say so.
 */
static void start_trace(struct run *run, const struct ct_block_info *key)
{
    const struct ct_checkpoint *checkpoint = run->box.checkpoint;
    const struct ct_window window = {key ? key->tags[CT_TAG_KEY_TIME] : checkpoint->floor,
                                     run->process};
    const uint64_t start = key ? key->tags[CT_TAG_SEQUENCE] : checkpoint->sequence;

    ct_validator_start(&run->decoder->validator, CT_MIN(window.time, CT_TIME_MAX));
    if (!run->recovery->after) {
        run->code = ct_sink_start(run->sink, &window, run->error);
        return;
    }

    struct ct_block_position position = *run->recovery->after;

    run->skip_until = position.sequence;
    run->skips_key = key && start <= position.sequence;
    if (!run->skips_key) {
        position.number++;
        position.events_before += start - CT_MIN(start, position.sequence);
    }
    ct_ctrace_sink_continue(run->sink, &position);
}

/* Decodes the block, and writes it too if `is_wanted`. False if it is damaged. */
static bool replay_block(struct run *run, uint32_t block, struct ct_buffer *scratch, bool is_wanted)
{
    const struct ct_block_info *info = ct_block_queue_info(&run->box.history, block);
    uint8_t *bytes =
        info->size < CT_CHUNK_MAX / 2 ? (uint8_t *)ct_buffer_room(scratch, info->size) : NULL;

    if (!bytes || !ct_block_queue_copy(&run->box.history, block, bytes) ||
        !ct_decoder_load(run->decoder, (struct ct_byte_reader){bytes, bytes + info->size, false}))
        return false;
    while (ct_decoder_next(run->decoder))
        continue;
    if (is_wanted) {
        const struct ct_packed_chunk packed = {
            bytes, info->size, {.events = run->decoder->decoded}};
        struct ct_chunk *chunk = ct_chunk_new(&packed, info->tags[CT_TAG_SEQUENCE]);

        write_chunk(run, chunk);
        ct_chunk_unref(chunk);
    }
    return !run->decoder->malformed;
}

/* The history may run ahead of the checkpoint. Those chunks' records are still in the rings. */
static const struct ct_block_info *committed_block(const struct run *run, uint32_t block)
{
    const struct ct_block_info *info = ct_block_queue_info(&run->box.history, block);

    return info && info->tags[CT_TAG_SEQUENCE] <= run->box.checkpoint->sequence ? info : NULL;
}

/* The window's own process, whose wall offset may be later than that in the header. */
static void find_process(struct run *run, uint32_t block, struct ct_buffer *scratch)
{
    const bool is_known = committed_block(run, block) && replay_block(run, block, scratch, false);

    run->process = is_known ? run->decoder->dictionary.process : run->box.header.process;
}

static void replay_history(struct run *run)
{
    uint32_t block = ct_block_queue_start(&run->box.history);
    const struct ct_block_info *key = committed_block(run, block);
    struct ct_buffer scratch = {0};
    size_t room = run->box.history_bytes; /* ends a list that damage has made circular */

    find_process(run, block, &scratch);
    start_trace(run, key);
    for (const struct ct_block_info *info; (info = committed_block(run, block));
         block = info->next) {
        const uint64_t key_time = info->tags[CT_TAG_KEY_TIME];
        const bool is_wanted =
            key_time ? !run->skips_key : info->tags[CT_TAG_SEQUENCE] > run->skip_until;

        if (ct_block_queue_cost(info->size) > room) {
            run->box.damage++;
            break;
        }
        room -= ct_block_queue_cost(info->size);
        if (!key_time || key_time == key->tags[CT_TAG_KEY_TIME])
            run->box.damage += !replay_block(run, block, &scratch, is_wanted);
    }
    ct_buffer_free(&scratch);
}

static void take_chunks(struct ct_chunk_sink *sink, struct ct_chunk *const *chunks, size_t count,
                        const struct ct_stream_point *point)
{
    struct run *run = CT_CONTAINER(sink, struct run, input);

    if (point->after_gap)
        write_chunk(run, NULL);
    for (size_t i = 0; i < count; i++)
        write_chunk(run, chunks[i]);
}

/* One last pass, and the end of the window. Returns the time of that. */
static uint64_t read_rings(struct run *run, struct ct_drain *drain)
{
    const struct ct_box_header *header = &run->box.header;
    const char *cause = header->signal ? ct_signal_name(header->signal) : run->recovery->cause;

    ct_markers_merge(drain);
    ct_ring_readers_finish_pass(drain);
    drain->floor = drain->timebase.to.ns -= 2 * CT_SKEW;
    if (run->box.damage)
        ct_stream_builder_add_gap(&drain->builder, &run->process, drain->floor,
                                  (struct ct_gap){.cause = CT_GAP_DAMAGE});
    ct_drain_mark_crash(drain, header->signal_tid, cause ? cause : "");
    drain->timebase.to.ns = ct_drain_last_time(drain) + 1;
    ct_drain_cut(drain);
    return ct_drain_last_time(drain) + 1;
}

static void replay_rings(struct run *run)
{
    static const struct ct_chunk_sink_calls calls = {.write = take_chunks};
    const struct ct_ring_copies rings = ct_ring_copies_read(&run->box);
    struct ct_fanout fanout = {.sequence = run->box.checkpoint->sequence, .sinks = &run->input};
    struct ct_drain *drain = ct_drain_new(&fanout, CT_CHUNK_TARGET_MAX);

    run->input.calls = &calls;
    if (drain) {
        drain->process = run->process;
        ct_encoder_start(&drain->encoder, &run->process);
    }

    const bool restored =
        drain && ct_drain_restore(drain, &run->box, &rings, &run->decoder->validator.state);
    const uint64_t end = restored ? read_rings(run, drain) : 0;

    if (run->code == 0)
        run->code =
            restored ? ct_sink_stop(run->sink, end, run->error) : CT_FAIL_MEMORY(run->error);
    ct_drain_free(drain);
    ct_fanout_free(&fanout);
}

static int write_trace(struct run *run, FILE *out)
{
    struct ct_file *file;
    int code = ct_file_borrow(&file, fileno(out), "a temporary file", run->error);

    if (code)
        return code;
    run->sink = ct_ctrace_sink(file);
    run->decoder = ct_decoder_new(0);
    if (run->sink && run->decoder) {
        replay_history(run);
        replay_rings(run);
    } else {
        run->code = CT_FAIL_MEMORY(run->error);
    }
    ct_decoder_free(run->decoder);
    ct_sink_close(run->sink);
    ct_file_free(file);
    return run->code;
}

int ct_recover(struct ct_recovery *recovery, struct ct_error *error)
{
    struct run run = {.recovery = recovery, .error = error};
    int code = ct_box_contents_read(&run.box, recovery->fd, recovery->name, error);

    recovery->trace = code ? NULL : ct_temp_file_open();
    if (code == 0)
        code = recovery->trace ? write_trace(&run, recovery->trace)
                               : ct_temp_file_fail("create", error);
    if (code == 0)
        lseek(fileno(recovery->trace), 0, SEEK_SET);
    else if (recovery->trace)
        fclose(recovery->trace);
    recovery->damage = run.box.damage;
    ct_box_contents_free(&run.box);
    return code;
}
