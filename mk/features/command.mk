# The cactus-trace command: its version, its manual page, and the tests of its command line and inputs.

FLAGS_tools/main.c += -DCT_VERSION=$(call quote,"$(VERSION)")

ifdef IS_32_BIT
FLAGS_tools = $(error The cactus-trace command needs a 64-bit target. Build with TOOLS=off, and read \
                the traces on a 64-bit machine)
endif

COMMAND_MANUAL := $(BUILD)/man/cactus-trace.1
write_manual = man/generate.sh $< $(COMMAND) $(VERSION) >$@.part && mv -f $@.part $@
$(COMMAND_MANUAL): man/cactus-trace.1.in man/generate.sh $(COMMAND) FORCE
	$(call build,write_manual)
ifdef WITH_TOOLS
ALL_EXTRA += $(COMMAND_MANUAL)
INSTALL_FILES += 644:$(COMMAND_MANUAL):MANDIR/man1/cactus-trace.1
endif
PACKAGES_TEST += groff-base

COMMAND_HELPERS = $(call objects,$(wildcard tests/support/command/*.c tests/support/streams/*.c)) $(TOOLS_LIB)
$(foreach d,cli input commands/convert merge,$(eval OBJECTS_tests/tools/$d += $(COMMAND_HELPERS)))
NEEDS_tests/tools/cli := $(COMMAND) $(COMMAND_MANUAL)
NEEDS_tests/tools/input := $(COMMAND) $(BUILD)/tests/programs/scenario $(call conda,viztracer)
NEEDS_tests/tools/commands/convert := $(COMMAND) $(BUILD)/tests/programs/scenario \
  $(BUILD)/tests/plugins/failing_close.so $(call conda,viztracer)
NEEDS_tests/tools/merge := $(COMMAND) $(BUILD)/tests/programs/long_spans $(call conda,viztracer)

NEEDS_bench/merge := $(COMMAND)
