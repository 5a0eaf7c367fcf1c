# The programs that tests/runtime puts the library in. Each is also linked with the static library.

HOSTS := $(addprefix $(BUILD)/,$(basename $(wildcard tests/programs/host_*.c tests/programs/host_*.cpp)))
HOST_PLUGINS := $(patsubst %,$(BUILD)/tests/plugins/%.so,alpha omega failing_close many_files \
                  with_shared_library with_static_library without_init)

# -rdynamic: a plugin must find the program's copy of the library.
link_static_host = $(if $(wildcard $*.cpp),$(CXX) $(CXXFLAGS),$(CC) $(CFLAGS)) $(SANITIZE_FLAGS) \
  -pthread -rdynamic -Wl,--as-needed $(LDFLAGS) -o $@ $(inputs) $(LIB_LIBS) $(LDLIBS)
$(HOSTS:%=%-static): $(BUILD)/%-static: $(BUILD)/obj/%.o $(STATIC_LIB) FORCE
	$(call build,link_static_host)

OBJECTS_tests/plugins/with_static_library.so += $(STATIC_LIB)
LIBS_tests/plugins/with_static_library.so += $(LIB_LIBS)
STATIC_WITHOUT_INIT := $(BUILD)/tests/plugins/without_init-static.so
link_static_plugin = $(link_internal) -shared
$(STATIC_WITHOUT_INIT): $(call objects,tests/plugins/without_init.c) $(STATIC_LIB) FORCE
	$(call build,link_static_plugin)
# 99 more copies of its one object.
LIBS_tests/plugins/many_files.so += $(patsubst %,$(BUILD)/obj/tests/plugins/many_files.o,$(shell seq 99))
OBJECTS_tests/runtime += $(call objects,$(wildcard tests/support/live/*.c))
NEEDS_tests/runtime = $(COMMAND) $(HOSTS) $(HOSTS:%=%-static) $(HOST_PLUGINS) $(STATIC_WITHOUT_INIT)
PACKAGES_TEST += libcap2-bin
