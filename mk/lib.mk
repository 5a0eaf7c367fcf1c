# The libraries, the command and the examples.

LIB_OBJECTS := $(call objects,$(call sources,$(call find,lib,*.c)))
TOOLS_OBJECTS := $(call objects,$(call sources,$(call find,tools,*.c)))
EXAMPLES := $(patsubst %.c,$(BUILD)/%,$(call sources,$(wildcard examples/*.c)))

.PHONY: lib command examples demo
lib: $(SHARED_LIB) $(STATIC_LIB)
command: $(COMMAND)
examples: $(EXAMPLES)

# -z now: a real-time thread must never wait for lazy binding.
# -z nodelete: the library's thread-exit handlers may run after a dlclose().
# -z defs: every symbol must resolve. Not with a sanitizer, whose runtime clang links only into
# programs.
link_shared = $(link) -shared -Wl,-soname,$(SONAME) -Wl,--version-script=mk/exports.map \
  -Wl,-z,now -Wl,-z,relro -Wl,-z,nodelete \
  $(if $(filter -fsanitize=%,$(SANITIZE_FLAGS) $(CFLAGS)),,-Wl$(comma)-z$(comma)defs) \
  $(LIB_LIBS) $(LDLIBS)

$(SHARED_FILE): $(LIB_OBJECTS) mk/exports.map FORCE
	$(call build,link_shared)
$(BUILD)/lib/$(SONAME): $(SHARED_FILE)
	@ln -sf $(<F) $@
$(SHARED_LIB): $(BUILD)/lib/$(SONAME)
	@ln -sf $(<F) $@

# The static library is one object, so that its internal names can be made local and never clash
# with the program's. objcopy needs machine code for that, so link-time optimisation ends here.
# A symbol with a dot in its name is a static one that the optimiser made global, and is hidden too.
lto_flags = $(if $(filter -flto%,$(CFLAGS)),$(CFLAGS) $(FLAGS_lib) \
              $(if $(CC_IS_CLANG),,-flinker-output=nolto-rel),$(filter -m% --target=%,$(CFLAGS)))
link_partial = $(CC) $(lto_flags) -r -nostdlib -Wl,--build-id=none -o $@ $(inputs) && \
  $(OBJCOPY) --wildcard --keep-global-symbol='cactus_trace_*' --keep-global-symbol='!*.*' \
  --localize-hidden --remove-section=.group $@

$(BUILD)/obj/cactus_trace.o: $(LIB_OBJECTS) FORCE
	$(call build,link_partial)
$(STATIC_LIB): $(BUILD)/obj/cactus_trace.o FORCE
	$(call build,archive)
$(INTERNAL_LIB): $(LIB_OBJECTS) FORCE
	$(call build,archive)
$(TOOLS_LIB): $(filter-out %/tools/main.o,$(TOOLS_OBJECTS)) FORCE
	$(call build,archive)

LIBS_bin/cactus-trace += $(COMMAND_LIBS)
$(BUILD)/bin/cactus-trace: $(TOOLS_OBJECTS) $$(OBJECTS_$$(name)) $(INTERNAL_LIB) FORCE
	$(call build,link_internal)

$(EXAMPLES): $(BUILD)/%: $(BUILD)/obj/%.o $$(OBJECTS_$$*) $(SHARED_LIB) FORCE
	$(call build,link_host)

demo: examples $(DEMO_EXTRA)
	@examples/demo.sh $(BUILD)
