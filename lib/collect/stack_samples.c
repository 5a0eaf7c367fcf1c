#include "collect/stack_samples.h"

#include <asm/perf_regs.h>

#include "base/compiler.h"
#include "stream/evidence.h"

/* The kernel copies this much of the stack. The timer's buffer holds 48 ms on the CPU. */
#define TIMER_STACK_BYTES (2 * CT_KIB)
#define TIMER_BUFFER_BYTES (512 * CT_KIB)

/* A burst of faults overflows this, which loses nothing: they are counted elsewhere. */
#define FAULT_STACK_BYTES CT_KIB
#define FAULT_BUFFER_BYTES (128 * CT_KIB)

/* The words of a sample. The registers are in the order of their numbers. */
enum word {
    WORD_TIME = 1,
    WORD_ABI,
    WORD_FP,
#ifdef __aarch64__
    WORD_LR,
#endif
    WORD_SP,
    WORD_PC,
    WORD_STACK_SIZE,
    WORD_STACK, /* and after it, how many of its bytes the kernel could read */
};

#ifdef __aarch64__
#define REGISTERS                                                                                  \
    (1ULL << PERF_REG_ARM64_X29 | 1ULL << PERF_REG_ARM64_LR | 1ULL << PERF_REG_ARM64_SP |          \
     1ULL << PERF_REG_ARM64_PC)
#elif defined(__x86_64__)
#define REGISTERS (1ULL << PERF_REG_X86_BP | 1ULL << PERF_REG_X86_SP | 1ULL << PERF_REG_X86_IP)
#else
#define REGISTERS 0 /* see CT_HAS_STACKS */
#endif

static int open_sampler(struct ct_perf_buffer *buffer, int32_t tid,
                        struct perf_event_attr attributes, size_t buffer_bytes)
{
    attributes.sample_type = PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attributes.sample_regs_user = REGISTERS;
    return ct_perf_buffer_open(buffer, ct_perf_event_open(attributes, tid, -1), buffer_bytes,
                               attributes.sample_stack_user + 2 * WORD_STACK * sizeof(uint64_t));
}

int ct_timer_samples_open(struct ct_perf_buffer *buffer, int32_t tid)
{
    return open_sampler(buffer, tid,
                        (struct perf_event_attr){.config = PERF_COUNT_SW_CPU_CLOCK,
                                                 .sample_period = CT_SAMPLE_PERIOD,
                                                 .sample_stack_user = TIMER_STACK_BYTES},
                        TIMER_BUFFER_BYTES);
}

int ct_fault_samples_open(struct ct_perf_buffer *buffer, int32_t tid)
{
    return open_sampler(buffer, tid,
                        (struct perf_event_attr){.config = PERF_COUNT_SW_PAGE_FAULTS,
                                                 .sample_period = 1,
                                                 .sample_stack_user = FAULT_STACK_BYTES},
                        FAULT_BUFFER_BYTES);
}

/* Any other record says that the buffer was full, or that the kernel throttled the event. */
uint64_t ct_stack_samples_peek(struct ct_perf_buffer *buffer)
{
    struct perf_event_header record;

    if (!ct_perf_buffer_peek(buffer, &record))
        return CT_NEVER;
    return record.type == PERF_RECORD_SAMPLE ? ct_perf_buffer_time(buffer, WORD_TIME) : 0;
}

static size_t read_stack(const struct ct_perf_buffer *buffer, struct ct_stack *stack)
{
    uint64_t words[TIMER_STACK_BYTES / sizeof(uint64_t)];
    size_t count = (size_t)ct_perf_buffer_word(buffer, WORD_STACK_SIZE) / sizeof *words;

    if (count)
        count = (size_t)ct_perf_buffer_word(buffer, WORD_STACK + count) / sizeof *words;
    count = CT_MIN(count, CT_COUNT(words));
    for (size_t i = 0; i < count; i++)
        words[i] = ct_perf_buffer_word(buffer, WORD_STACK + i);
    stack->pc = ct_perf_buffer_word(buffer, WORD_PC);
    stack->sp = ct_perf_buffer_word(buffer, WORD_SP);
    stack->fp = ct_perf_buffer_word(buffer, WORD_FP);
#ifdef __aarch64__
    stack->lr = ct_stack_slot_value(ct_perf_buffer_word(buffer, WORD_LR));
#else
    stack->lr = 0;
#endif
    return ct_stack_scan(stack, words, count);
}

size_t ct_stack_samples_take(struct ct_perf_buffer *buffer, struct ct_stack *stack)
{
    struct perf_event_header record;
    size_t words = 0;

    if (!ct_perf_buffer_peek(buffer, &record))
        return 0;
    if (stack && record.type == PERF_RECORD_SAMPLE &&
        ct_perf_buffer_word(buffer, WORD_ABI) == PERF_SAMPLE_REGS_ABI_64)
        words = read_stack(buffer, stack);
    ct_perf_buffer_pop(buffer, &record);
    return words;
}
