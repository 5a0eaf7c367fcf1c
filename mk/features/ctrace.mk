# The .ctrace format, rotation and the flight recorder: their packages, tests and fuzzer.

# Only its header is used.
PACKAGES_LIB += libxxhash-dev
# clang would vectorise XXH32 with SSE2's multiplies, which halves its speed.
FLAGS_lib/formats/ctrace/block.c += -fno-tree-slp-vectorize

OWN_RULES += tests/fuzz/%
STREAM_HELPERS := $(call objects,$(wildcard tests/support/streams/*.c))

OBJECTS_tests/formats/ctrace += $(STREAM_HELPERS)
NEEDS_tests/formats/ctrace :=
OBJECTS_tests/async_sink += $(STREAM_HELPERS)
LIBS_tests/async_sink := -Wl,--wrap=ct_alloc,--wrap=ct_copy,--wrap=ct_grow_array
NEEDS_tests/async_sink :=
OBJECTS_tests/stream += $(STREAM_HELPERS)
NEEDS_tests/stream := $(call conda,viztracer)
OBJECTS_tests/flight_recorder += $(STREAM_HELPERS)
OBJECTS_tests/flight_recorder += $(call objects,$(wildcard tests/formats/tracy/server*.c) \
                                  tests/formats/tracy/fixture.c)
NEEDS_tests/flight_recorder := $(BUILD)/tests/programs/flight $(BUILD)/tests/programs/scenario \
                              $(COMMAND) $(call conda,viztracer)

OBJECTS_bench/ctrace_live += $(call objects,bench/ours/session.c)
NEEDS_bench/ctrace_live := $(BUILD)/examples/controller

# make fuzz [FUZZ_RUNS=-1] [FUZZ_SEED=0]. It builds with clang, in a directory of its own.
FUZZ_RUNS ?= 10000
FUZZ_SEED ?= 1
FUZZ_BUILD := $(BUILD)/fuzz
FUZZED := $(call objects,$(wildcard lib/base/*.c lib/stream/*.c lib/chunk/*.c lib/formats/ctrace/*.c))
CI_EXTRA += fuzz
packages_fuzz = $(PACKAGES_LIB) $(PACKAGES_CI)

.PHONY: fuzz
fuzz:
	@$(MAKE) CC=clang BUILD=$(FUZZ_BUILD) SANITIZE=fuzzer-no-link,address,undefined \
	  $(FUZZ_BUILD)/fuzz-ctrace $(FUZZ_BUILD)/fuzz-seeds
	@rm -rf $(FUZZ_BUILD)/corpus && mkdir $(FUZZ_BUILD)/corpus
	@$(FUZZ_BUILD)/fuzz-seeds tests/compat/release_1/generated.ctrace $(FUZZ_BUILD)/corpus/v1
	@$(FUZZ_BUILD)/fuzz-seeds tests/compat/format_2/generated.ctrace $(FUZZ_BUILD)/corpus/v2
	$(FUZZ_BUILD)/fuzz-ctrace -seed=$(FUZZ_SEED) -runs=$(FUZZ_RUNS) -max_len=8192 -timeout=30 \
	  -malloc_limit_mb=64 -verbosity=0 -print_final_stats=1 -artifact_prefix=$(FUZZ_BUILD)/ \
	  $(ARGS) $(FUZZ_BUILD)/corpus

LIBS_fuzz-ctrace := -fsanitize=fuzzer
OBJECTS_fuzz-ctrace := $(call objects,tests/support/streams/checker.c)
$(BUILD)/fuzz-ctrace $(BUILD)/fuzz-seeds: $(BUILD)/fuzz-%: $(BUILD)/obj/tests/fuzz/%.o \
                                          $$(OBJECTS_fuzz-$$*) $(FUZZED) FORCE
	$(call build,link_internal)

packages_demo-flight = $(packages_command)

.PHONY: demo-flight
demo-flight: $(BUILD)/examples/flight $(COMMAND)
	@mkdir -p $(BUILD)/demo && rm -f $(BUILD)/demo/flight*.ctrace
	CACTUS_TRACE_FLIGHT=1s CACTUS_TRACE_WATCH=sched CACTUS_TRACE_OUTPUT=$(BUILD)/demo/flight.ctrace $<
	$(COMMAND) stats $(BUILD)/demo/flight.ctrace
