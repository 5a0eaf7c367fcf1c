# One Criterion binary for each directory below tests/, and the programs that they run.

TEST_PROGRAMS := $(addprefix $(BUILD)/,$(basename \
                   $(call sources,$(wildcard tests/programs/*.c tests/programs/*.cpp))))
TEST_PLUGINS := $(patsubst %.c,$(BUILD)/%.so,$(call sources,$(wildcard tests/plugins/*.c)))
TEST_SUPPORT := $(call objects,$(call sources,$(wildcard tests/support/*.c)))
TEST_DIRS := $(sort $(patsubst %/,%,$(dir $(filter-out tests/support/% tests/programs/% \
               tests/plugins/%,$(call sources,$(call find,tests,*.c))))))
TEST_BINARIES := $(TEST_DIRS:%=$(BUILD)/%/run)

# What a directory's tests may run, unless NEEDS_tests/<DIR> gives a shorter list.
TEST_NEEDS := lib $(COMMAND) $(EXAMPLES) $(TEST_PROGRAMS) $(TEST_PLUGINS) $(ALL_EXTRA) \
              $(call conda,viztracer)
needs = $(if $(filter undefined,$(origin NEEDS_$1)),$(TEST_NEEDS),$(NEEDS_$1)) $(ALSO_NEEDS_$1)

# These run only the command, which starts no thread, so ThreadSanitizer can find nothing in them.
ONE_THREAD_TESTS := $(addprefix tests/tools/,analysis flows \
                      $(addprefix commands/,check diff report sql why))
DEFAULT_TESTS := $(filter-out $(if $(findstring thread,$(SANITIZE)),$(ONE_THREAD_TESTS)),$(TEST_DIRS))

CHOSEN_TESTS := $(if $(ONLY),$(filter $(foreach d,$(ONLY:%/=%),tests/$d tests/$d/%), \
                  $(TEST_DIRS)),$(DEFAULT_TESTS))

.PHONY: test check test-programs
check: test
test-programs: $(TEST_BINARIES) $(TEST_PROGRAMS) $(TEST_PLUGINS)

test: $(foreach d,$(CHOSEN_TESTS),$(BUILD)/$d/run $(call needs,$d)) $(if $(ONLY),,$(TEST_EXTRA))
	$(if $(CHOSEN_TESTS),,$(error ONLY takes some of: $(TEST_DIRS:tests/%=%)))
	@FILTER=$(call quote,$(FILTER)) CC=$(call quote,$(CC)) CXX=$(call quote,$(CXX)) \
	  tests/support/run-all.sh $(CHOSEN_TESTS:%=$(BUILD)/%/run)

tools_for = $(if $(filter tests/tools%,$1),$(TOOLS_LIB))
link_test = $(link) $(LIBS_$*) $(TEST_LIBS) $(COMMAND_LIBS) $(LIB_LIBS) $(LDLIBS)
$(TEST_BINARIES): $(BUILD)/%/run: $$(call objects,$$(call sources,$$(sort $$(wildcard $$*/*.c)))) \
                  $(TEST_SUPPORT) $$(OBJECTS_$$*) $$(call tools_for,$$*) $(INTERNAL_LIB) FORCE
	$(call build,link_test)

$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $$(OBJECTS_$$*) $(SHARED_LIB) FORCE
	$(call build,link_host)
$(TEST_PLUGINS): $(BUILD)/%.so: $(BUILD)/obj/%.o $$(OBJECTS_$$*.so) $(SHARED_LIB) FORCE
	$(call build,link_host_plugin)

.PHONY: screenshot
screenshot: $(call conda,viztracer)
	@set -- $(CONDA_DIR)/viztracer/lib/python3*/*/viztracer/web_dist; \
	node tests/support/perfetto/screenshot.js "$$1" \
	  $(if $(TRACE),$(call quote,$(TRACE)) $(call quote,$(or $(PNG),$(TRACE).png))) $(ARGS)
