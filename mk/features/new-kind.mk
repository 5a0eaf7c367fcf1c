# A program and a copy of the command whose table of kinds has the rows of tests/new_kind/rows.inc.

NEW_KIND := $(BUILD)/tests/new_kind
OWN_RULES += tests/new_kind/program.c

compile_new_kinds = sed '/^const struct ct_kind_info ct_kinds/r $(word 2,$^)' $< >$(@:.o=.c) && \
  $(CC) $(call c_flags,$<) -c $(@:.o=.c) -o $@
# The ordinary object stands for the headers that both depend on.
$(NEW_KIND)/kind_table.o: lib/stream/kind_table.c tests/new_kind/rows.inc \
                          $(call objects,lib/stream/kind_table.c) FORCE
	$(call build,compile_new_kinds)

LIBS_tests/new_kind/cactus-trace := $(COMMAND_LIBS)
$(NEW_KIND)/cactus-trace: $$(TOOLS_OBJECTS)
$(NEW_KIND)/program: $(call objects,tests/new_kind/program.c)
$(NEW_KIND)/cactus-trace $(NEW_KIND)/program: $(NEW_KIND)/kind_table.o $(INTERNAL_LIB) FORCE
	$(call build,link_internal)

OBJECTS_tests/new_kind += $(call objects,$(wildcard tests/formats/tracy/server*.c) \
                            tests/formats/tracy/fixture.c tests/formats/lttng/fixture.c)
NEEDS_tests/new_kind = $(NEW_KIND)/cactus-trace $(NEW_KIND)/program $(COMMAND) $(LTTNG_PLUGIN) \
                       $(call conda,viztracer)
test-programs: $(NEW_KIND)/cactus-trace $(NEW_KIND)/program
