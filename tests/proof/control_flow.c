#include "proof/control_flow.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/test.h"

enum instruction_type {
    CALLS,
    JUMPS,
    BRANCHES,
    LOCKS,
    READS_COUNTER,
    TYPE_COUNT
};

struct instruction {
    unsigned long address;
    unsigned long target; /* of a jump or a branch */
    const char *text;
    bool is[TYPE_COUNT];
    bool on_path; /* of the search, so meeting it again means a loop */
};

struct partial_path {
    unsigned length, counter_reads;
    bool calls;
};

/* The latest listing, parsed. An entry with no text follows its last instruction. */
static struct instruction *code;
static size_t code_length;
static const char *parsed_listing;

static void parse(const char *listing)
{
    static const char *const patterns[TYPE_COUNT] = {
        [CALLS] = "^(call|blr?)[ \t]",
        [JUMPS] = "^(jmp|br?)[ \t]",
        [BRANCHES] = "^(j[a-z]+|b\\.[a-z]+|[ct]bn?z)[ \t]",
        [LOCKS] =
            ("^(lock|xchg.*\\(|mfence|syscall|svc|dmb|lda?x|stl?x|cas|swp|ld(add|set|clr|eor))"
             "|<__aarch64_"),
        [READS_COUNTER] = "^rdtsc|cntvct_el0",
    };
    char *rest = ct_test_format("%s", parsed_listing = listing);
    int used;

    code = ct_test_keep(calloc(ct_test_count(listing, "\n") + 1, sizeof *code));
    code_length = 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        struct instruction *instruction = &code[code_length];
        const char *name = strstr(line, " <");

        if (!strstr(line, ":\t") || sscanf(line, "%lx: %n", &instruction->address, &used) != 1)
            continue;
        instruction->text = line + used;

        /* A target is shown as "ADDRESS <symbol>". */
        while (name && name > instruction->text && !strchr(" \t", name[-1]))
            name--;
        instruction->target = name ? strtoul(name, NULL, 16) : 0;
        code_length++;
    }
    for (int type = 0; type < TYPE_COUNT; type++) {
        regex_t pattern;

        cr_assert_eq(regcomp(&pattern, patterns[type], REG_EXTENDED | REG_NOSUB), 0);
        for (size_t i = 0; i < code_length; i++)
            code[i].is[type] = regexec(&pattern, code[i].text, 0, NULL, 0) == 0;
        regfree(&pattern);
    }
}

static struct instruction *instruction_at(unsigned long address)
{
    size_t i = 0;

    while (i < code_length && code[i].address != address)
        i++;
    if (i == code_length)
        cr_assert_fail("no instruction at %lx", address);
    return &code[i];
}

static void add_path(struct partial_path path, struct ct_paths *paths)
{
    if (path.calls)
        return;
    if (!paths->shortest || path.length < paths->shortest)
        paths->shortest = path.length;
    if (path.length > paths->longest) {
        paths->longest = path.length;
        paths->counter_reads = path.counter_reads;
    }
}

/* A depth-first search. `path` describes the instructions that led here. */
static void follow_paths(struct instruction *instruction, struct partial_path path,
                         struct ct_paths *paths)
{
    if (!instruction->text || strncmp(instruction->text, "ret", 3) == 0)
        cr_assert_fail("a path ends at %lx, without a call of stop()", instruction->address);
    if (instruction->is[CALLS] && strstr(instruction->text, "<stop")) {
        add_path(path, paths);
        return;
    }
    paths->has_loop |= instruction->on_path;
    if (instruction->on_path)
        return;
    paths->has_lock |= instruction->is[LOCKS];
    path.length++;
    path.calls |= instruction->is[CALLS];
    path.counter_reads += instruction->is[READS_COUNTER];
    instruction->on_path = true;
    if (instruction->is[JUMPS] || instruction->is[BRANCHES])
        follow_paths(instruction_at(instruction->target), path, paths);
    if (!instruction->is[JUMPS])
        follow_paths(instruction + 1, path, paths);
    instruction->on_path = false;
}

struct ct_paths ct_paths_through(const char *listing, const char *function)
{
    const char *label = strstr(listing, ct_test_format("<%s>:\n", function));
    struct ct_paths paths = {0};

    if (listing != parsed_listing)
        parse(listing);
    cr_assert(label, "%s is not in the listing", function);

    struct instruction *instruction = instruction_at(strtoul(strchr(label, '\n') + 1, NULL, 16));

    while (instruction->text && !(instruction->is[CALLS] && strstr(instruction->text, "<start")))
        instruction++;
    cr_assert(instruction->text, "%s does not call start()", function);
    follow_paths(instruction + 1, (struct partial_path){0}, &paths);
    return paths;
}
