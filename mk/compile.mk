# How a file is compiled and linked. Fragments use these too.

.SECONDEXPANSION:
.PHONY: FORCE

# $(call build,VARIABLE): the recipe of a target that has FORCE among its prerequisites. It runs
# the command in VARIABLE if a prerequisite is newer or the command differs from last time, so
# a changed flag or a deleted source file rebuilds exactly what it affects.
build = $(call build_with,$(strip $($1)),$(@D)/.$(@F).cmd)
build_with = $(if $(or $(filter-out FORCE,$?),$(call differ,$1,$(strip $(file <$2)))), \
  @mkdir -p $(@D) && rm -f $2 && \
  printf '%s\n' $(call quote,$(if $(filter 1,$(V)),$1,  $@)) && \
  { $1; } && printf '%s\n' $(call quote,$1) >$2,@:)
differ = $(if $(and $(findstring $1,$2),$(findstring $2,$1)),,yes)
inputs = $(filter %.o,$^) $(filter %.a,$^)

# $(call sources,FILES): those of FILES that no fragment builds itself.
sources = $(filter-out $(OWN_RULES),$1)
# $(call objects,SOURCES)
objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $1))

# $(call path_flags,a/b/c.c): FLAGS_a, FLAGS_a/b and FLAGS_a/b/c.c.
path_flags = $(if $(findstring /,$1),$(call path_flags,$(patsubst %/,%,$(dir $1)))) $(FLAGS_$1)
common_flags = -D_GNU_SOURCE $(WIDE_TYPES) -pthread $(SANITIZE_FLAGS) $(call path_flags,$1) \
               $(call library_flags,$1)
# Our headers come first, ahead of any installed copy that CPPFLAGS may lead to.
c_flags = -Iinclude -Ilib $(C_WARNINGS) $(CPPFLAGS) $(CFLAGS) -std=c11 $(common_flags)
cxx_flags = -Iinclude -Ilib $(WARNINGS) $(CPPFLAGS) $(CXXFLAGS) -std=c++17 $(common_flags)

compile_c = $(CC) $(call c_flags,$<) -MMD -MP -c $< -o $@
compile_cxx = $(CXX) $(call cxx_flags,$<) -MMD -MP -c $< -o $@
archive = rm -f $@ && $(AR) rcs $@ $(inputs)

escape_for_make = $(subst $(hash),\$(hash),$(subst $$,$$$$,$1))
save_settings = printf '%s\n' \
  $(foreach v,$(SAVED_VARIABLES),$(call quote,$v := $(call escape_for_make,$($v)))) >$@
$(SAVED_SETTINGS): FORCE
	$(call build,save_settings)

$(BUILD)/obj/%.o: %.c FORCE | $(SAVED_SETTINGS)
	$(call build,compile_c)
$(BUILD)/obj/%.o: %.cpp FORCE
	$(call build,compile_cxx)

# A target's name is its path below BUILD, such as bench/span. It takes extra libraries from
# LIBS_<name>, and extra objects or archives from OBJECTS_<name>.
name = $(patsubst $(BUILD:./%=%)/%,%,$@)
linker = $(if $(wildcard $(basename $(name)).cpp),$(CXX) $(CXXFLAGS),$(CC) $(CFLAGS))
link = $(linker) $(SANITIZE_FLAGS) -pthread -Wl,--as-needed $(LDFLAGS) -o $@ $(inputs)
# The relative path from a target's directory to $(BUILD)/lib.
to_lib = $(subst $(space),,$(patsubst %,../,$(subst /, ,$(dir $(name)))))lib

link_internal = $(link) $(LIBS_$(name)) $(LIB_LIBS) $(LDLIBS)
link_host = $(link) $(SHARED_LIB) -Wl,-rpath,'$$ORIGIN/$(to_lib)' $(LIBS_$(name)) -ldl -lm $(LDLIBS)
link_host_plugin = $(link_host) -shared

conda/%: FORCE
	@mk/conda.sh $(CONDA_DIR)/$* $(or $(CONDA_$*),$(error CONDA_$* names no package))
