# The flags of the libraries that the project uses, from pkg-config. One that is missing is an error
# only when a file that needs it is compiled, so every other goal works without it.

# pkg-config's modules, by what needs them. libiberty has none.
MODULES_LIB := liburcu-mb liblz4
MODULES_LIB_HEADERS := libxxhash
MODULES_LTTNG := lttng-ust
MODULES_COMMAND := sqlite3 libdw libelf yajl zlib
MODULES_TEST := $(if $(WITHOUT_CRITERION),,criterion) jansson

# A cross build must not get this machine's libraries. Unless told otherwise, pkg-config searches the
# compiler's --sysroot, or else the target's directory in Debian's multiarch layout.
target_root := $(patsubst --sysroot=%,%,$(lastword $(filter --sysroot=%,$(CC) $(CPPFLAGS) $(CFLAGS))))
target_dirs := $(strip $(if $(target_root), \
  $(foreach d,usr/local usr,$(addprefix $(target_root)/$d/,lib lib64 share) \
    $(wildcard $(target_root)/$d/lib/*-linux-*)), \
  $(if $(and $(CROSS),$(wildcard /usr/lib/$(CROSS:-=)/pkgconfig)), \
    /usr/local/lib/$(CROSS:-=) /usr/lib/$(CROSS:-=) /usr/share)))
ifeq ($(PKG_CONFIG)$(PKG_CONFIG_LIBDIR),pkg-config)
search_LIBDIR := $(subst $(space),:,$(target_dirs:%=%/pkgconfig))
search_SYSROOT_DIR := $(target_root)
endif
search_for = $(or $(PKG_CONFIG_$1),$(search_$1))
pkg_config := $(strip $(foreach v,PATH LIBDIR SYSROOT_DIR, \
  $(if $(call search_for,$v),PKG_CONFIG_$v=$(call quote,$(call search_for,$v)))) $(PKG_CONFIG))

# $(call query,OPTION,MODULES): the answer, or nothing.
query = $(shell $(pkg_config) $1 $2 2>/dev/null || true)

# liburcu-mb.pc has -lurcu-common first, which is the wrong order for a static link.
LIB_LIBS := $(filter-out -lurcu-common,$(call query,--libs,$(MODULES_LIB))) -lurcu-common -lpthread -ldl
LTTNG_LIBS := $(call query,--libs,$(MODULES_LTTNG))
COMMAND_LIBS := $(call query,--libs,$(MODULES_COMMAND)) -liberty -lm
TEST_LIBS := $(call query,--libs,$(MODULES_TEST))
# LIB_LIBS, with the paths that they have on the target.
INSTALLED_LIBS := $(patsubst -L$(call search_for,SYSROOT_DIR)%,-L%,$(LIB_LIBS))

# $(call cflags_of,GROUP): the compiler flags of MODULES_<GROUP>, asked for once. Only for a recipe.
cflags_of = $(if $(filter undefined,$(origin cflags_$1)), \
  $(call require,$1)$(eval cflags_$1 := $$(call query,--cflags,$(MODULES_$1))))$(cflags_$1)
require = $(if $(shell $(pkg_config) --cflags $(MODULES_$1) >/dev/null 2>&1 || echo no), \
  $(error $(strip $(call what_is_missing,$1). $(how_to_install)$(how_to_omit_$1))))
what_is_missing = $(if $(call query,--version), \
  $(pkg_config) cannot find $(foreach m,$(MODULES_$1), \
    $(shell $(pkg_config) --cflags $m >/dev/null 2>&1 || echo $m)) or what that requires, \
  Cannot run $(PKG_CONFIG)$(comma) which finds the libraries)
how_to_install = $(if $(target_dirs),The target needs the equivalents of what `make deps-list` names, \
  On Debian$(comma) `make deps $(or $(MAKECMDGOALS),all)` installs what is missing)
how_to_omit_LTTNG = $(if $(WITH_LTTNG),; LTTNG=off builds without the LTTng plugin)
how_to_omit_COMMAND = $(if $(WITH_TOOLS),; TOOLS=off builds without the command)

# $(call library_flags,SOURCE). The programs that the tests run need only what the library does.
library_flags = $(foreach group,LIB LIB_HEADERS \
  $(if $(filter lib/formats/lttng/plugin/% bench/lttng/%,$1),LTTNG) \
  $(if $(filter tools/% bench/%,$1),COMMAND) \
  $(if $(filter tests/%,$(filter-out tests/programs/% tests/plugins/% $(OWN_RULES),$1)),TEST), \
  $(call cflags_of,$(group)))
