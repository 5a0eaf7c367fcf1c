#include "fixture.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <unistd.h>

struct ct_child *ct_try_make(const char *directory, const char *arguments)
{
    if (CT_ANY_SANITIZER)
        cr_skip_test("it builds a tree of its own, to which the sanitizer makes no difference");
    return ct_run(.argv = CT_LIST("sh", "-c", ct_test_format("exec make -j2 %s", arguments)),
                  .env = CT_LIST("MAKEFLAGS", "BUILD", "CACHE", "SANITIZE", "CFLAGS", "LDFLAGS",
                                 "WERROR", "V", "ONLY", "FILTER", "PREFIX", "LIBDIR", "DESTDIR",
                                 "LTTNG", "TOOLS"),
                  .cwd = directory, .timeout_s = CT_BUILD_TIMEOUT_S);
}

const char *ct_make(const char *directory, const char *arguments)
{
    struct ct_child *make = ct_try_make(directory, arguments);

    ct_assert_status(make, 0);
    return make->out;
}

const char *ct_list_files(const char *directory)
{
    return ct_shell("cd '%s' && find . -printf '%%p %%C@\\n' | sort", directory);
}

const char *ct_unpack_dist(const char *source, const char *target)
{
    target = ct_test_path(target);
    ct_make(source, ct_test_format("dist DIST_FILE=%s.tar.gz", target));
    ct_shell("rm -rf %s; mkdir %s; tar -xf %s.tar.gz -C %s --strip-components=1", target, target,
             target, target);
    return target;
}

static const char *shared_path(const char *name)
{
    return ct_test_format("%s/%s", getenv("CT_TEST_ROOT"), name);
}

/* Returns the descriptor that holds the lock. */
static int lock_and_install(void)
{
    int lock = open(shared_path("lock"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    cr_assert(lock >= 0 && flock(lock, LOCK_EX) == 0);
    if (ct_test_exists(shared_path("installed")))
        return lock;
    cr_assert(!ct_test_exists(shared_path("tree")), "make install failed in an earlier test");
    ct_make(ct_unpack_dist(ct_test_source("."), shared_path("tree")),
            ct_test_format("install PREFIX=%s " CT_TREE_FLAGS, shared_path("prefix")));
    ct_test_write(shared_path("installed"), "", 0);
    return lock;
}

const char *ct_installed_prefix(void)
{
    close(lock_and_install());
    return shared_path("prefix");
}

const char *ct_lock_tree(void)
{
    lock_and_install();
    return shared_path("tree");
}
