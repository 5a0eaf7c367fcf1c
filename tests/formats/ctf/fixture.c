#include "formats/ctf/fixture.h"

struct ct_sink *sink_for(const char *name)
{
    struct ct_file *directory;
    struct ct_error error;

    cr_assert_eq(ct_file_new_directory(&directory, ct_test_path(name), &error), 0, "%s",
                 error.text);
    return ct_ctf_sink(ct_test_keep(directory));
}

const char *events_of(const char *traces)
{
    ct_test_require("babeltrace2");
    ct_assert_text(
        ct_shell("ulimit -n 32; babeltrace2 --clock-cycles --no-delta %s 2>&1 >.events", traces),
        "");
    return ct_shell("LC_ALL=C sed -e 's/^.0*\\([0-9]\\)/\\1/; s/] [^{]*cactus_trace:/ /' "
                    "-e 's/: { vpid = / /; s|, vtid = |/|; s/, procname = / /; s/ }, { / /' "
                    "-e 's/ }$//; s/= ( \"/= /; s/\" : container = . )//' .events");
}

struct ct_child *run_program(const char *settings, const char *program, const char *arguments)
{
    const char *line =
        ct_test_format("for s in %s; do export \"CACTUS_TRACE_$s\"; done; exec '%s/%s' %s",
                       settings, ct_test_built("tests/programs"), program, arguments);

    return ct_run(.argv = CT_LIST("sh", "-c", line));
}

size_t count_of(const char *events, const char *name)
{
    return ct_test_count(events, ct_test_format(" %s ", name));
}
