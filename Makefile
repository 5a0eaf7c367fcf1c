# `make help` lists the targets; docs/building.md explains the variables.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

FIRST_GOALS := $(filter clean deps,$(MAKECMDGOALS))
OTHER_GOALS := $(filter-out clean deps,$(MAKECMDGOALS))

ifneq ($(and $(FIRST_GOALS),$(OTHER_GOALS)),)

# clean and deps change what the other goals find, so they finish first, even under -j.
.PHONY: $(MAKECMDGOALS) in-order
$(MAKECMDGOALS): in-order
	@:
in-order:
	@$(MAKE) $(FIRST_GOALS) DEPS_FOR='$(OTHER_GOALS)'
	@$(MAKE) $(OTHER_GOALS)

else

include mk/config.mk mk/libraries.mk mk/compile.mk
include $(sort $(wildcard mk/features/*.mk))
include mk/lib.mk mk/test.mk mk/bench.mk mk/install.mk mk/deps.mk mk/lint.mk

.PHONY: all clean help
all: lib $(if $(WITH_TOOLS),command) examples $(ALL_EXTRA)

clean:
	rm -rf $(BUILD)

help:
	@echo 'make [all]      the libraries, the cactus-trace command and the examples  [LTTNG=off] [TOOLS=off]'
	@echo 'make lib        the libraries alone'
	@echo 'make deps GOAL  install the Debian packages that GOAL lacks, then make it'
	@echo 'make demo       trace the example controller; also demo-tracy, -lttng, -flight and -multi'
	@echo 'make demo-why   find the cause of a planted fault  [FAULT=NAME]'
	@echo 'make test       run the tests          [ONLY=DIR] [FILTER=suite/name*] [SANITIZE=thread]'
	@echo 'make check      another name for make test'
	@echo "make test-aarch64  the library's tests for AArch64; also test-armhf and test-musl"
	@echo "make check-armhf   build the library for 32-bit ARM and check a trace; also check-musl"
	@echo 'make bench      run the benchmarks     [ONLY=NAME]'
	@echo 'make install    or uninstall           [PREFIX=/usr/local] [LIBDIR=...] [DESTDIR=...]'
	@echo 'make dist       a source tarball'
	@echo 'make lint       or format, or tidy     [FILES=...]'
	@echo 'make clean      remove $(BUILD)/'

-include $(call find,$(BUILD)/obj $(CACHE)/tidy,*.d)

endif
