/* Markers of cactus_trace.hpp and of Tracy's markup, each `count` times. */
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ct_bench_cxx_case {
    const char *label;
    void (*work)(size_t count);
    double most; /* its target, as a ratio to a plain span in C */
};

/* The last has no label. */
extern const struct ct_bench_cxx_case ct_bench_cxx_cases[];

#ifdef __cplusplus
}
#endif
