/* The stress program's feature bits and exit statuses, which ../stress.c uses to run it. */
#pragma once

enum feature {
    CONCURRENT = 1 << 0, /* the workers and the drain run at once, rather than in seeded turns */
    WITH_FIBERS = 1 << 1,
    WITH_RANGES = 1 << 2,  /* async ranges */
    WITH_MUTING = 1 << 3,  /* the category "noisy" is switched off and on */
    WITH_TOGGLES = 1 << 4, /* tracing is switched off and on */
    WITH_SIGNALS = 1 << 5, /* signal handlers interrupt the workers, and record too */
    SLOW_OUTPUT = 1 << 6,  /* the sink is behind a small queue, and is often stalled */
    SMALL_POOL = 1 << 7,   /* two unregistered workers compete for the pool's one ring */
    VDSO_CLOCK = 1 << 8,   /* records read clock_gettime() in place of the CPU's counter */
    FEATURE_COUNT = 9
};

enum stress_exit_status {
    CHECK_FAILED = 1, /* the library broke a guarantee; stdout says which */
    CANNOT_RUN = 2,   /* bad arguments, or no memory, thread or timer */
};
