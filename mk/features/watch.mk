# The watch library, which wraps the program's locks, allocations and blocking calls.

WATCH_NAME := libcactus_trace-watch.so
WATCH_SONAME := $(WATCH_NAME).$(VERSION_MAJOR)
WATCH_LIB := $(BUILD)/lib/$(WATCH_NAME)
OWN_RULES += lib/watch/%

# A sanitizer's runtime calls the wrappers before it is ready, so they are never instrumented.
EXCEPTIONS := -fexceptions
FLAGS_lib/watch := $(EXCEPTIONS) -fno-sanitize=all -fno-lto -U_FORTIFY_SOURCE
link_watch = $(CC) $(CFLAGS) -fno-sanitize=all -pthread $(LDFLAGS) -o $@ $(inputs) -shared \
  -Wl,-soname,$(WATCH_SONAME) -Wl,-z,now -Wl,-z,relro -Wl,-z,nodelete -Wl,-z,defs -ldl $(LDLIBS)

$(BUILD)/lib/$(WATCH_SONAME): $(call objects,$(sort $(wildcard lib/watch/*.c))) FORCE
	$(call build,link_watch)
$(WATCH_LIB): $(BUILD)/lib/$(WATCH_SONAME)
	@ln -sf $(<F) $@
ifdef WITH_WATCH
lib: $(WATCH_LIB)
INSTALL_LIB_FILES += 755:$(BUILD)/lib/$(WATCH_SONAME):LIBDIR/$(WATCH_SONAME) \
                     link:$(WATCH_SONAME):LIBDIR/$(WATCH_NAME)
endif

# The gallery of planted faults is in C and C++, so only its own goals build it.
GALLERY := $(BUILD)/examples/gallery/gallery
LIBS_examples/gallery/gallery := -lstdc++
$(GALLERY): $(call objects,$(sort $(wildcard examples/gallery/*.c examples/gallery/*.cpp))) \
            $(SHARED_LIB) FORCE
	$(call build,link_host)
test-programs: $(GALLERY)

$(foreach target,tests/programs/watched bench/watch bench/jitter, \
  $(eval OBJECTS_$(target) += $(WATCH_LIB)) \
  $(eval LIBS_$(target) += $(WATCH_LIB) -Wl,-rpath,'$$$$ORIGIN/$$(to_lib)'))
OBJECTS_bench/watch += $(call objects,bench/ours/session.c)

OBJECTS_tests/watch += $(call objects,tests/support/scripted/command_output.c tests/runtime/fixture.c)
NEEDS_tests/watch := lib $(COMMAND) $(GALLERY) $(call conda,viztracer) \
                     $(addprefix $(BUILD)/tests/programs/,watched unmarked host_toggles)
PACKAGES_TEST += rt-tests libjemalloc2 libcap2-bin

packages_demo-why = $(packages_command) g++

.PHONY: demo-why
demo-why: $(GALLERY) $(COMMAND) $(WATCH_LIB)
	@mkdir -p $(BUILD)/demo
	$(COMMAND) run -f -o $(BUILD)/demo/why.ctrace -- $< $(or $(FAULT),inversion)
	@echo
	@echo '$< lists the other faults; try one with make demo-why FAULT=NAME'
