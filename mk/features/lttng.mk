# The LTTng plugin, which alone needs LTTng-UST: `make lib` leaves it out.

LTTNG_FILE := libcactus_trace-lttng.so.$(VERSION_MAJOR)
LTTNG_PLUGIN := $(BUILD)/lib/$(LTTNG_FILE)
LTTNG_LIBS := -llttng-ust -llttng-ust-common -ldl
# Lets a program in BUILD that is linked with the library's internals find the plugin.
LTTNG_RPATH = -Wl,--disable-new-dtags -Wl,-rpath,'$$ORIGIN/$(to_lib)'

FLAGS_lib/sinks/lttng/loader.c = -DCT_LTTNG_FILE=$(call quote,"$(LTTNG_FILE)") \
                                 -DCT_LIBDIR=$(call quote,"$(LIBDIR)")

link_lttng = $(link) -shared -Wl,-soname,$(LTTNG_FILE) -Wl,-z,now -Wl,-z,relro -Wl,-z,nodelete \
  $(LTTNG_LIBS) $(LDLIBS)
$(LTTNG_PLUGIN): $(call objects,lib/sinks/lttng/plugin/plugin.c) FORCE
	$(call build,link_lttng)

ALL_EXTRA += $(LTTNG_PLUGIN)
INSTALL_FILES += 755:$(LTTNG_PLUGIN):LIBDIR/$(LTTNG_FILE)
