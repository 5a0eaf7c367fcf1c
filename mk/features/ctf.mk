# The tests of the CTF output. One program has LTTng tracepoints of its own, so no cross build has it.

BESIDE_LTTNG := $(BUILD)/tests/formats/ctf/beside_lttng
OWN_RULES += tests/formats/ctf/beside_lttng.c
LIBS_tests/formats/ctf/beside_lttng = $(LTTNG_LIBS)
$(BESIDE_LTTNG): $(call objects,tests/formats/ctf/beside_lttng.c) $(SHARED_LIB) FORCE
	$(call build,link_host)
test-programs: $(if $(CROSS),,$(BESIDE_LTTNG))

OBJECTS_tests/formats/ctf += $(call objects,$(wildcard tests/support/streams/*.c) \
                               tests/formats/lttng/fixture.c tests/runtime/fixture.c)
NEEDS_tests/formats/ctf := $(COMMAND) $(if $(CROSS),,$(BESIDE_LTTNG)) \
                           $(addprefix $(BUILD)/tests/programs/,flight scenario traced)
