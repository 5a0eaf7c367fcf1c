# `make deps GOAL...` installs the Debian packages that those goals need and the machine lacks.

packages_lib = $(PACKAGES_LIB)
packages_examples = $(packages_lib)
packages_install-lib = $(packages_lib)
packages_demo = $(packages_lib) $(PACKAGES_DEMO)
packages_all = $(packages_lib) $(PACKAGES_BUILD) $(if $(WITH_LTTNG),$(PACKAGES_LTTNG)) \
               $(if $(WITH_TOOLS),$(PACKAGES_COMMAND))
packages_command = $(packages_lib) $(PACKAGES_COMMAND)
packages_every_part = $(packages_command) $(PACKAGES_BUILD) $(PACKAGES_LTTNG)
packages_install = $(packages_all)
packages_test = $(packages_every_part) $(PACKAGES_DEMO) $(PACKAGES_TEST)
packages_check = $(packages_test)
packages_bench = $(packages_every_part) $(PACKAGES_BENCH)
packages_default = $(packages_test) $(packages_bench)
packages_format = clang-format
packages_lint = $(packages_default) $(PACKAGES_LINT)
packages_tidy = $(packages_lint)
packages_screenshot = nodejs chromium
packages_ci = $(packages_lint) $(PACKAGES_CI)

PACKAGES := $(sort $(foreach goal,$(or $(DEPS_FOR),default), \
              $(or $(packages_$(goal)),$(packages_default))))

.PHONY: deps deps-list
deps:
	@mk/deps.sh $(PACKAGES)
deps-list:
	@echo $(PACKAGES)
