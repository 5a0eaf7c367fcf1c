# install, uninstall and dist.
#
# Each installed file has an entry MODE:FILE:DIRVARIABLE/PATH. MODE is a number for chmod, "link" for
# a symbolic link to FILE, or "template" for a file whose @NAMES@ are filled in. That is done at the
# destination, so that installing writes nothing into BUILD, where root would own it.

LDCONFIG ?= ldconfig
DIST_NAME := cactus_trace-$(VERSION)
DIST_FILE ?= $(DIST_NAME).tar.gz

# $(call entries,MODE,FILES,DIRVARIABLE/PATH): the entries that put FILES into one directory.
entries = $(foreach file,$2,$1:$(file):$3/$(notdir $(file:.in=)))

LIB_ENTRIES := \
  $(foreach file,$(call find,include,*.h) $(call find,include,*.hpp), \
    644:$(file):$(file:include/%=INCLUDEDIR/%)) \
  $(call entries,755,$(SHARED_FILE),LIBDIR) \
  link:$(notdir $(SHARED_FILE)):LIBDIR/$(SONAME) \
  link:$(SONAME):LIBDIR/$(notdir $(SHARED_LIB)) \
  $(call entries,644,$(STATIC_LIB),LIBDIR) \
  $(INSTALL_LIB_FILES) \
  $(call entries,template,$(filter-out $(if $(WITH_WATCH),,%-watch.pc.in), \
    $(wildcard pkgconfig/*.in)),LIBDIR/pkgconfig) \
  $(call entries,template,$(wildcard cmake/*.in),LIBDIR/cmake/cactus_trace)
COMMAND_ENTRIES := \
  $(call entries,755,$(COMMAND),BINDIR) \
  $(foreach file,$(wildcard tools/completion/cactus-trace tools/completion/*.bash), \
    644:$(file):DATADIR/bash-completion/completions/$(basename $(notdir $(file))))
OTHER_ENTRIES := \
  $(if $(WITH_TOOLS),$(COMMAND_ENTRIES)) \
  $(foreach n,1 3 5 7,$(call entries,644,$(wildcard man/*.$n),MANDIR/man$n)) \
  $(INSTALL_FILES)

field = $(word $2,$(subst :, ,$1))
files_of = $(foreach entry,$(filter-out link:%,$1),$(call field,$(entry),2))
# $(call destination,LIBDIR/x): that path in the installation, quoted.
destination = $(call destination_in,$(firstword $(subst /, ,$1)),$1)
destination_in = $(call quote,$(DESTDIR)$($1)/$(patsubst $1/%,%,$2))

define newline


endef

install_entry = $(call install_as,$(call field,$1,1),$(call field,$1,2), \
                  $(call destination,$(call field,$1,3)))$(newline)
install_as = @echo ' ' $3 && $(if $(filter link,$1),ln -sf,install -D -m $(1:template=644)) $2 $3 \
             $(if $(filter template,$1),&& $(fill_in_template) $3)

# Without this the loader would not find a library that is new in /usr/local/lib.
refresh_loader = $(if $(DESTDIR),,@[ "$$(id -u)" -ne 0 ] || PATH="$$PATH:/sbin" $(LDCONFIG) || true)

.PHONY: install install-lib uninstall dist
install-lib: $(call files_of,$(LIB_ENTRIES))
	$(foreach entry,$(LIB_ENTRIES),$(call install_entry,$(entry)))
	@$(AFTER_INSTALL_LIB)
	$(refresh_loader)

install: install-lib $(call files_of,$(OTHER_ENTRIES))
	$(foreach entry,$(OTHER_ENTRIES),$(call install_entry,$(entry)))

INSTALLED := $(foreach entry,$(LIB_ENTRIES) $(OTHER_ENTRIES),$(call field,$(entry),3))
reverse = $(if $1,$(call reverse,$(wordlist 2,$(words $1),$1)) $(firstword $1))
# Only the directories named after the project are ours to remove, the deepest first.
own_dirs = $(if $(findstring /cactus,$1),$1 $(call own_dirs,$(dir $(1:%/=%))))
OWN_DIRS := $(call reverse,$(sort $(foreach d,$(dir $(INSTALLED)),$(call own_dirs,$d))))

uninstall:
	@rm -f $(foreach path,$(INSTALLED),$(call destination,$(path)))
	@rmdir $(foreach path,$(OWN_DIRS),$(call destination,$(path))) 2>/dev/null || true
	$(refresh_loader)

# Paths below PREFIX are written relative to it, so that pkg-config can relocate them.
below_prefix = $(subst ^,,$(subst ^$(PREFIX)/,$${prefix}/,^$1))
pc_path = $(subst $(space),\$(space),$1)
substitute = -e $(call quote,s|@$1@|$(subst |,\|,$(subst &,\&,$(subst \,\\,$2)))|g)
fill_in_template = sed -i $(call substitute,VERSION,$(VERSION)) \
  $(call substitute,VERSION_MAJOR,$(VERSION_MAJOR)) \
  $(call substitute,PREFIX,$(call pc_path,$(PREFIX))) \
  $(call substitute,LIBDIR,$(call pc_path,$(call below_prefix,$(LIBDIR)))) \
  $(call substitute,INCLUDEDIR,$(call pc_path,$(call below_prefix,$(INCLUDEDIR)))) \
  $(call substitute,LIBDIR_TO_INCLUDEDIR,$(shell realpath --no-symlinks --canonicalize-missing \
    --relative-to=$(call quote,$(LIBDIR)) $(call quote,$(INCLUDEDIR)))) \
  $(call substitute,LIBS,$(INSTALLED_LIBS)) \
  $(call substitute,CMAKE_LIBS,$(subst $(space),;,$(INSTALLED_LIBS:-l%=%)))

dist:
	@mk/dist.sh $(DIST_NAME) $(call quote,$(DIST_FILE)) $(BUILD) $(CACHE)
