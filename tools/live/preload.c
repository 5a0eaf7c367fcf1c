#include "live/preload.h"

#include <fcntl.h>
#include <gelf.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/strview.h"
#include "cli/status.h"
#include "ipc/protocol.h"
#include "record/watch_interface.h"

#define CORE_FILE "libcactus_trace.so.0"

/* The libraries' directory beside this command, with its slash; or "" for the loader's search. */
static void find_libraries(char directory[PATH_MAX])
{
    char command[PATH_MAX], pattern[2 * PATH_MAX + 64];
    char *out = pattern;
    glob_t found = {0};

    *directory = '\0';
    if (!realpath("/proc/self/exe", command))
        return;
    for (const char *at = command, *end = strrchr(command, '/'); at < end; *out++ = *at++)
        if (strchr("\\*?[{", *at))
            *out++ = '\\';
    strcpy(out, "/../lib{,64,/*-linux-*}/" CT_WATCH_FILE); /* NOLINT(*.strcpy): there is room */
    if (glob(pattern, GLOB_BRACE, NULL, &found) == 0 && realpath(found.gl_pathv[0], directory))
        strrchr(directory, '/')[1] = '\0';
    globfree(&found);
}

int ct_preload_prepare(const char *watch, struct ct_error *error)
{
    const char *before = getenv("LD_PRELOAD");
    char directory[PATH_MAX];
    char *list;

    find_libraries(directory);
    if (strpbrk(directory, " :"))
        return CT_FAIL(error, EINVAL,
                       "cannot preload from %s: LD_PRELOAD takes no path with a space or a colon",
                       directory);

    /* The watch library is first, so that it comes before an allocator that is preloaded too. */
    if (asprintf(&list, "%s" CT_WATCH_FILE ":%s" CORE_FILE "%s%s", directory, directory,
                 before ? ":" : "", before ? before : "") < 0)
        return CT_FAIL_MEMORY(error);

    const bool is_set = setenv("LD_PRELOAD", list, 1) == 0 &&
                        setenv(CT_RUN_VARIABLE, "1", 1) == 0 &&
                        setenv("CACTUS_TRACE_WATCH", watch, 1) == 0;

    free(list);
    return is_set ? 0 : CT_FAIL_MEMORY(error);
}

/* Opens the file that execvp() would run, or returns -1. */
static int open_program(const char *program)
{
    struct ct_strview directories = ct_strview(getenv("PATH"));
    char path[PATH_MAX];

    while (!strchr(program, '/') && directories.length) {
        const struct ct_strview directory = ct_strview_split(&directories, ':');

        snprintf(path, sizeof path, "%.*s/%s", CT_STRVIEW_FORMAT(directory), program);
        if (access(path, X_OK) == 0)
            return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    }
    return strchr(program, '/') ? open(program, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
}

static bool is_static(int fd)
{
    Elf *elf = elf_version(EV_CURRENT) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;
    GElf_Phdr segment;
    int count = 0;
    bool has_loader = false;

    for (; gelf_getphdr(elf, count, &segment); count++)
        has_loader |= segment.p_type == PT_INTERP;
    elf_end(elf);
    return count > 0 && !has_loader;
}

/* The loader ignores LD_PRELOAD where running the file gives privileges. Root has them already. */
static const char *privileges_of(int fd)
{
    struct stat status;

    if (fstat(fd, &status) == 0 && (((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
                                    ((status.st_mode & S_ISGID) && status.st_gid != getgid())))
        return "is set-user-ID or set-group-ID";
    return getuid() != 0 && fgetxattr(fd, "security.capability", NULL, 0) > 0
               ? "has file capabilities"
               : NULL;
}

void ct_preload_warn_if_impossible(const char *program)
{
    const int fd = open_program(program);

    if (fd < 0)
        return;
    if (is_static(fd))
        ct_cli_warn(
            "%s is linked statically, so nothing can be preloaded into it. Link it dynamically; "
            "or give it deadline markers and libcactus_trace.a, with which sched and stacks can be "
            "watched",
            program);
    else if (privileges_of(fd))
        ct_cli_warn(
            "%s %s, so nothing can be preloaded into it. Run a plain copy of it, with a real-time "
            "priority from ulimit -r; or link it with cactus_trace-watch, and set the options "
            "watch and output",
            program, privileges_of(fd));
    close(fd);
}
