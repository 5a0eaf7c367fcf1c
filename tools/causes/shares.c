#include "causes/shares.h"

#include <string.h>

#include "cli/xalloc.h"

#define STACKS_MAX 256

/* A thread that blocks this soon after a page fault is waiting for the page. */
#define MAJOR_FAULT_WITHIN (100 * CT_US)

/* The most that one fault takes on the CPU: that of a huge page. */
#define FAULT_MAX (500 * CT_US)

/* After this long on the CPU with almost no sample, the thread was not running its own code. */
#define UNSAMPLED_MIN (10 * CT_SAMPLE_PERIOD)
#define ALMOST_NONE 16

/* The run delay that the drain reads includes other wake-ups, which can add up to this. */
#define RUNNABLE_NOISE CT_MS

struct division {
    struct ct_shares *shares;
    const struct ct_timeline *timeline;
    const struct ct_tick *tick;
    uint64_t known_from;
};

/* A stretch of the tick in which nothing changes. Each pointer may be NULL. */
struct piece {
    struct ct_stretch when;
    const char *span;
    const struct ct_call_item *call;
    const struct ct_off_cpu_item *off_cpu;
};

static const struct ct_intervals *list_of(const struct division *division,
                                          enum ct_evidence_list list)
{
    return &division->timeline->lists[list];
}

