#include "symbols/binary.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "cli/xalloc.h"

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"
#define VDSO "linux-vdso.so"

static bool is_system_library(const char *name)
{
    static const char *const prefixes[] = {
        "libc.so",     "libm.so",  "libmvec.so", "libpthread.so",   "librt.so",    "ld-linux",
        VDSO,          "libgcc_s", "libstdc++",  "libc++",          "libjemalloc", "libtcmalloc",
        "libmimalloc", "libasan",  "libtsan",    "libcactus_trace",
    };

    for (size_t i = 0; i < CT_COUNT(prefixes); i++)
        if (strncmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static bool has_build_id(Dwfl_Module *module, const char *wanted)
{
    const unsigned char *id;
    GElf_Addr address;
    const int length = dwfl_module_build_id(module, &id, &address);
    bool is_same = length > 0 && strlen(wanted) == 2 * (size_t)length;

    for (int i = 0; i < length && is_same; i++) {
        char digits[3];

        snprintf(digits, sizeof digits, "%02x", id[i]);
        is_same = memcmp(digits, wanted + 2 * i, 2) == 0;
    }
    return is_same;
}

/* Takes over `fd`, which may be -1. */
static void try_descriptor(struct ct_binary *binary, int fd, const char *path)
{
    struct stat status;

    if (fd < 0)
        return;

    Dwfl *dwfl = ct_allocated(dwfl_begin(&binary->callbacks));
    Dwfl_Module *module = fstat(fd, &status) == 0 && S_ISREG(status.st_mode)
                              ? dwfl_report_elf(dwfl, binary->name, path, fd, 0, true)
                              : NULL;

    dwfl_report_end(dwfl, NULL, NULL);
    if (!module)
        close(fd);
    if (module && has_build_id(module, binary->build_id)) {
        binary->state = CT_BINARY_FOUND;
        binary->dwfl = dwfl;
        binary->module = module;
        return;
    }
    binary->state = CT_BINARY_DIFFERS;
    dwfl_end(dwfl);
}

/* A path comes from the trace, so it may be a FIFO, on which the open must not wait. */
CT_PRINTF(2, 3) static void try_path(struct ct_binary *binary, const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    if (!binary->module)
        try_descriptor(binary, open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY), path);
}

static void try_by_build_id(struct ct_binary *binary, const char *directory, const char *suffix)
{
    try_path(binary, "%s/.build-id/%.2s/%s%s", directory, binary->build_id, binary->build_id + 2,
             suffix);
}

/* The vDSO has no file. This process has the same one, if it runs on the same kernel. */
static int copy_own_vdso(void)
{
    const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);
    const int fd = image ? memfd_create(VDSO, MFD_CLOEXEC) : -1;

    if (fd >= 0 &&
        write(fd, image, image->e_shoff + (size_t)image->e_shnum * image->e_shentsize) < 0) {
        close(fd);
        return -1;
    }
    return fd;
}

/* A separate debug file comes last, since it lacks what is needed to unwind a stack. */
static void search(struct ct_binary *binary, const struct ct_arguments *directories)
{
    if (strncmp(binary->path, VDSO, strlen(VDSO)) == 0)
        try_descriptor(binary, copy_own_vdso(), VDSO);
    try_path(binary, "%s", binary->path);
    for (size_t i = 0; i < directories->count; i++) {
        try_path(binary, "%s/%s", directories->items[i], binary->name);
        try_path(binary, "%s/%s", directories->items[i], binary->path);
        try_by_build_id(binary, directories->items[i], "");
    }
    for (size_t i = 0; i < directories->count; i++) {
        try_path(binary, "%s/%s.debug", directories->items[i], binary->name);
        try_by_build_id(binary, directories->items[i], ".debug");
    }
    try_by_build_id(binary, SYSTEM_DEBUG_DIRECTORY, ".debug");
}

/* Where libdw looks for a separate debug file. It takes a relative entry as beside the binary. */
static char *debug_path_of(const struct ct_arguments *directories)
{
    static const char usual[] = ":.debug:" SYSTEM_DEBUG_DIRECTORY;
    struct ct_buffer list = {0};
    char path[PATH_MAX + 1] = ":";

    CT_REQUIRE_MEMORY(ct_buffer_add(&list, usual, strlen(usual)));
    for (size_t i = 0; i < directories->count; i++)
        if (realpath(directories->items[i], path + 1))
            CT_REQUIRE_MEMORY(ct_buffer_add(&list, path, strlen(path)));
    CT_REQUIRE_MEMORY(ct_buffer_add(&list, "", 1));
    return list.data;
}

/* For a system library, of which only the exported names are shown. */
static int find_no_debug_file(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                              const char *file, const char *link, GElf_Word checksum, char **found)
{
    (void)module, (void)data, (void)name, (void)base, (void)file, (void)link, (void)checksum,
        (void)found;
    return -1;
}

struct ct_binary *ct_binary_open(const char *line, size_t length,
                                 const struct ct_arguments *directories)
{
    struct ct_binary *binary = ct_xalloc(sizeof *binary + length + 2);
    char *space = strchrnul(memcpy(binary->text, line, length), ' ');

    *space = '\0';
    binary->build_id = binary->text;
    binary->path = space + 1;
    binary->name = basename(binary->path);
    binary->is_system = is_system_library(binary->name);
    binary->debug_path = debug_path_of(directories);
    binary->callbacks = (Dwfl_Callbacks){
        .find_debuginfo = binary->is_system ? find_no_debug_file : dwfl_standard_find_debuginfo,
        .debuginfo_path = &binary->debug_path};
    binary->state = strlen(binary->build_id) > 2 ? CT_BINARY_MISSING : CT_BINARY_NO_BUILD_ID;
    if (binary->state == CT_BINARY_MISSING)
        search(binary, directories);
    return binary;
}

void ct_binary_close(struct ct_binary *binary)
{
    dwfl_end(binary->dwfl);
    ct_hash_table_free(&binary->places);
    ct_free(binary->debug_path);
    ct_free(binary);
}
