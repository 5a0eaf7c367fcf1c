#include "black_box/fixture.h"

#include <stdlib.h>

void black_box_set_up(void)
{
    live_set_up();
    unsetenv("CACTUS_TRACE_POOL");
    setenv("CACTUS_TRACE_BLACK_BOX", ct_test_memory_dir(), 1);
}

struct ct_child *start_doomed(const char *how, const char *const *env)
{
    return ct_spawn(.argv = CT_LIST(host("doomed"), "last-words", how), .env = env);
}

struct ct_child *run_until_killed(const char *how, const char *const *env)
{
    struct ct_child *child = ct_child_wait(start_doomed(how, env));

    ct_assert_status(child, 128 + SIGKILL);
    return child;
}

const char *const *boxes(size_t *count)
{
    return ct_test_glob(ct_test_format("%s/*", ct_test_memory_dir()), count);
}

size_t box_count(void)
{
    size_t count;

    boxes(&count);
    return count;
}

void assert_has_last_words(const char *trace, const char *cause)
{
    const json_t *stats = ct_test_json(command_ok("stats", "--json", trace));
    const json_t *crashes = json_object_get(stats, "crashes");

    cr_assert_eq(json_array_size(crashes), 1);
    ct_assert_text(ct_test_json_text(json_array_get(crashes, 0), "cause"), cause);
    ct_assert_text(query_trace(trace, "select name, count(*), sum(cut) from span where name not "
                                      "like 'alpha%' group by 1 order by 1"),
                   "late label,1,1\nmain,1,1\npart,150,0\ntick,1,1\nwaiting,1,1\n");
    ct_assert_text(query_trace(trace, "select message from log where message not like 'alpha%'"),
                   "motor 3 is stuck at 7.5\n");
    ct_assert_text(query_trace(trace, "select count(*) from instant where name = 'early label'"),
                   "1\n");
}