/* Runs over the items of a list that end after `from`, and no later than `until`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared */
#define EACH_ENDING_IN(type, item, list, from, until)                                              \
    for (const type *item = ct_intervals_at(list, ct_intervals_after(list, from)),                 \
                    *last_ = ct_intervals_at(list, (list)->count - 1);                             \
         (item) && (item) <= last_ && (item)->when.to <= (until); (item)++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct ct_share *ct_shares_get(struct ct_shares *shares, const struct ct_part *key)
{
    struct ct_part part = {key->cause, key->culprit, key->is_guess, .span = key->span};

    if (shares->count >= CT_SHARES_MAX)
        part.culprit = part.span = NULL;
    for (size_t i = 0; i < shares->count; i++) {
        const struct ct_part *other = &shares->items[i].part;

        if (other->cause == part.cause && other->culprit == part.culprit &&
            other->span == part.span && other->is_guess == part.is_guess)
            return &shares->items[i];
    }
    CT_XRESERVE(shares->items, shares->capacity, shares->count + 1);
    shares->items[shares->count] = (struct ct_share){.part = part};
    return &shares->items[shares->count++];
}

/* Adds `part.time` to its share. Returns that share's index. */
static size_t add(struct division *division, struct ct_part part, bool is_on_cpu)
{
    struct ct_share *share = ct_shares_get(division->shares, &part);

    share->part.time += part.time;
    share->part.faults += part.faults;
    share->on_cpu += is_on_cpu ? part.time : 0;
    if (part.time > share->longest) {
        share->longest = part.time;
        share->part.stack = part.stack;
        share->part.pid = part.pid;
        share->part.call = part.call;
    }
    return (size_t)(share - division->shares->items);
}

static const char *caller_of(const struct ct_call_stack *stack)
{
    return stack ? ct_frame_function(stack->frames[0]) : NULL;
}

static struct ct_part part_for_call(const struct ct_wrapped_call *call)
{
    struct ct_part part = {call->cause, call->function, .stack = call->stack, .call = *call};

    if (call->cause == CT_CAUSE_LOCK)
        part.culprit = call->holder.name;
    if (call->cause == CT_CAUSE_ALLOCATION) {
        part.culprit = caller_of(call->stack);
        part.is_guess = call->stack && call->stack->is_guess;
    }
    return part;
}

/* What would have supplied the evidence, as the culprit of an unknown cause. */
static const char *remedy_for(const struct ct_tick *tick, unsigned wanted)
{
    wanted &= ~tick->watched;
    if (!wanted)
        return NULL;
    if (!(wanted & tick->unavailable))
        return wanted == CT_WATCH_SCHED ? "CACTUS_TRACE_WATCH=sched" : "CACTUS_TRACE_WATCH=all";
    if (!tick->watched && (tick->unavailable & CT_WATCH_BY_KERNEL) &&
        (tick->unavailable & CT_WATCH_BY_WRAPPERS))
        return "cactus_trace_thread_register()";
    return wanted & tick->unavailable & CT_WATCH_BY_KERNEL
               ? "perf_event_open (kernel.perf_event_paranoid=2)"
               : "LD_PRELOAD=libcactus_trace-watch.so.0";
}

/* Small allocations that come too fast get no spans, so only samples show them. */
static bool is_in_allocator(const struct ct_call_stack *stack)
{
    const char *callee = stack ? ct_frame_function(stack->callee) : "";

    return strstr(callee, "alloc") || strstr(callee, "free") || strstr(callee, "operator new") ||
           strstr(callee, "operator delete");
}

static struct ct_part part_for_allocator(const struct ct_call_stack *stack)
{
    return part_for_call(&(struct ct_wrapped_call){CT_CAUSE_ALLOCATION, .stack = stack});
}

static const struct ct_call_stack *stack_of_fault(const struct division *division,
                                                  struct ct_stretch when)
{
    const struct ct_intervals *samples = list_of(division, CT_LIST_FAULT_SAMPLES);
    const size_t after = ct_intervals_after(samples, when.to);
    const struct ct_sample_item *sample = after ? ct_intervals_at(samples, after - 1) : NULL;

    return sample && sample->when.to >= when.from ? sample->stack : NULL;
}

/* The first touch of memory that was allocated for this tick is a part of that allocation. */
static struct ct_part part_for_faults(const struct division *division, const struct piece *piece,
                                      const struct ct_faults_item *item)
{
    const struct ct_call_stack *stack =
        stack_of_fault(division, (struct ct_stretch){division->tick->when.from, item->when.to});
    struct ct_part part = {CT_CAUSE_PAGE_FAULT, stack ? caller_of(stack) : piece->span,
                           stack && stack->is_guess, .stack = stack};

    if (is_in_allocator(stack))
        part = part_for_allocator(stack);
    EACH_ENDING_IN (struct ct_call_item, earlier, list_of(division, CT_LIST_CALLS),
                    division->tick->when.from, item->when.to)
        if (earlier->call.cause == CT_CAUSE_ALLOCATION && earlier->call.address &&
            item->faults.address - earlier->call.address < earlier->call.bytes)
            part = part_for_call(&earlier->call);
    part.faults = item->faults.count;
    return part;
}

static void count_stack(struct ct_shares *shares, size_t share, const struct ct_call_stack *stack)
{
    size_t at = 0;

    while (at < shares->stack_count &&
           (shares->stacks[at].stack != stack || shares->stacks[at].share != share))
        at++;
    if (at == STACKS_MAX)
        return;
    if (at == shares->stack_count) {
        CT_XRESERVE(shares->stacks, shares->stack_capacity, at + 1);
        shares->stack_count++;
        shares->stacks[at] = (struct ct_sampled_stack){stack, (uint32_t)share, 0};
    }
    shares->stacks[at].count++;
    shares->items[share].samples++;
}

/* `unsampled` of the `left` ns were spent in the kernel. Returns what the faults leave of them. */
static uint64_t add_faults(struct division *division, const struct piece *piece, uint64_t left,
                           uint64_t unsampled)
{
    const struct ct_intervals *runs = list_of(division, CT_LIST_FAULTS);
    uint64_t count = 0;

    EACH_ENDING_IN (struct ct_faults_item, run, runs, piece->when.from, piece->when.to)
        count += CT_MIN(run->faults.count, UINT32_MAX);
    EACH_ENDING_IN (struct ct_faults_item, run, runs, piece->when.from, piece->when.to) {
        struct ct_part part = part_for_faults(division, piece, run);
        const uint64_t each = CT_MIN(unsampled / CT_MAX(count, 1), FAULT_MAX);

        part.time = CT_MIN(CT_MAX(run->faults.duration, each * run->faults.count), left);
        left -= part.time;
        add(division, part, true);
    }
    return left;
}

/* On the CPU, and in no wrapped call. */
static void add_running(struct division *division, const struct piece *piece)
{
    const struct ct_tick *tick = division->tick;
    const struct ct_intervals *samples = list_of(division, CT_LIST_SAMPLES);
    const uint64_t time = piece->when.to - piece->when.from;
    const uint64_t count =
        ct_intervals_after(samples, piece->when.to) - ct_intervals_after(samples, piece->when.from);
    const uint64_t sampled =
        tick->watched & CT_WATCH_STACKS ? CT_MIN((count + 1) * CT_SAMPLE_PERIOD, time) : time;
    uint64_t left = add_faults(division, piece, time, time - sampled);

    if (left >= UNSAMPLED_MIN && (tick->watched & CT_WATCH_STACKS) &&
        count * CT_SAMPLE_PERIOD * ALMOST_NONE <= left) {
        const char *remedy = remedy_for(tick, CT_WATCH_ALLOC | CT_WATCH_CALLS);

        add(division,
            (struct ct_part){remedy ? CT_CAUSE_UNKNOWN : CT_CAUSE_STOLEN, remedy, !remedy, left,
                             .span = piece->span},
            true);
        return;
    }

    const struct ct_part code = {CT_CAUSE_CODE, piece->span, .span = piece->span};
    const size_t share = add(division, code, true);
    const uint64_t per_sample = left / CT_MAX(count, 1);

    EACH_ENDING_IN (struct ct_sample_item, sample, samples, piece->when.from, piece->when.to) {
        if (is_in_allocator(sample->stack)) {
            struct ct_part part = part_for_allocator(sample->stack);

            part.time = per_sample;
            left -= per_sample;
            add(division, part, true);
        } else if (sample->stack) {
            count_stack(division->shares, share, sample->stack);
        }
    }
    division->shares->items[share].part.time += left;
    division->shares->items[share].on_cpu += left;
}

static struct ct_part part_for_blocked(const struct division *division, const struct piece *piece)
{
    const uint64_t from = piece->off_cpu->when.from;
    struct ct_part part = {CT_CAUSE_UNKNOWN,
                           remedy_for(division->tick, CT_WATCH_LOCKS | CT_WATCH_CALLS),
                           .span = piece->span};

    EACH_ENDING_IN (struct ct_faults_item, run, list_of(division, CT_LIST_FAULTS),
                    from - CT_MIN(from, MAJOR_FAULT_WITHIN), from)
        if (!part.culprit || (division->tick->watched & CT_WATCH_CALLS)) {
            part = part_for_faults(division, piece, run);
            part.faults = 0;
        }
    return part;
}

/* Whether it was waiting for its release: in a sleep, or in a last call that began before it. */
static bool is_asleep(const struct division *division, const struct piece *piece)
{
    const struct ct_intervals *calls = list_of(division, CT_LIST_CALLS);
    const struct ct_tick *tick = division->tick;

    if (piece->when.from >= tick->id.begin)
        return false;
    if (!piece->call)
        return piece->off_cpu || !(tick->watched & CT_WATCH_SCHED);

    const struct ct_call_item *next =
        ct_intervals_at(calls, ct_intervals_after(calls, piece->call->when.to));

    return piece->call->call.is_sleep ||
           (piece->call->call.cause == CT_CAUSE_CALL && piece->call->when.from < tick->when.from &&
            (!next || next->when.from >= tick->id.begin));
}

/* The scheduler's records show when a thread got its CPU, but not since when it had wanted one. */
static void add_asleep(struct division *division, const struct piece *piece, uint64_t *runnable)
{
    const struct ct_tick *tick = division->tick;
    const uint64_t time = piece->when.to - piece->when.from;
    const uint64_t waited = piece->off_cpu ? CT_MIN(*runnable, time) : 0;
    const char *by = tick->preemptor.name;
    const bool is_in_doubt =
        tick->runnable < RUNNABLE_NOISE && (!by || strcmp(by, CT_OUTSIDE_THE_PROCESS) == 0);

    *runnable -= waited;
    add(division,
        (struct ct_part){CT_CAUSE_PREEMPTED, by, is_in_doubt, waited, .pid = tick->preemptor.pid},
        false);
    add(division,
        (struct ct_part){CT_CAUSE_LATE_WAKE, NULL, !(tick->watched & CT_WATCH_SCHED), time - waited,
                         .stack = piece->call ? piece->call->call.stack : NULL,
                         .call = piece->call ? piece->call->call : (struct ct_wrapped_call){0}},
        false);
}

static void add_piece(struct division *division, const struct piece *piece, uint64_t *runnable)
{
    const struct ct_tick *tick = division->tick;
    const struct ct_off_cpu_item *off_cpu = piece->off_cpu;
    struct ct_part part;

    if (piece->when.from < tick->previous_end) {
        part = (struct ct_part){CT_CAUSE_LATE_WAKE, .culprit = tick->id.span};
    } else if (piece->when.from < division->known_from) {
        part = (struct ct_part){CT_CAUSE_UNKNOWN, .culprit = "a trace that begins earlier"};
    } else if (off_cpu && off_cpu->is_preempted) {
        part = (struct ct_part){CT_CAUSE_PREEMPTED, off_cpu->by.name, .pid = off_cpu->by.pid};
    } else if (is_asleep(division, piece)) {
        add_asleep(division, piece, runnable);
        return;
    } else if (piece->call) {
        part = part_for_call(&piece->call->call);
    } else if (off_cpu) {
        part = part_for_blocked(division, piece);
    } else if (tick->watched & CT_WATCH_SCHED) {
        add_running(division, piece);
        return;
    } else {
        part = (struct ct_part){CT_CAUSE_UNKNOWN, remedy_for(tick, CT_WATCH_SCHED),
                                .span = piece->span};
    }
    part.time = piece->when.to - piece->when.from;
    add(division, part, piece->call && !off_cpu && piece->when.from >= tick->previous_end);
}

/* The item that covers the piece's start, or NULL. The piece is shortened to where that changes. */
static const void *covering(const struct ct_intervals *list, struct ct_stretch *piece)
{
    const struct ct_stretch *item = ct_intervals_at(list, ct_intervals_after(list, piece->from));

    if (!item)
        return NULL;
    piece->to = CT_MIN(piece->to, item->from > piece->from ? item->from : item->to);
    return item->from > piece->from ? NULL : item;
}

static struct piece piece_from(const struct division *division, uint64_t from)
{
    const struct ct_tick *tick = division->tick;
    const uint64_t edges[] = {tick->previous_end, division->known_from, tick->id.begin};
    struct piece piece = {.when = {from, tick->when.to}};

    for (size_t i = 0; i < CT_COUNT(edges); i++)
        if (edges[i] > from)
            piece.when.to = CT_MIN(piece.when.to, edges[i]);
    if (from < tick->previous_end)
        return piece;

    const struct ct_span_item *span = covering(list_of(division, CT_LIST_SPANS), &piece.when);

    if (span)
        piece.span = span->name;
    else if (from >= tick->id.begin)
        piece.span = tick->id.span;
    piece.call = covering(list_of(division, CT_LIST_CALLS), &piece.when);
    if (tick->watched & CT_WATCH_SCHED)
        piece.off_cpu = covering(list_of(division, CT_LIST_OFF_CPU), &piece.when);
    return piece;
}

/* Stolen time is placed only to within a pass. If the tick is too short for it, it lay outside. */
static uint64_t find_stolen(const struct division *division)
{
    const struct ct_intervals *list = list_of(division, CT_LIST_STOLEN);
    const struct ct_stretch tick = division->tick->when;
    const struct ct_stolen_item *item;
    uint64_t on_cpu = 0, stolen = 0;

    for (size_t i = 0; i < division->shares->count; i++)
        on_cpu += division->shares->items[i].on_cpu;
    for (size_t i = ct_intervals_after(list, tick.from);
         (item = ct_intervals_at(list, i)) && item->when.from < tick.to; i++)
        stolen += item->stolen <= on_cpu + on_cpu / 4 ? item->stolen : 0;
    return stolen;
}

void ct_shares_divide(struct ct_shares *shares, const struct ct_timeline *timeline,
                      const struct ct_tick *tick)
{
    struct division division = {shares, timeline, tick, tick->known_from};
    uint64_t runnable = tick->runnable;

    shares->count = shares->stack_count = 0;
    for (size_t list = 0; list < CT_LIST_COUNT; list++)
        if (list != CT_LIST_SPANS)
            division.known_from = CT_MAX(division.known_from, timeline->lists[list].complete_from);
    for (uint64_t from = tick->when.from; from < tick->when.to;) {
        const struct piece piece = piece_from(&division, from);

        add_piece(&division, &piece, &runnable);
        from = piece.when.to;
    }
    shares->stolen = find_stolen(&division);
}

void ct_shares_free(struct ct_shares *shares)
{
    ct_free(shares->items);
    ct_free(shares->stacks);
}
