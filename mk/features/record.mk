# The benchmarks of the record path and the drain.

$(foreach b,span cold markers drain scale jitter, \
  $(eval OBJECTS_bench/$b += $(call objects,bench/ours/session.c)))
OBJECTS_bench/jitter += $(call objects,bench/ours/untraced.c)
NEEDS_bench/span = $(LTTNG_BENCH) $(TRACY_BENCH)
NEEDS_bench/cold = $(LTTNG_BENCH) $(TRACY_BENCH)
