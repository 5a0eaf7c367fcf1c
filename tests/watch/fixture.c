#include "watch/fixture.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "support/seccomp.h"

void require_preloading(void)
{
    if (CT_ANY_SANITIZER)
        cr_skip_test("a sanitizer's runtime must come before any preloaded library");
}

void run_alone(void)
{
    const int fd = open(ct_test_path("../alone.lock"), O_RDWR | O_CREAT | O_CLOEXEC, 0600);

    cr_assert_eq(flock(fd, LOCK_EX), 0);
}

void forbid_perf(void)
{
    if (!ct_test_forbid_perf())
        _exit(77);
}

void require_kernel_evidence(const struct ct_child *child)
{
    if (strstr(child->err, "the kernel refuses"))
        cr_skip_test("this kernel or sandbox refuses perf_event_open");
}

const json_t *worst_miss(const json_t *why)
{
    const json_t *miss = json_array_get(json_object_get(why, "late"), 0);

    cr_assert_not_null(miss, "no tick was late");
    return miss;
}

const char *joined(const json_t *object, const char *key)
{
    const json_t *list = json_object_get(object, key);
    const char *text = "";

    for (size_t i = 0; i < json_array_size(list); i++)
        text = ct_test_format("%s%s%s", text, i ? " < " : "",
                              json_string_value(json_array_get(list, i)));
    return text;
}
