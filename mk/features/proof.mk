# The programs that tests/proof runs. docs/guarantees.md has their methods.

PROOF := $(BUILD)/tests/proof
OWN_RULES += $(addprefix tests/proof/,stress/% cost_probe/% disassembly/%)
PACKAGES_TEST += spin
PACKAGES_CI += $(if $(ON_X86),g++-aarch64-linux-gnu,g++-x86-64-linux-gnu libc6-dev-amd64-cross)

STRESS_OBJECTS := $(call objects,$(wildcard tests/proof/stress/*.c) tests/support/streams/checker.c)
link_stress = $(link) -Wl,--wrap=ct_clock_sample_now $(LIB_LIBS) $(LDLIBS)
$(PROOF)/stress: $(STRESS_OBJECTS) $(INTERNAL_LIB) FORCE
	$(call build,link_stress)

# The probe's own symbols are bound at load (-z now), so that lazy binding adds nothing to its counts.
# The plugin's are bound lazily, as in an ordinary program.
CXX_LIBRARY := -lstdc++
PROBE_OBJECTS := $(call objects,$(addprefix tests/proof/cost_probe/,main.c measured_thread.c freeze_drain.c))
TRACED_CODE := $(call objects,tests/proof/cost_probe/traced_code.c \
                 $(if $(CXX_LIBRARY),tests/proof/cost_probe/traced_cxx.cpp))
FLAGS_tests/proof/cost_probe/traced_code.c := -fPIC -DCT_HAS_CXX_LIBRARY=$(if $(CXX_LIBRARY),1,0)
FLAGS_tests/proof/cost_probe/traced_cxx.cpp = -fPIC $(TRACY_MARKUP_FLAGS) -DTRACY_MANUAL_LIFETIME
LIBS_tests/proof/traced_code.so := $(CXX_LIBRARY)
LIBS_tests/proof/cost_probe := -rdynamic -Wl,-z,now $(CXX_LIBRARY)
link_probe = $(link) $(LIBS_tests/proof/cost_probe) -ldl $(LDLIBS)
$(PROOF)/cost_probe: $(PROBE_OBJECTS) $(TRACED_CODE) $(SHARED_LIB) FORCE
	$(call build,link_host)
$(PROOF)/cost_probe-dlopen: $(PROBE_OBJECTS) FORCE
	$(call build,link_probe)
$(PROOF)/traced_code.so: $(TRACED_CODE) $(SHARED_LIB) FORCE
	$(call build,link_host_plugin)

# The controls. The first line of each sed script in faults/ names a source of the library. The script
# puts one fault into a copy of it, which is linked in place of the original.
STRESS_FAULTS := uncounted-loss stray-end lost-fiber-ends end-of-dropped-span no-busy-mark relaxed-head
PROBE_FAULTS := system-call allocation lock untouched-ring
faulty_source = $(word 2,$(file <tests/proof/faults/$1.sed))
compile_fault = sed -f $< $(word 2,$^) >$(@:.o=.c) && \
  { ! cmp -s $(word 2,$^) $(@:.o=.c) || { echo '$< no longer fits its source' >&2; false; }; } && \
  $(CC) $(call c_flags,$(word 2,$^)) -w -c $(@:.o=.c) -o $@

# Depending on the original's object rebuilds the faulty copy when one of their headers changes.
$(patsubst %,$(PROOF)/faults/%/fault.o,$(STRESS_FAULTS) $(PROBE_FAULTS)): $(PROOF)/faults/%/fault.o: \
  tests/proof/faults/%.sed $$(call faulty_source,$$*) $$(call objects,$$(call faulty_source,$$*)) FORCE
	$(call build,compile_fault)
$(STRESS_FAULTS:%=$(PROOF)/faults/%/stress): %/stress: $(STRESS_OBJECTS) %/fault.o $(INTERNAL_LIB) FORCE
	$(call build,link_stress)
$(PROBE_FAULTS:%=$(PROOF)/faults/%/$(SONAME)): $(PROOF)/faults/%/$(SONAME): \
  $(PROOF)/faults/%/fault.o $$(filter-out $$(call objects,$$(call faulty_source,$$*)),$$(LIB_OBJECTS)) FORCE
	$(call build,link_shared)

NEEDS_tests/proof := lib $(COMMAND) $(PROOF)/stress $(STRESS_FAULTS:%=$(PROOF)/faults/%/stress) \
  $(if $(SANITIZE),,$(addprefix $(PROOF)/,cost_probe cost_probe-dlopen traced_code.so $(PROBE_FAULTS:%=faults/%/$(SONAME))))
test-programs: $(NEEDS_tests/proof)
