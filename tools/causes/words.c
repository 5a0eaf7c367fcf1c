#include "causes/words.h"

#include <inttypes.h>
#include <stdio.h>

#define FRAMES_SHOWN 5
#define SECOND_CAUSE 4 /* is worth naming if its excess is at least this part of the first's */

static struct ct_short_text format_bytes(uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
    struct ct_short_text result;
    double value = (double)bytes;
    size_t unit = 0;

    for (; value >= 1024 && unit + 1 < CT_COUNT(units); unit++)
        value /= 1024;
    snprintf(result.text, sizeof result.text, "%.4g %s", value, units[unit]);
    return result;
}

static void add_frame(struct ct_sentence *out, uint32_t frame)
{
    const struct ct_site *site = ct_site(frame);

    ct_sentence_add(out, "%.*s", CT_SHORT_NAME(site->name));
    if (*site->file && site->line)
        ct_sentence_add(out, " (%s:%" PRIu32 ")", basename(site->file), site->line);
}

/* " in tick (main.c:41)", or nothing. */
static void add_place(struct ct_sentence *out, const char *preposition,
                      const struct ct_call_stack *stack, size_t frame)
{
    if (!stack)
        return;
    ct_sentence_add(out, " %s ", preposition);
    add_frame(out, stack->frames[frame]);
}

struct ct_sentence ct_describe_stack(const struct ct_call_stack *stack, size_t first_frame)
{
    struct ct_sentence out = {0};

    for (size_t i = first_frame; stack && i < CT_MIN(stack->count, first_frame + FRAMES_SHOWN);
         i++) {
        ct_sentence_add(&out, "%s", i > first_frame ? " < " : "");
        add_frame(&out, stack->frames[i]);
    }
    return out;
}

static const char *kind_of_lock(const struct ct_wrapped_call *call)
{
    return call->function && strstr(call->function, "rwlock") ? "a read-write lock" : "a mutex";
}

static bool frees(const struct ct_wrapped_call *call)
{
    return call->function &&
           (!strcmp(call->function, "free") || !strcmp(call->function, "delete") ||
            !strcmp(call->function, "munmap"));
}

static void add_preemptor(struct ct_sentence *out, struct ct_preemptor by)
{
    if (!by.name)
        ct_sentence_add(out, "another task");
    else if (strcmp(by.name, CT_OUTSIDE_THE_PROCESS) == 0)
        ct_sentence_add(out, "a task %s", by.name);
    else if (by.pid)
        ct_sentence_add(out, "the program %s (process %" PRId32 ")", by.name, by.pid);
    else
        ct_sentence_add(out, "%s", by.name);
}

static void add_allocation(struct ct_sentence *out, const struct ct_part *part)
{
    if (!part->call.function)
        ct_sentence_add(out, "allocated or freed many small blocks");
    else if (part->call.bytes)
        ct_sentence_add(out, "%s %s", frees(&part->call) ? "freed" : "allocated",
                        format_bytes(part->call.bytes).text);
    else
        ct_sentence_add(out, "%s memory", frees(&part->call) ? "freed" : "allocated");
    add_place(out, "in", part->stack, 0);
}

static void add_late_wake(struct ct_sentence *out, const struct ct_miss *miss,
                          const struct ct_part *part)
{
    if (part->culprit)
        ct_sentence_add(out, "started late, since the %.*s before it ran over",
                        CT_SHORT_NAME(part->culprit));
    else if (miss->never_began)
        ct_sentence_add(out, "never woke for its release");
    else
        ct_sentence_add(out, "woke %s after its release", ct_format_duration(part->time).text);
    if (part->call.function)
        ct_sentence_add(out, ", from %s", part->call.function);
}

static void add_code(struct ct_sentence *out, const struct ct_miss *miss,
                     const struct ct_part *part)
{
    const bool is_inner = part->span && part->span != miss->id.span;

    ct_sentence_add(out, "ran for %s", ct_format_duration(part->time).text);
    if (is_inner || (part->span && !part->stack))
        ct_sentence_add(out, " in %.*s%s", CT_SHORT_NAME(part->span), is_inner ? "" : " itself");
    else
        add_place(out, "in", part->stack, part->first_frame);
    if (!part->span)
        ct_sentence_add(out, " before it began");
    if (part->excess < part->time - part->time / 10)
        ct_sentence_add(out, ", usually %s", ct_format_duration(part->time - part->excess).text);
}

static void add_unknown(struct ct_sentence *out, const struct ct_miss *miss,
                        const struct ct_part *part)
{
    ct_sentence_add(out, "cause unknown");
    if (part->span)
        ct_sentence_add(out, ": %s %s in %.*s%s", ct_format_duration(part->time).text,
                        miss->watched & CT_WATCH_SCHED ? "unexplained" : "went by",
                        CT_SHORT_NAME(part->span), part->span == miss->id.span ? " itself" : "");
}

struct ct_sentence ct_describe_part(const struct ct_miss *miss, const struct ct_part *part)
{
    struct ct_sentence out = ct_sentence_of("%s", part->is_guess ? "a guess: " : "");

