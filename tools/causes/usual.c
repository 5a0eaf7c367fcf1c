#include "causes/usual.h"

#include <stdlib.h>
#include <string.h>

#include "cli/xalloc.h"

#define ENTRIES_MAX 4096 /* in each table; what comes later is taken to be unusual */

/* A function explains its share if it has this much of the samples beyond the usual. */
#define EXPLAINS 0.66

/* With fewer samples than this, the function that they name is a guess. */
#define SAMPLES_MIN 3

static uint64_t key_of(const struct ct_part *part)
{
    return (uintptr_t)part->span * CT_CAUSE_COUNT + part->cause;
}

static void add_to(struct ct_hash_table *table, uint64_t id, uint64_t scope, uint64_t amount)
{
    uint64_t *total = table->count < ENTRIES_MAX
                          ? ct_allocated(ct_hash_table_get(table, id, scope, sizeof *total))
                          : ct_hash_table_find(table, id, scope);

    if (total)
        *total += amount;
}

static double mean_of(const struct ct_usual *usual, const struct ct_hash_table *table, uint64_t id,
                      uint64_t scope)
{
    const uint64_t *total = ct_hash_table_find(table, id, scope);

    return total ? (double)*total / (double)usual->ticks : 0;
}

static uint32_t function_at(const struct ct_call_stack *stack, size_t frame)
{
    return ct_site(stack->frames[frame])->name_site;
}

/* The function's innermost frame, or the stack's count. */
static size_t find_frame(const struct ct_call_stack *stack, uint32_t function)
{
    size_t frame = 0;

    while (frame < stack->count && function_at(stack, frame) != function)
        frame++;
    return frame;
}

void ct_usual_add(struct ct_usual *usual, const struct ct_shares *shares)
{
    usual->ticks++;
    for (size_t i = 0; i < shares->count; i++) {
        const struct ct_part *part = &shares->items[i].part;

        add_to(&usual->times, key_of(part), (uintptr_t)part->culprit, part->time);
    }
    for (size_t i = 0; i < shares->stack_count; i++) {
        const struct ct_sampled_stack *sampled = &shares->stacks[i];
        const uint64_t span = (uintptr_t)shares->items[sampled->share].part.span;

        for (size_t frame = 0; frame < sampled->stack->count; frame++)
            if (find_frame(sampled->stack, function_at(sampled->stack, frame)) == frame)
                add_to(&usual->samples, function_at(sampled->stack, frame), span, sampled->count);
    }
}

void ct_usual_free(struct ct_usual *usual)
{
    ct_hash_table_free(&usual->times);
    ct_hash_table_free(&usual->samples);
}

/* The samples of one share of code. */
struct profile {
    const struct ct_usual *usual;
    const struct ct_shares *shares;
    uint32_t share;
};

static double usual_samples(const struct profile *profile, uint32_t function)
{
    return mean_of(profile->usual, &profile->usual->samples, function,
                   (uintptr_t)profile->shares->items[profile->share].part.span);
}

static double extra_samples(const struct profile *profile, uint32_t function)
{
    double extra = -usual_samples(profile, function);

    for (size_t i = 0; i < profile->shares->stack_count; i++) {
        const struct ct_sampled_stack *sampled = &profile->shares->stacks[i];

        if (sampled->share == profile->share &&
            find_frame(sampled->stack, function) < sampled->stack->count)
            extra += sampled->count;
    }
    return extra;
}

/*
 * The innermost frame that explains the share, or the stack's count. A helper that every tick
 * calls is passed over for a caller that none of them does.
 */
static size_t find_culprit(const struct profile *profile, const struct ct_call_stack *stack,
                           double needed)
{
    size_t found = stack->count;

    for (size_t frame = 0; frame < stack->count; frame++) {
        if (extra_samples(profile, function_at(stack, frame)) < needed)
            continue;
        if (usual_samples(profile, function_at(stack, frame)) == 0)
            return frame;
        found = CT_MIN(found, frame);
    }
    return found;
}

/* Gives the part the most sampled stack that explains it. An inner span stays its culprit. */
static void name_function(const struct profile *profile, const struct ct_tick *tick,
                          struct ct_share *share)
{
    const struct ct_shares *shares = profile->shares;
    struct ct_part *part = &share->part;
    const double needed =
        EXPLAINS * (double)share->samples * (double)part->excess / (double)CT_MAX(part->time, 1);
    uint32_t most = 0;

