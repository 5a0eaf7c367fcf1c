/*
 * Defines a tick as a real loop has it: 20 different markers, each with a little work. Every tracer
 * and the floor get the same work. For C and C++.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define CT_BENCH_SITES 20

/* Repeats the operation under measurement `count` times. A tick's count is CT_BENCH_SITES. */
typedef void ct_bench_work(size_t count);

struct ct_bench_tick {
    ct_bench_work *run;
    const char *code_start;
    const char *code_end; /* after all of its code, including the paths that seldom run */
};

/* clang-format off */
#define CT_BENCH_EACH_SITE(site)                                                                   \
    site(0) site(1) site(2) site(3) site(4) site(5) site(6) site(7) site(8) site(9)                \
    site(10) site(11) site(12) site(13) site(14) site(15) site(16) site(17) site(18) site(19)
/* clang-format on */

/* A few dependent instructions on the tick's `state`, which differ from site to site. */
#define CT_BENCH_STEP(n)                                                                           \
    state = state * (12345 + 2 * (n)) + 1;                                                         \
    state ^= state >> 7;                                                                           \
    __asm__ volatile("" : "+r"(state) : : "memory");

/*
 * `site(n)` is the code of one site. The tick has a section of its own, whose bounds the linker
 * supplies. It starts a page, so that it shares none with the tracer's code or with another tick.
 */
#define CT_BENCH_TICK(name, site)                                                                  \
    __attribute__((section(#name "_code"), aligned(4096))) static void run_##name(size_t state)    \
    {                                                                                              \
        CT_BENCH_EACH_SITE(site)                                                                   \
    }                                                                                              \
    extern const char __start_##name##_code[], __stop_##name##_code[];                             \
    const struct ct_bench_tick name = {run_##name, __start_##name##_code, __stop_##name##_code}
