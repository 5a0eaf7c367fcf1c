/* What the compilers make of each marker in code/markers.c. */
#include <stdio.h>

#include "proof/control_flow.h"
#include "support/test.h"

#define MARKERS 24
#define OFF_MAX 3     /* instructions for a marker while tracing is off */
#define COMMON_MIN 10 /* fewer cannot have written a record */
#define COMMON_MAX 48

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

static const char *fault_of(struct ct_paths paths, unsigned markers, char reads, unsigned set_up)
{
    if (paths.has_loop)
        return "has a loop";
    if (paths.has_lock)
        return "has a locked instruction";
    if (reads != 'x' &&
        (paths.longest < COMMON_MIN || paths.counter_reads != (unsigned)(reads - '0')))
        return "has a call";
    if (markers && paths.shortest > markers * OFF_MAX + set_up)
        return ct_test_format("takes %u instructions while off", paths.shortest);
    if (paths.longest > (markers ? markers : 1) * COMMON_MAX)
        return ct_test_format("takes %u instructions", paths.longest);
    return NULL;
}

/* A line for each marker that falls short. */
static const char *faults_in(const char *listing, unsigned set_up)
{
    const char *faults = "";
    unsigned count = 0;

    for (const char *at = listing; (at = strstr(at, " <marker_")); at++) {
        char name[64], end[3] = "";

        if (sscanf(at, " <%63[a-z_0-9]%2s", name, end) != 2 || strcmp(end, ">:") != 0)
            continue;

        const char *fault =
            fault_of(ct_paths_through(listing, name), (unsigned)(name[7] - '0'), name[9], set_up);

        faults = fault ? ct_test_format("%s%s %s\n", faults, name + 11, fault) : faults;
        count++;
    }
    cr_assert_eq(count, MARKERS);
    return faults;
}

static void is_straight(const char *target, bool clang)
{
    /* There gcc may work out the address of the file's gates, once for the whole function. */
    unsigned set_up = !clang && strcmp(target, "aarch64") == 0;

    ct_assert_text(faults_in(disassemble(target, clang, false, ""), set_up), "");
    ct_assert_text(faults_in(disassemble(target, clang, true, ""), set_up), "");
}

static void is_found(const char *fault, const char *finding)
{
    ct_assert_contains(faults_in(disassemble("x86_64", false, false, fault), 0), finding);
    ct_assert_contains(faults_in(disassemble("aarch64", true, true, fault), 0), finding);
}

Test(disassembly, is_straight_with_gcc_on_x86_64)
{
    is_straight("x86_64", false);
}

Test(disassembly, is_straight_with_clang_on_x86_64)
{
    is_straight("x86_64", true);
}

Test(disassembly, is_straight_with_gcc_on_aarch64)
{
    is_straight("aarch64", false);
}

Test(disassembly, is_straight_with_clang_on_aarch64)
{
    is_straight("aarch64", true);
}

Test(disassembly_controls, a_call_is_found)
{
    is_found("-DFAULT_CALL", "instant has a call");
}

Test(disassembly_controls, a_locked_instruction_is_found)
{
    is_found("-DFAULT_LOCK", "instant has a locked instruction");
}

Test(disassembly_controls, a_loop_is_found)
{
    is_found("-DFAULT_LOOP", "instant has a loop");
}

Test(disassembly_controls, work_while_off_is_found)
{
    is_found("-DFAULT_WORK", "instructions while off");
}
