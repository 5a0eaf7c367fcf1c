/*
 * A marker's common path has no call, lock or loop, and it is short. These tests compile each
 * marker in a function of its own (disassembly/markers.c), disassemble it, and follow every path
 * through it (control_flow.c). Of the paths with no call, the shortest is the one with tracing off,
 * and the longest is the one that writes a record. The controls compile a fault into every
 * function.
 */
#include <stdio.h>

#include "proof/control_flow.h"
#include "support/test.h"

#define FUNCTION_COUNT 24
#define OFF_MAX 3     /* instructions for a marker while tracing is off */
#define COMMON_MIN 10 /* a path with fewer cannot have written a record */
#define COMMON_MAX 48 /* instructions for a marker that records */

static const char *disassemble(const char *target, bool clang, bool shared, const char *fault)
{
    const char *gcc = ct_test_require(ct_test_format("%s-linux-gnu-gcc", target));
    const char *compiler =
        clang ? ct_test_format("%s --target=%s-linux-gnu", ct_test_require("clang"), target) : gcc;
    const char *source = ct_test_source(".");

    return ct_shell(
        "%s -I'%s/include' -shared -fPIC -nostdlib '%s/tests/proof/disassembly/stubs.c' "
        "-o library.so && "
        "%s -I'%s/include' -O2 %s %s -c '%s/tests/proof/disassembly/markers.c' && "
        "%s -nostdlib %s markers.o ./library.so -lgcc -o markers && "
        "%s-linux-gnu-objdump --disassemble --no-show-raw-insn markers",
        gcc, source, source, compiler, source, shared ? "-fPIC" : "-fPIE", fault, source, gcc,
        shared ? "-shared" : "-pie -Wl,-e0,--unresolved-symbols=ignore-all", target);
}

/* `markers` and `reads` are from the function's name; see MARKER in disassembly/markers.c. */
static const char *problem_with(struct ct_paths paths, unsigned markers, char reads,
                                unsigned extra_while_off)
{
    if (paths.has_loop)
        return "has a loop";
    if (paths.has_lock)
        return "has a locked instruction";
    if (reads != 'x' &&
        (paths.longest < COMMON_MIN || paths.counter_reads != (unsigned)(reads - '0')))
        return "has a call";
    if (markers && paths.shortest > markers * OFF_MAX + extra_while_off)
        return ct_test_format("takes %u instructions while off", paths.shortest);
    if (paths.longest > (markers ? markers : 1) * COMMON_MAX)
        return ct_test_format("takes %u instructions", paths.longest);
    return NULL;
}

/* A line for each function that has a problem. */
static const char *problems_in(const char *listing, unsigned extra_while_off)
{
    const char *problems = "";
    unsigned count = 0;

    for (const char *at = listing; (at = strstr(at, " <marker_")); at++) {
        char markers, reads, name[64], end[3];

        /* A function's label, and not a jump to it or into it. */
        if (sscanf(at, " <marker_%c_%c_%63[a-z_]%2s", &markers, &reads, name, end) != 4 ||
            strcmp(end, ">:") != 0)
            continue;

        struct ct_paths paths =
            ct_paths_through(listing, ct_test_format("marker_%c_%c_%s", markers, reads, name));
        const char *problem =
            problem_with(paths, (unsigned)(markers - '0'), reads, extra_while_off);

        if (problem)
            problems = ct_test_format("%s%s %s\n", problems, name, problem);
        count++;
    }
    cr_assert_eq(count, FUNCTION_COUNT);
    return problems;
}

static void assert_straight_line(const char *target, bool clang)
{
    /* gcc for AArch64 may load the address of the file's gates, once for the whole function. */
    unsigned extra_while_off = !clang && strcmp(target, "aarch64") == 0;

    ct_assert_text(problems_in(disassemble(target, clang, false, ""), extra_while_off), "");
    ct_assert_text(problems_in(disassemble(target, clang, true, ""), extra_while_off), "");
}

static void assert_finds(const char *fault, const char *finding)
{
    ct_assert_contains(problems_in(disassemble("x86_64", false, false, fault), 0), finding);
    ct_assert_contains(problems_in(disassemble("aarch64", true, true, fault), 0), finding);
}

Test(disassembly, is_straight_with_gcc_on_x86_64)
{
    assert_straight_line("x86_64", false);
}

Test(disassembly, is_straight_with_clang_on_x86_64)
{
    assert_straight_line("x86_64", true);
}

Test(disassembly, is_straight_with_gcc_on_aarch64)
{
    assert_straight_line("aarch64", false);
}

Test(disassembly, is_straight_with_clang_on_aarch64)
{
    assert_straight_line("aarch64", true);
}

Test(disassembly_controls, a_call_is_found)
{
    assert_finds("-DFAULT_CALL", "instant has a call");
}

Test(disassembly_controls, a_locked_instruction_is_found)
{
    assert_finds("-DFAULT_LOCK", "instant has a locked instruction");
}

Test(disassembly_controls, a_loop_is_found)
{
    assert_finds("-DFAULT_LOOP", "instant has a loop");
}

Test(disassembly_controls, work_while_off_is_found)
{
    assert_finds("-DFAULT_WORK", "instructions while off\n");
}
