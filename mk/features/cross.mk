# The tests for other targets: make test-aarch64, test-armhf or test-musl [ONLY=...] [FILTER=...].
# check-armhf and check-musl only build the library, and check what one program records.

.PHONY: test-aarch64 test-armhf test-musl check-armhf check-musl
cross_skips = CT_TEST_SKIPS=$(subst $(space),:,$(1:%=$(CURDIR)/tests/proof/%-skips.txt))
development_packages = $(sort $(filter lib%-dev zlib%-dev,$1))
# $(call cross_make,NAME,TRIPLET,DEBIAN_ARCHITECTURE)
cross_make = $(MAKE) BUILD=$(BUILD)/$1 CC=$2-gcc CXX=$2-g++ \
  CPPFLAGS=--sysroot=$(SYSROOTS)-$3 LDFLAGS=--sysroot=$(SYSROOTS)-$3
SYSROOTS := $(abspath $(CACHE))/sysroot

# All but the tests of the command alone, and those that need this machine's compilers or LTTng.
CROSS_TESTS = $(filter-out tools/% install cmake tracy_markup new_kind \
                formats/lttng,$(TEST_DIRS:tests/%=%))

OBJECTS_tests/programs/type_sizes += $(call objects,tests/proof/cost_probe/freeze_drain.c)
OBJECTS_tests/type_sizes += $(call objects,$(wildcard tests/support/live/*.c))
NEEDS_tests/type_sizes := $(COMMAND) $(BUILD)/tests/programs/type_sizes

# $(call check_target,NAME,EMULATOR): builds the libraries for NAME, and runs one program of it.
check_target = $(make_$1) WERROR=1 lib $(BUILD)/$1/tests/programs/type_sizes && \
  CT_TEST_TYPE_SIZES="$2 '$(abspath $(BUILD))/$1/tests/programs/type_sizes'" \
  $(MAKE) test ONLY=type_sizes

make_aarch64 = $(call cross_make,aarch64,aarch64-linux-gnu,arm64)
packages_test-aarch64 = $(packages_test) $(PACKAGES_CI)

test-aarch64:
	@mk/sysroot.sh $(SYSROOTS)-arm64 arm64 $(call development_packages,$(packages_test)) libstdc++6
	+@if tests/proof/qemu.sh $(SYSROOTS)-arm64 true; then \
	  $(call cross_skips,qemu) tests/proof/qemu.sh $(SYSROOTS)-arm64 \
	    $(make_aarch64) test ONLY='$(or $(ONLY),$(CROSS_TESTS))'; \
	else \
	  $(make_aarch64) $(BUILD)/aarch64/tests/proof/stress && \
	  qemu-aarch64 -L $(SYSROOTS)-arm64 $(BUILD)/aarch64/tests/proof/stress 1 40 && \
	  echo 'skipped all but the stress program: the runner needs user namespaces and Linux 6.7'; \
	fi

# 32-bit ARM and musl run the library's tests. Debian has no Criterion for either.
ifdef WITHOUT_CRITERION
OWN_RULES += tests/support/main.c
FLAGS_tests += -Itests/support/plain -Wno-conversion
else
OWN_RULES += tests/support/plain_main.c
endif

LIBRARY_TESTS = $(filter-out compat harness,$(CROSS_TESTS))

# The tests get this machine's command, as a board's user would. $(call library_tests,NAME,FILES)
# gives make's arguments; FILES, below that build directory, cannot be built for the target.
library_tests = test WITHOUT_CRITERION=1 COMMAND_LIBS=-lm ONLY='$(or $(ONLY),$(LIBRARY_TESTS))' \
  $(addprefix --old-file=$(BUILD)/$1/,bin/cactus-trace obj/libtools.a $2)
$(BUILD)/armhf/bin/cactus-trace $(BUILD)/musl/bin/cactus-trace: $(COMMAND)
	@install -D $< $@

make_armhf = $(call cross_make,armhf,arm-linux-gnueabihf,armhf)
get_armhf = mk/sysroot.sh $(SYSROOTS)-armhf armhf \
  $(call development_packages,$(PACKAGES_LIB)) libjansson-dev libstdc++6
PACKAGES_ARMHF := g++-arm-linux-gnueabihf qemu-user
packages_test-armhf = $(packages_test) $(PACKAGES_ARMHF)
packages_check-armhf = $(packages_test-armhf)

check-armhf:
	@$(get_armhf)
	+@$(call check_target,armhf,qemu-arm -L '$(SYSROOTS)-armhf')

test-armhf: $(BUILD)/armhf/bin/cactus-trace
	@$(get_armhf)
	@tests/proof/qemu.sh $(SYSROOTS)-armhf true || \
	  { echo 'test-armhf needs user namespaces and Linux 6.7; check-armhf does not' >&2; false; }
	+@$(call cross_skips,armhf qemu) tests/proof/qemu.sh $(SYSROOTS)-armhf \
	  $(make_armhf) $(call library_tests,armhf)

# musl-gcc has no C++ library, and its unwinder needs glibc, so there are no exceptions. musl
# has no swapcontext().
MUSL := $(abspath $(CACHE))/musl
make_musl = $(MAKE) BUILD=$(BUILD)/musl CC=musl-gcc CXX='musl-gcc -fno-exceptions' \
  PKG_CONFIG_LIBDIR=$(MUSL)/lib/pkgconfig EXCEPTIONS= CXX_LIBRARY= LDFLAGS=-Wl,--build-id
NOT_FOR_MUSL := examples/fibers examples/gallery/gallery $(addprefix tests/programs/,coroutines cxx_types \
                  tracy_markup unmarked host_destructors host_destructors-static)
PACKAGES_MUSL := musl-tools g++ libjansson-dev bzip2
packages_test-musl = $(packages_test) $(PACKAGES_MUSL)
packages_check-musl = $(packages_test-musl)

check-musl:
	@mk/musl-libraries.sh $(MUSL)
	+@$(call check_target,musl)

test-musl: $(BUILD)/musl/bin/cactus-trace
	@mk/musl-libraries.sh $(MUSL)
	+@$(call cross_skips,musl) $(make_musl) $(call library_tests,musl,$(NOT_FOR_MUSL))

PACKAGES_CI += $(if $(ON_X86),qemu-user $(PACKAGES_ARMHF)) $(PACKAGES_MUSL)
CI_EXTRA += $(if $(ON_X86),test-aarch64 check-armhf) check-musl