    for (size_t i = 0; i < shares->stack_count; i++) {
        const struct ct_sampled_stack *sampled = &shares->stacks[i];

        if (sampled->share != profile->share || sampled->count <= most)
            continue;

        const size_t frame = find_culprit(profile, sampled->stack, needed);

        if (frame < sampled->stack->count) {
            most = sampled->count;
            part->stack = sampled->stack;
            part->first_frame = (uint32_t)frame;
        }
    }
    if (!part->stack || (part->span && part->span != tick->id.span))
        return;
    part->culprit = ct_frame_function(part->stack->frames[part->first_frame]);
    part->is_guess = share->samples < SAMPLES_MIN || part->stack->is_guess;
}

/* With under half of its samples, the rest of the time may have been stolen, or the kernel's. */
static bool lacks_samples(const struct ct_tick *tick, const struct ct_share *share)
{
    return (tick->watched & CT_WATCH_STACKS) &&
           2 * (share->samples + UINT64_C(1)) * CT_SAMPLE_PERIOD < share->part.time;
}

/* Stolen time shows up as an excess of whatever was on the CPU. */
static void move_stolen(struct ct_shares *shares)
{
    size_t from = 0;
    uint64_t most = 0;

    for (size_t i = 0; i < shares->count; i++) {
        const uint64_t unusual = CT_MIN(shares->items[i].part.excess, shares->items[i].on_cpu);

        if (unusual > most) {
            most = unusual;
            from = i;
        }
    }

    const uint64_t moved = CT_MIN(most, shares->stolen);

    if (moved == 0)
        return;
    shares->items[from].part.time -= moved;
    shares->items[from].part.excess -= moved;

    struct ct_part *stolen =
        &ct_shares_get(shares, &(struct ct_part){.cause = CT_CAUSE_STOLEN})->part;

    stolen->time += moved;
    stolen->excess += moved;
}

static int by_falling_excess(const void *left, const void *right)
{
    const struct ct_part *a = &((const struct ct_share *)left)->part,
                         *b = &((const struct ct_share *)right)->part;

    if (a->excess != b->excess)
        return a->excess < b->excess ? 1 : -1;
    return (a->time < b->time) - (a->time > b->time);
}

/* Parts come by falling excess, so the first of each culprit has the details that matter. */
static void add_part(struct ct_miss *miss, struct ct_part part)
{
    struct ct_part *same = miss->parts;

    part.culprit = ct_intern(part.culprit);
    part.span = ct_intern(part.span);
    while (same < miss->parts + miss->part_count &&
           (same->cause != part.cause || same->culprit != part.culprit))
        same++;

    /* The last part stands for all that are too small for one of their own. */
    if (same == miss->parts + CT_PARTS_MAX) {
        same--;
        *same = (struct ct_part){same->cause == part.cause ? part.cause : CT_CAUSE_UNKNOWN,
                                 .time = same->time};
    }
    if (same == miss->parts + miss->part_count)
        miss->parts[miss->part_count++] = part;
    else
        same->time += part.time;
}

struct ct_miss ct_usual_explain(const struct ct_usual *usual, const struct ct_tick *tick,
                                struct ct_shares *shares)
{
    struct ct_miss miss = {tick->id,          tick->when.from,
                           tick->late,        tick->is_unfinished,
                           tick->never_began, .watched = tick->watched};

    miss.id.span = ct_intern(miss.id.span);
    for (size_t i = 0; i < shares->count; i++) {
        struct ct_part *part = &shares->items[i].part;
        const double mean = mean_of(usual, &usual->times, key_of(part), (uintptr_t)part->culprit);

        part->excess = part->time - CT_MIN((uint64_t)mean, part->time);
    }
    move_stolen(shares);
    for (uint32_t i = 0; i < shares->count; i++) {
        struct ct_share *share = &shares->items[i];

        if (share->part.cause != CT_CAUSE_CODE)
            continue;
        name_function(&(struct profile){usual, shares, i}, tick, share);
        share->part.is_guess |= lacks_samples(tick, share);
    }
    if (shares->count)
        qsort(shares->items, shares->count, sizeof *shares->items, by_falling_excess);
    for (size_t i = 0; i < shares->count; i++)
        if (shares->items[i].part.time)
            add_part(&miss, shares->items[i].part);
    miss.part_count = CT_MAX(miss.part_count, 1); /* a tick of no length has an unknown cause */
    return miss;
}