    switch (part->cause) {
    case CT_CAUSE_LOCK:
        ct_sentence_add(&out, "waited for %s that %s held", kind_of_lock(&part->call),
                        part->culprit ? part->culprit : "an unknown thread");
        break;
    case CT_CAUSE_ALLOCATION:
        add_allocation(&out, part);
        break;
    case CT_CAUSE_PAGE_FAULT:
        ct_sentence_add(&out, "took %s page fault%s", CT_COUNTED(part->faults));
        if (!part->stack && part->culprit)
            ct_sentence_add(&out, " in %.*s", CT_SHORT_NAME(part->culprit));
        add_place(&out, "in", part->stack, 0);
        break;
    case CT_CAUSE_CALL:
        ct_sentence_add(&out, "blocked in %s", part->culprit ? part->culprit : "a call");
        add_place(&out, "from", part->stack, 0);
        break;
    case CT_CAUSE_PREEMPTED:
        ct_sentence_add(&out, "was preempted by ");
        add_preemptor(&out, (struct ct_preemptor){part->culprit, part->pid});
        break;
    case CT_CAUSE_LATE_WAKE:
        add_late_wake(&out, miss, part);
        break;
    case CT_CAUSE_STOLEN:
        ct_sentence_add(&out, "had %s stolen by interrupts or the hypervisor",
                        ct_format_duration(part->time).text);
        break;
    case CT_CAUSE_CODE:
        add_code(&out, miss, part);
        break;
    default:
        add_unknown(&out, miss, part);
    }
    return out;
}

/* "logger was in flush_log, and was itself preempted by planner for 2.8 ms: priority inversion" */
static struct ct_sentence describe_holder(const struct ct_holder *holder)
{
    struct ct_sentence out = {0};

    if (holder->name && (holder->span || holder->stack || holder->call))
        ct_sentence_add(&out, "%s was", holder->name);
    if (out.length && holder->span &&
        !(holder->stack && !strcmp(holder->span, ct_frame_function(holder->stack->frames[0]))))
        ct_sentence_add(&out, " in %.*s%s", CT_SHORT_NAME(holder->span), holder->stack ? "," : "");
    if (out.length)
        add_place(&out, "in", holder->stack, 0);
    if (out.length && holder->call)
        ct_sentence_add(&out, "%s blocked in %s", holder->span || holder->stack ? "," : "",
                        holder->call);
    if (!holder->name || !holder->preempted)
        return out;
    ct_sentence_add(&out, "%s was itself preempted by ", out.length ? ", and" : holder->name);
    add_preemptor(&out, holder->preemptor);
    ct_sentence_add(&out, " for %s%s", ct_format_duration(holder->preempted).text,
                    holder->is_inversion ? ": priority inversion" : "");
    return out;
}

/* How to learn more, or empty. */
static struct ct_sentence advice_for(const struct ct_miss *miss, const struct ct_part *part)
{
    if (part->cause == CT_CAUSE_UNKNOWN && part->culprit)
        return ct_sentence_of("the evidence needs %s", part->culprit);
    if (part->cause == CT_CAUSE_UNKNOWN && part->span && (miss->watched & CT_WATCH_CALLS))
        return ct_sentence_of(
            "the thread was stopped, or blocked in a function that is not wrapped");
    if (part->cause == CT_CAUSE_LATE_WAKE && part->is_guess)
        return ct_sentence_of(
            "CACTUS_TRACE_WATCH=sched would tell whether another task had the CPU");
    if (part->cause == CT_CAUSE_PREEMPTED && part->culprit &&
        !strcmp(part->culprit, CT_OUTSIDE_THE_PROCESS))
        return ct_sentence_of(
            "naming another program needs root, CAP_PERFMON or kernel.perf_event_paranoid=0");
    if ((part->cause == CT_CAUSE_CODE || part->cause == CT_CAUSE_PAGE_FAULT) &&
        !(miss->watched & CT_WATCH_STACKS))
        return ct_sentence_of("CACTUS_TRACE_WATCH=stacks would name the function");
    return (struct ct_sentence){0};
}

size_t ct_describe_details(const struct ct_miss *miss, struct ct_sentence lines[CT_DETAILS_MAX])
{
    const struct ct_part *part = &miss->parts[0], *second = &miss->parts[1];
    const bool has_second =
        miss->part_count > 1 && second->excess && second->excess >= part->excess / SECOND_CAUSE;
    size_t count = 0;

    lines[count] = ct_describe_stack(part->stack, part->first_frame);
    count += lines[count].length > 0;
    lines[count] = describe_holder(&part->call.holder);
    count += lines[count].length > 0;
    if (has_second)
        lines[count++] =
            ct_sentence_of("the next cause took %s: %s", ct_format_duration(second->time).text,
                           ct_describe_part(miss, second).text);
    lines[count] = advice_for(miss, part);
    return count + (lines[count].length > 0);
}

struct ct_sentence ct_describe_miss(const struct ct_miss *miss)
{
    struct ct_sentence out = ct_describe_part(miss, miss->parts), lines[CT_DETAILS_MAX];

    for (size_t i = 0, count = ct_describe_details(miss, lines); i < count; i++)
        ct_sentence_add(&out, "; %s", lines[i].text);
    return out;
}

struct ct_sentence ct_describe_hazard(const struct ct_hazard *hazard)
{
    const struct ct_wrapped_call *call = &hazard->call;
    struct ct_sentence out;

    if (call->cause == CT_CAUSE_LOCK)
        out = ct_sentence_of("waits for %s", kind_of_lock(call));
    else
        out = ct_sentence_of("calls %s", call->function);
    add_place(&out, "in", call->stack, 0);
    return out;
}
