# Programs built with the headers of release 1, and linked with today's library.

RELEASE_1 := tests/compat/release_1
COMPAT := $(BUILD)/tests/compat
OWN_RULES += $(RELEASE_1)/% tests/compat/modules/%

compile_released_c = $(CC) -I$(RELEASE_1)/include $(call c_flags,$<) -c $< -o $@
compile_released_cxx = $(CXX) -I$(RELEASE_1)/include $(call cxx_flags,$<) -x c++ -c $< -o $@
$(COMPAT)/program-c.o $(COMPAT)/program-cxx.o: $(COMPAT)/program-%.o: $(RELEASE_1)/program.c FORCE
	$(call build,compile_released_$*)

COMPAT_PROGRAMS := $(addprefix $(COMPAT)/program-,c cxx beside-current beside-unknown)
$(COMPAT)/program-c $(COMPAT)/program-cxx: %: %.o
$(COMPAT)/program-beside-current $(COMPAT)/program-beside-unknown: $(COMPAT)/program-beside-%: \
  $(COMPAT)/program-c.o $(BUILD)/obj/tests/compat/modules/%.o
LIBS_tests/compat/program-cxx := -lstdc++
LIBS_tests/compat/program-beside-current := -Wl,--wrap=cactus_trace_flush
$(COMPAT_PROGRAMS): $(SHARED_LIB) FORCE
	$(call build,link_host)
$(COMPAT)/program-static: $(COMPAT)/program-c.o $(STATIC_LIB) FORCE
	$(call build,link_internal)

OBJECTS_tests/compat += $(call objects,$(wildcard tests/support/streams/*.c))
NEEDS_tests/compat := lib $(COMMAND) $(COMPAT_PROGRAMS) $(COMPAT)/program-static
test-programs: $(NEEDS_tests/compat)
