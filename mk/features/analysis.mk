# The commands stats, sql, check, diff and report: the page's script and style, tests and benchmark.

# Joined in this order, and compiled into tools/report/page.c as a list of bytes.
PAGE_SCRIPTS := $(patsubst %,tools/report/page/%.js,data draw charts gantt_layout gantt gantt_input cases tables main)
PAGE_PARTS := $(BUILD)/page/script.inc $(BUILD)/page/style.inc

list_bytes = cat $(filter-out FORCE,$^) | od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g' >$@
$(BUILD)/page/script.inc: $(PAGE_SCRIPTS) FORCE
	$(call build,list_bytes)
$(BUILD)/page/style.inc: tools/report/page/style.css FORCE
	$(call build,list_bytes)

FLAGS_tools/report/page.c += -I$(BUILD)/page
$(call objects,tools/report/page.c): $(PAGE_PARTS)
TIDY_NEEDS += $(PAGE_PARTS)

.PHONY: lint-page
lint-page:
	@tsc --noEmit --allowJs --checkJs --strict --noUnusedLocals --noImplicitReturns \
	  --target es2021 --lib es2021,dom,dom.iterable --typeRoots tools/report/page $(PAGE_SCRIPTS)
LINT_EXTRA += lint-page
PACKAGES_LINT += node-typescript
PACKAGES_CI += chromium

TRACE_HELPERS := $(call objects,$(wildcard tests/support/scripted/*.c))
ANALYSIS_TESTS := $(addprefix tests/tools/commands/,stats sql check diff report why)
$(foreach dir,$(ANALYSIS_TESTS), \
  $(eval OBJECTS_$(dir) += $(TRACE_HELPERS) $$(STREAM_HELPERS) $(TOOLS_LIB)) \
  $(eval NEEDS_$(dir) := $(COMMAND)))
NEEDS_tests/tools/commands/stats += $(call conda,viztracer) $(BUILD)/examples/controller \
  $(BUILD)/tests/plugins/failing_close.so
PACKAGES_TEST += sqlite3

$(foreach dir,gaps flows,$(eval OBJECTS_tests/tools/$(dir) = $$(TRACE_HELPERS) $$(COMMAND_HELPERS)))
NEEDS_tests/tools/flows := $(COMMAND) $(call conda,viztracer)
NEEDS_tests/tools/gaps := $(COMMAND) $(BUILD)/tests/programs/long_spans $(call conda,viztracer)

OBJECTS_tests/tools/analysis += $(STREAM_HELPERS)
NEEDS_tests/tools/analysis :=

NEEDS_bench/stats := $(COMMAND) $(call conda,viztracer)
LIBS_bench/stats += -ljansson
PACKAGES_BENCH += libjansson-dev nodejs
