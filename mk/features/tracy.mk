# The Tracy output's tests, demo and benchmark.

NEEDS_tests/formats/tracy := $(addprefix $(BUILD)/tests/programs/,scenario tracy_loop)

packages_demo-tracy = $(packages_demo)
.PHONY: demo-tracy
demo-tracy: $(BUILD)/examples/controller
	@examples/demo-tracy.sh $(BUILD)

CONDA_tracy := tracy-profiler-client=0.13.1
STOCK_TRACY := $(abspath $(CONDA_DIR))/tracy
TRACY_MAIN := $(call objects,bench/tracy/main.c $(addprefix bench/support/,loop.c measure.c report.c))
TRACY_BENCH := $(BUILD)/bench/tracy-stock $(BUILD)/bench/tracy-ours
NEEDS_bench/tracy := $(TRACY_BENCH)
PACKAGES_BENCH += g++

# Without the package there is no program, and the benchmark says so.
FLAGS_bench/tracy/stock.cpp := -DTRACY_ENABLE -isystem $(STOCK_TRACY)/include/tracy
NO_TIDY += $(if $(wildcard $(STOCK_TRACY)/include),,bench/tracy/stock.cpp)
build_stock_tracy = [ ! -d $(STOCK_TRACY) ] || $(CXX) $(call cxx_flags,$<) $(LDFLAGS) -o $@ $< \
  $(inputs) $(STOCK_TRACY)/lib/libTracyClient.so -Wl,-rpath,$(STOCK_TRACY)/lib -lm
$(BUILD)/bench/tracy-stock: bench/tracy/stock.cpp $(TRACY_MAIN) FORCE | $(call conda,tracy)
	$(call build,build_stock_tracy)

$(BUILD)/bench/tracy-ours: $(call objects,bench/tracy/ours.c bench/ours/sites.c) $(TRACY_MAIN) $(SHARED_LIB) FORCE
	$(call build,link_host)
bench-programs: $(BUILD)/bench/tracy-ours
