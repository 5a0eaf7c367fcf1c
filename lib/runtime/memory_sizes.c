#include "runtime/memory_sizes.h"

#include "record/gates.h"
#include "record/memlock_limit.h"
#include "record/ring.h"

#define DEFAULT_RING (4 * CT_MIB)
#define DEFAULT_BUFFER (16 * CT_MIB)
#define DEFAULT_POOL_BYTES (32 * CT_MIB)
#define DEFAULT_POOL_MAX 16

/* So many halvings of the defaults leave rings of 64 KiB, and the smallest buffer. */
#define HALVINGS_MAX 6

/* Stacks, tables and the formats' own buffers. */
#define OVERHEAD CT_MIB
#define OVERHEAD_PER_OUTPUT (768 * CT_KIB)

/* Leave room for this many rings of registered threads, besides the pool. */
#define REGISTERED_RINGS 2

uint64_t ct_memory_sizes_total(const struct ct_settings *settings)
{
    uint64_t per_output = settings->buffer + OVERHEAD_PER_OUTPUT;
    uint64_t total = settings->pool * settings->ring + OVERHEAD;

    if (settings->print != CT_PRINT_NOTHING)
        total += CT_MIN(settings->buffer, CT_PRINT_BUFFER_MAX) + OVERHEAD_PER_OUTPUT / 2;
    if (ct_settings_have_flight_recorder(settings))
        per_output += ct_flight_recorder_size(&settings->flight);
    for (size_t i = 0; i < settings->output.length; i++)
        total += settings->output.text[i] == ',' ? per_output : 0;
    return total + per_output;
}

static struct ct_settings with_defaults(struct ct_settings settings, unsigned halvings)
{
    settings.shrunk = halvings && (settings.ring == CT_UNSET || settings.pool == CT_UNSET ||
                                   settings.buffer == CT_UNSET);
    settings.ring =
        ct_ring_size(settings.ring == CT_UNSET ? DEFAULT_RING >> halvings : settings.ring);
    if (settings.buffer == CT_UNSET)
        settings.buffer = DEFAULT_BUFFER >> halvings;
    if (settings.pool == CT_UNSET) {
        /* The pool shrinks up to four times as much as the rest. */
        uint64_t rings = (DEFAULT_POOL_BYTES >> (halvings + CT_MIN(halvings, 2))) / settings.ring;

        settings.pool = CT_MAX(1, CT_MIN(rings, DEFAULT_POOL_MAX));
    }
    return settings;
}

void ct_memory_sizes_choose(struct ct_settings *settings)
{
    const struct ct_settings wanted = *settings;
    uint64_t budget = ct_lockable_bytes() / 4 * 3; /* a quarter is left to the program */
    unsigned halvings = 0;

    do
        *settings = with_defaults(wanted, halvings);
    while (ct_memory_sizes_total(settings) + REGISTERED_RINGS * settings->ring > budget &&
           halvings++ < HALVINGS_MAX);
}
