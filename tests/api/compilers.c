#include "api/compilers.h"

#define STRICT                                                                                     \
    "-Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wundef "                   \
    "-Wdouble-promotion -Wcast-qual"

struct ct_child *ct_compile_strictly(const char *compiler, const char *flags, const char *source)
{
    ct_test_require(ct_test_format("%.*s", (int)strcspn(compiler, " "), compiler));
    return ct_run(.argv = CT_LIST("sh", "-c",
                                  ct_test_format("%s " STRICT " -I'%s' '%s' %s", compiler,
                                                 ct_test_source("include"), source, flags)));
}

const char *ct_build_strictly(const char *compiler, const char *flags, const char *source)
{
    if (CT_ANY_SANITIZER || CT_IS_CROSS_BUILD)
        cr_skip_test(
            "the program that it builds cannot load a library for a sanitizer or another machine");

    const char *lib = ct_test_built("lib");

    ct_assert_status(
        ct_compile_strictly(
            compiler,
            ct_test_format("%s -o program -pthread -L'%s' -Wl,-rpath,'%s' -lcactus_trace", flags,
                           lib, lib),
            ct_test_source(source)),
        0);
    return ct_test_path("program");
}
