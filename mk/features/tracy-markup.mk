# The tests and the benchmark of the headers for code that is marked up for Tracy.

TRACY_MARKUP_FLAGS := -Iinclude/cactus_trace/tracy_compat -DTRACY_ENABLE
FLAGS_tests/programs/tracy_markup.cpp := $(TRACY_MARKUP_FLAGS)
FLAGS_tests/programs/tracy_markup_c.c := $(TRACY_MARKUP_FLAGS)
PACKAGES_TEST += iproute2
OBJECTS_tests/tracy_markup += $(call objects,tests/api/compilers.c tests/api/trace.c tests/runtime/fixture.c)
NEEDS_tests/tracy_markup := lib $(COMMAND) $(addprefix $(BUILD)/tests/programs/,tracy_markup tracy_markup_c)

FLAGS_bench/ours/cxx.cpp := $(TRACY_MARKUP_FLAGS) -DTRACY_MANUAL_LIFETIME
OBJECTS_bench/cxx += $(call objects,bench/ours/session.c bench/ours/cxx.cpp)
LIBS_bench/cxx := -lstdc++
