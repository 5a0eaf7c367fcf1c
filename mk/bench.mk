# One program for each bench/NAME.c.

BENCH_NAMES := $(patsubst bench/%.c,%,$(call sources,$(sort $(wildcard bench/*.c))))
BENCHES := $(BENCH_NAMES:%=$(BUILD)/bench/%)
BENCH_SUPPORT := $(call objects,$(call sources,$(wildcard bench/support/*.c)))
CHOSEN_BENCHES := $(if $(ONLY),$(filter $(ONLY),$(BENCH_NAMES)),$(BENCH_NAMES))

.PHONY: bench bench-programs
bench-programs: $(BENCHES)

# One after another, and only once everything is built, so that nothing disturbs a measurement.
bench: $(foreach b,$(CHOSEN_BENCHES),$(BUILD)/bench/$b $(NEEDS_bench/$b)) \
       $(if $(ONLY),,$(BENCH_EXTRA))
	$(if $(CHOSEN_BENCHES),,$(error ONLY takes some of: $(BENCH_NAMES)))
	@status=0; for name in $(CHOSEN_BENCHES); do \
	  $(BUILD)/bench/$$name $(ARGS) || { echo "bench/$$name failed" >&2; status=1; }; \
	done; exit $$status

link_bench = $(link) $(LIBS_$*) $(COMMAND_LIBS) $(LIB_LIBS) $(LDLIBS)
$(BENCHES): $(BUILD)/%: $(BUILD)/obj/%.o $(BENCH_SUPPORT) $$(OBJECTS_$$*) $(TOOLS_LIB) \
            $(INTERNAL_LIB) FORCE
	$(call build,link_bench)
