# The LTTng plugin, which alone needs LTTng-UST: `make lib` and LTTNG=off leave it out.

LTTNG_FILE := libcactus_trace-lttng.so.$(VERSION_MAJOR)
LTTNG_PLUGIN := $(BUILD)/lib/$(LTTNG_FILE)

FLAGS_lib/formats/lttng/loader.c = -DCT_LTTNG_FILE=$(call quote,"$(LTTNG_FILE)")
# The library loads the plugin by file name, and this makes the dynamic loader look beside it.
$(SHARED_FILE): private override LDLIBS += -Wl,-rpath,'$$ORIGIN'

# ThreadSanitizer cannot see LTTng-UST's RCU, and would take each tracepoint for a race with it.
FLAGS_lib/formats/lttng/plugin := $(if $(findstring thread,$(SANITIZE)),-fno-sanitize=thread)

link_lttng = $(link) -shared -Wl,-soname,$(LTTNG_FILE) -Wl,-z,now -Wl,-z,relro -Wl,-z,nodelete \
  $(LTTNG_LIBS) $(LDLIBS)
$(LTTNG_PLUGIN): $(call objects,lib/formats/lttng/plugin/plugin.c) FORCE
	$(call build,link_lttng)

ifdef WITH_LTTNG
ALL_EXTRA += $(LTTNG_PLUGIN)
INSTALL_FILES += 755:$(LTTNG_PLUGIN):LIBDIR/$(LTTNG_FILE)
endif

# Tells the installed archive where the LTTng plugin is; see lib/formats/lttng/loader.c.
AFTER_INSTALL_LIB = path=$$(mktemp) && trap 'rm -f "$$path"' EXIT && \
  printf '%s\0' $(call quote,$(LIBDIR)/$(LTTNG_FILE)) >"$$path" && \
  $(OBJCOPY) --update-section .cactus_trace_plugin_path="$$path" \
  $(call destination,LIBDIR/$(notdir $(STATIC_LIB)))

LTTNG_TOOLS := lttng-tools babeltrace2 iproute2
PACKAGES_TEST += $(LTTNG_TOOLS)
PACKAGES_BENCH += $(LTTNG_TOOLS)

OBJECTS_tests/programs/lttng_feed := $(call objects,tests/support/every_kind.c) $(INTERNAL_LIB)
LIBS_tests/programs/lttng_feed = $(LIB_LIBS)
NEEDS_tests/formats/lttng := $(LTTNG_PLUGIN) $(addprefix $(BUILD)/tests/, programs/scenario \
  programs/lttng_feed programs/lttng_host plugins/lttng_constructor.so plugins/lttng_foreign.so)

# A program of its own, so that no benchmark loads LTTng-UST outside the private session.
LTTNG_BENCH := $(BUILD)/bench/lttng-session $(LTTNG_PLUGIN)
LIBS_bench/lttng-session = -Wl,-rpath,'$$ORIGIN/$(to_lib)' $(LTTNG_LIBS) -lm
$(BUILD)/bench/lttng-session: $(call objects,$(wildcard bench/lttng/*.c bench/support/*.c)) \
                              $(INTERNAL_LIB) FORCE
	$(call build,link_internal)
bench-programs: $(LTTNG_BENCH)
NEEDS_bench/lttng := $(LTTNG_BENCH)

packages_demo-lttng = $(packages_lib) $(PACKAGES_LTTNG) $(LTTNG_TOOLS)

.PHONY: demo-lttng
demo-lttng: $(BUILD)/examples/controller $(LTTNG_PLUGIN)
	@tests/support/lttng/sandbox.sh examples/demo-lttng.sh $(BUILD)
