#include "runtime/memory_sizes.h"

#include <sys/sysinfo.h>

#include "record/gates.h"
#include "record/memlock_limit.h"
#include "record/ring.h"
#include "stream/evidence.h"

#define DEFAULT_BUFFER (4 * CT_MIB)
#define CHUNK_MIN (4 * CT_KIB)
#define CHUNK_IF_LIMITED (16 * CT_KIB)

/* With the default size of ring, the pool is elastic. */
#define ELASTIC_POOL_COUNT 40
#define ELASTIC_RING (64 * CT_KIB)

/* With a size that the user chose, each ring of the pool has that. */
#define FIXED_POOL_BYTES (32 * CT_MIB)
#define FIXED_POOL_COUNT_MAX 16

/* So many halvings of the defaults leave rings of 64 KiB, and the smallest buffer. */
#define HALVINGS_MAX 6

/* A black box's past, unless CACTUS_TRACE_FLIGHT gives one. `capture` needs only the very end. */
#define BLACK_BOX_SPAN (5 * CT_SECOND)
#define BLACK_BOX_SIZE (4 * CT_MIB)
#define CAPTURE_BOX_SIZE CT_MIB

/* The kernel's buffers, for each CPU and for one registered thread; see collect/perf_buffer.h. */
#define SCHED_PER_CPU (132 * CT_KIB)
#define SCHED_PER_THREAD (260 * CT_KIB)
#define STACKS_PER_THREAD (648 * CT_KIB)

#define RING_HEADER (4 * CT_KIB)

/* Stacks, and buffers that are too large for the heap's small blocks, with CHUNK_IF_LIMITED. */
#define OVERHEAD (288 * CT_KIB)
#define OVERHEAD_PER_OUTPUT (576 * CT_KIB)
#define HEAP_OVERHEAD (448 * CT_KIB)

static uint64_t output_count(const struct ct_settings *settings)
{
    uint64_t count = 1;

    for (size_t i = 0; i < settings->output.length; i++)
        count += settings->output.text[i] == ',';
    return count;
}

uint64_t ct_memory_sizes_heap(const struct ct_settings *settings)
{
    uint64_t total = HEAP_OVERHEAD + output_count(settings) * settings->buffer;

    if (settings->print != CT_PRINT_NOTHING)
        total += CT_MIN(settings->buffer, CT_PRINT_BUFFER_MAX);
    return total;
}

static uint64_t kernel_buffers(unsigned watch)
{
    if (!(watch & CT_WATCH_SCHED))
        return 0;
    return (uint64_t)get_nprocs() * SCHED_PER_CPU + SCHED_PER_THREAD +
           (watch & CT_WATCH_STACKS ? STACKS_PER_THREAD : 0);
}

uint64_t ct_memory_sizes_total(const struct ct_settings *settings)
{
    const uint64_t threads = output_count(settings) + (settings->print != CT_PRINT_NOTHING);

    return settings->pool * (settings->pool_ring + RING_HEADER) + settings->history_size +
           ct_memory_sizes_heap(settings) + OVERHEAD + threads * OVERHEAD_PER_OUTPUT +
           kernel_buffers(settings->watch);
}

static void choose_rings(struct ct_settings *settings, unsigned halvings)
{
    settings->is_elastic = settings->ring == CT_UNSET;
    settings->ring =
        ct_ring_size(settings->is_elastic ? CT_RING_DEFAULT >> halvings : (size_t)settings->ring);
    settings->pool_ring = settings->is_elastic
                              ? ct_ring_size(ELASTIC_RING >> (halvings > 1) >> (halvings > 4))
                              : (size_t)settings->ring;
    if (settings->pool != CT_UNSET)
        return;

    /* A fixed pool shrinks up to four times as much as the rest. */
    const uint64_t fixed = (FIXED_POOL_BYTES >> (halvings + CT_MIN(halvings, 2))) / settings->ring;

    settings->pool = settings->is_elastic ? ELASTIC_POOL_COUNT - 5 * (uint64_t)halvings
                                          : CT_MAX(1, CT_MIN(fixed, FIXED_POOL_COUNT_MAX));
}

static void choose_history(struct ct_settings *settings, unsigned halvings)
{
    if (ct_settings_have_flight_recorder(settings)) {
        settings->history_span = settings->flight.span;
        settings->history_size = ct_flight_recorder_size(&settings->flight);
    } else if (settings->black_box != CT_NO_BLACK_BOX) {
        uint64_t size =
            settings->black_box == CT_CAPTURES_BLACK_BOX ? CAPTURE_BOX_SIZE : BLACK_BOX_SIZE;

        settings->history_span = BLACK_BOX_SPAN;
        settings->history_size = CT_MAX(size >> halvings, CT_HISTORY_PARTS * CHUNK_MIN);
    }
}

static struct ct_settings with_defaults(struct ct_settings settings, unsigned halvings)
{
    settings.shrunk = halvings && (settings.ring == CT_UNSET || settings.pool == CT_UNSET ||
                                   settings.buffer == CT_UNSET);
    choose_rings(&settings, halvings);
    choose_history(&settings, halvings);
    if (settings.buffer == CT_UNSET)
        settings.buffer = CT_MAX(DEFAULT_BUFFER >> 2 * halvings, CT_BUFFER_MIN);
    settings.chunk = settings.is_limited ? CHUNK_IF_LIMITED : CT_CHUNK_TARGET_MAX;
    if (settings.history_size)
        settings.chunk = (size_t)CT_MIN(settings.chunk, settings.history_size / CT_HISTORY_PARTS);
    return settings;
}

/* With the ring of one registered thread. */
static bool fits_in(const struct ct_settings *settings, uint64_t bytes)
{
    return ct_memory_sizes_total(settings) + settings->ring <= bytes;
}

void ct_memory_sizes_choose(struct ct_settings *settings)
{
    const struct ct_lockable lockable = ct_lockable();
    struct ct_settings wanted = *settings;
    unsigned halvings = 0;

    /* A quarter is left to the program, if that can be done. */
    wanted.is_limited = lockable.bytes != UINT64_MAX;
    do
        *settings = with_defaults(wanted, halvings);
    while (!fits_in(settings, lockable.bytes / 4 * 3) && halvings++ < HALVINGS_MAX);

    /* One more halving rather than fail: libstdc++ uses up much of an 8 MiB RLIMIT_MEMLOCK. */
    if (!fits_in(settings, lockable.bytes))
        *settings = with_defaults(wanted, HALVINGS_MAX + 1);

    /* Small sizes would gain nothing: the program could not lock its memory even so. */
    if (!lockable.is_locked && !fits_in(settings, lockable.bytes)) {
        wanted.is_limited = false;
        *settings = with_defaults(wanted, 0);
    }
    settings->shrunk &= lockable.is_locked;
}
