# format, tidy and lint, on FILES: files or directories, by default the whole tree.

CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy

lint_paths = $(patsubst ./%,%,$(patsubst %/,%,$(or $(FILES), \
               $(filter-out build% $(BUILD)/,$(wildcard */)) .ci)))
# $(call lint_files,SUFFIXES)
lint_files = $(foreach suffix,$1,$(filter %$(suffix),$(lint_paths)) \
               $(call find,$(lint_paths),*$(suffix)))
C_FILES := $(strip $(call lint_files,.c .h .cpp .hpp))
SCRIPTS := $(strip $(call lint_files,.sh .bash) $(if $(filter .ci .ci/run,$(lint_paths)),.ci/run))
TIDY_STAMPS := $(patsubst %,$(CACHE)/tidy/%.ok,$(filter-out $(NO_TIDY),$(filter %.c %.cpp,$(C_FILES))))

.PHONY: lint format check-format check-includes tidy shellcheck
lint: check-format shellcheck tidy $(if $(FILES),,check-includes $(LINT_EXTRA))

format:
	@$(if $(C_FILES),$(CLANG_FORMAT) -i $(C_FILES),:)
check-format:
	@$(if $(C_FILES),$(CLANG_FORMAT) --dry-run --Werror $(C_FILES),:)
check-includes:
	@mk/check-includes.sh
shellcheck:
	@$(if $(SCRIPTS),shellcheck $(SCRIPTS),:)
tidy: $(TIDY_STAMPS)

# A header is checked with each source that includes it. The output is shown only on failure,
# since clang-tidy always counts the warnings that it hid in system headers.
tidy_flags = $(filter-out -Werror,$(call $(if $(filter %.c,$<),c_flags,cxx_flags),$<))
tidy_file = $(CC) $(tidy_flags) -MM -MP -MT $@ -MF $(@:.ok=.d) $< && \
  { $(CLANG_TIDY) --quiet $< -- $(tidy_flags) >$@ 2>&1 || { cat $@; false; }; }

$(CACHE)/tidy/%.ok: % .clang-tidy tests/.clang-tidy FORCE | $(TIDY_NEEDS)
	$(call build,tidy_file)

# For .ci/run.
.PHONY: ci-extra
ci-extra:
	@for goal in $(CI_EXTRA); do echo "-- make $$goal"; $(MAKE) $$goal || exit; done
