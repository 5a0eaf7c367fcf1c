/* What the tests of the evidence share. */
#pragma once

#include "runtime/fixture.h"
#include "support/scripted/command_output.h"

#define WATCH_ALL "CACTUS_TRACE_WATCH=all"
#define TO_CTRACE "CACTUS_TRACE_OUTPUT=t.ctrace"

/* Skips the test under a sanitizer, whose runtime must come before a preloaded library. */
void require_preloading(void);

/* Waits until no other test that calls this is running, so that none takes another's CPU. */
void run_alone(void);

/* A before_exec that makes perf_event_open fail, as a container does. */
void forbid_perf(void);

/* Skips the test if the program said that the kernel refused it. */
void require_kernel_evidence(const struct ct_child *child);

/* Runs a scenario of tests/programs/watched, with these variables. It must succeed. */
#define run_watched(scenario, ...)                                                                 \
    run_host(.argv = CT_LIST(ct_test_built("tests/programs/watched"), scenario),                   \
             .env = CT_LIST(__VA_ARGS__))

/* The worst miss in what `why --json` printed. */
const json_t *worst_miss(const json_t *why);

/* A list of strings, joined with " < ". */
const char *joined(const json_t *object, const char *key);
