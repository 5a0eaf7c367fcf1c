/*
 * A marker is a few bytes that call a routine of the header. The common path through both is short,
 * and has no other call, no lock and no loop. These tests compile each marker in a function of its
 * own (disassembly/markers.c), disassemble it, and follow every path through it (control_flow.c).
 * Of the paths with no other call, the shortest is the one with tracing off, and the busiest is the
 * one that writes a record. The controls compile a fault into every function.
 */
#include <stdio.h>

#include "proof/control_flow.h"
#include "support/test.h"

#define FUNCTION_COUNT 28
#define CXX_FUNCTION_COUNT 8 /* more */
#define OFF_MAX 14           /* instructions for a marker while tracing is off */
#define STORES_MIN 3         /* a path with fewer cannot have written a record */
#define COMMON_MAX 56        /* instructions for a marker that records */
#define LOG_MAX 150          /* the same for a log message, whose longest path has 16 numbers */
#define X86_SCOPE_BYTES 32
#define AARCH64_SCOPE_BYTES 40

static const char *disassemble(const char *target, bool clang, bool shared, const char *flags)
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
        gcc, source, source, compiler, source, shared ? "-fPIC" : "-fPIE", flags, source, gcc,
        shared ? "-shared" : "-pie -Wl,-e0,--unresolved-symbols=ignore-all", target);
}

/* `markers`, `reads` and `name` are from the function's name; see disassembly/markers.c. */
static const char *problem_with(struct ct_paths paths, unsigned markers, char reads,
                                const char *name, unsigned scope_bytes)
{
    if (paths.has_loop && strcmp(name, "text_log") != 0)
        return "has a loop";
    if (paths.has_lock)
        return "has a locked instruction";
    if (reads != 'x' && (paths.busiest.stores < STORES_MIN ||
                         paths.busiest.counter_reads != (unsigned)(reads - '0')))
        return "has a call";
    if (markers && paths.shortest.length > markers * OFF_MAX)
        return ct_test_format("takes %u instructions while off", paths.shortest.length);
    if (markers && paths.shortest.stores)
        return "writes to memory while off";
    if (strcmp(name, "scope") == 0 && paths.site_bytes > scope_bytes)
        return ct_test_format("takes %u bytes", paths.site_bytes);
    if (!paths.has_loop &&
        paths.busiest.length >
            (strcmp(name, "log") == 0 ? LOG_MAX : (markers ? markers : 1) * COMMON_MAX))
        return ct_test_format("takes %u instructions", paths.busiest.length);
    return NULL;
}

/* A line for each function that has a problem. */
static const char *problems_in(const char *listing)
{
    unsigned scope_bytes = strstr(listing, "aarch64") ? AARCH64_SCOPE_BYTES : X86_SCOPE_BYTES;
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
            problem_with(paths, (unsigned)(markers - '0'), reads, name, scope_bytes);

        if (problem)
            problems = ct_test_format("%s%s %s\n", problems, name, problem);
        count++;
    }
    cr_assert_eq(count, FUNCTION_COUNT + (strstr(listing, "_chrono>:") ? CXX_FUNCTION_COUNT : 0));
    return problems;
}

static void assert_straight_line(const char *target, bool clang)
{
    ct_assert_text(problems_in(disassemble(target, clang, false, "")), "");
    ct_assert_text(problems_in(disassemble(target, clang, true, "")), "");

    const char *cxx = disassemble(target, clang, true, "-x c++ -std=c++17");

    ct_assert_contains(cxx, "_chrono>:");
    ct_assert_text(problems_in(cxx), "");
}

static void assert_finds(const char *fault, const char *finding)
{
    ct_assert_contains(problems_in(disassemble("x86_64", false, false, fault)), finding);
    ct_assert_contains(problems_in(disassemble("aarch64", true, true, fault)), finding);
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

Test(disassembly_controls, a_store_while_off_is_found)
{
    assert_finds("-DFAULT_STORE", "instant writes to memory while off");
}

Test(disassembly_controls, a_larger_site_is_found)
{
    assert_finds("-DFAULT_BYTES", "bytes\n");
}

/* The others are beside the marker. This one shows that the search really enters the routines. */
Test(disassembly_controls, a_fault_inside_a_routine_is_found)
{
    assert_finds("-DFAULT_IN_ROUTINE", "instant has a locked instruction");
}
