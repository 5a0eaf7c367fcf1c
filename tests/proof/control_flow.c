#include "proof/control_flow.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/test.h"

#define CALL_DEPTH_MAX 2

enum instruction_type {
    CALLS,
    JUMPS,
    BRANCHES,
    RETURNS,
    ENTERS_ROUTINE,
    STORES,
    LOCKS,
    READS_COUNTER,
    TYPE_COUNT
};

struct instruction {
    unsigned long address;
    unsigned long target; /* of a jump or a branch */
    const char *text;
    bool is[TYPE_COUNT];
    uintptr_t on_path; /* NULL unless the search is on it; see follow_paths() */
    bool counted;      /* in site_bytes */
};

struct partial_path {
    struct ct_path so_far;
    bool calls;
    struct instruction *returns[CALL_DEPTH_MAX]; /* of the routines that it is in */
    unsigned depth;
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
        [RETURNS] = "^ret",
        [ENTERS_ROUTINE] = "<cactus_trace_(write_[a-z_]+|next_flow_id_)>",
        [STORES] = "^(mov[a-z]* .*,.*\\(%r([^s]|si)[^,]*|st[a-z]*\t.*\\[x[0-9]+.*)$",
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

static void add_path(struct ct_path path, struct ct_paths *paths)
{
    if (!paths->shortest.length || path.length < paths->shortest.length)
        paths->shortest = path;
    if (path.stores > paths->busiest.stores ||
        (path.stores == paths->busiest.stores && path.length > paths->busiest.length))
        paths->busiest = path;
}

static void follow_paths(struct instruction *instruction, struct partial_path path,
                         struct ct_paths *paths);

/* Goes on with each instruction that can come after this one. */
static void follow_successors(struct instruction *instruction, struct partial_path path,
                              struct ct_paths *paths)
{
    /* A jump through a register or into the PLT is a tail call of the library. */
    bool is_tail_call =
        instruction->is[JUMPS] && (!instruction->target || strstr(instruction->text, "@plt"));

    if (instruction->is[CALLS] && instruction->is[ENTERS_ROUTINE]) {
        cr_assert_lt(path.depth, CALL_DEPTH_MAX);
        path.returns[path.depth++] = instruction + 1;
        follow_paths(instruction_at(instruction->target), path, paths);
    } else if (instruction->is[RETURNS] || is_tail_call) {
        cr_assert(path.depth, "a path ends at %lx, without a call of stop()", instruction->address);
        path.calls |= is_tail_call;
        path.depth--;
        follow_paths(path.returns[path.depth], path, paths);
    } else {
        path.calls |= instruction->is[CALLS];
        if (instruction->is[JUMPS] || instruction->is[BRANCHES])
            follow_paths(instruction_at(instruction->target), path, paths);
        if (!instruction->is[JUMPS])
            follow_paths(instruction + 1, path, paths);
    }
}

/* A depth-first search. `path` describes the instructions that led here. */
static void follow_paths(struct instruction *instruction, struct partial_path path,
                         struct ct_paths *paths)
{
    if (!instruction->text)
        cr_assert_fail("a path runs off the end of the listing");
    if (instruction->is[CALLS] && strstr(instruction->text, "<stop")) {
        if (!path.calls)
            add_path(path.so_far, paths);
        return;
    }

    /* A routine that is called twice is no loop, so a visit is known by where it returns to. */
    const uintptr_t outer_context = instruction->on_path;
    uintptr_t context = 1;

    for (size_t depth = 0; depth < path.depth; depth++)
        context = context * 65537 + (uintptr_t)path.returns[depth];

    paths->has_loop |= outer_context == context;
    if (outer_context == context)
        return;
    if (!path.depth && !instruction->counted)
        paths->site_bytes += (unsigned)(instruction[1].address - instruction->address);
    instruction->counted = true;
    paths->has_lock |= instruction->is[LOCKS];
    path.so_far.length++;
    path.so_far.stores += instruction->is[STORES];
    path.so_far.counter_reads += instruction->is[READS_COUNTER];
    instruction->on_path = context;
    follow_successors(instruction, path, paths);
    instruction->on_path = outer_context;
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
