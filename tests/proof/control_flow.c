#include "proof/control_flow.h"

#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/test.h"

enum trait {
    CALLS,
    JUMPS,
    BRANCHES,
    LOCKS,
    READS_COUNTER,
    TRAIT_COUNT
};

struct instruction {
    unsigned long address, target;
    const char *text;
    bool is[TRAIT_COUNT];
    bool on_path;
};

struct way {
    unsigned length, counter_reads;
    bool calls;
};

static struct instruction *code;
static size_t code_length;
static const char *parsed;

static void parse(const char *listing)
{
    static const char *const patterns[TRAIT_COUNT] = {
        [CALLS] = "^(call|blr?)[ \t]",
        [JUMPS] = "^(jmp|br?)[ \t]",
        [BRANCHES] = "^(j[a-z]+|b\\.[a-z]+|[ct]bn?z)[ \t]",
        [LOCKS] =
            ("^(lock|xchg.*\\(|mfence|syscall|svc|dmb|lda?x|stl?x|cas|swp|ld(add|set|clr|eor))"
             "|<__aarch64_"),
        [READS_COUNTER] = "^rdtsc|cntvct_el0",
    };
    char *rest = ct_test_format("%s", parsed = listing);
    int used;

    code = ct_test_keep(calloc(ct_test_count(listing, "\n") + 1, sizeof *code));
    code_length = 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        struct instruction *it = &code[code_length];
        const char *name = strstr(line, " <");

        if (!strstr(line, ":\t") || sscanf(line, "%lx: %n", &it->address, &used) != 1)
            continue;
        it->text = line + used;
        while (name && name > it->text && !strchr(" \t", name[-1]))
            name--;
        it->target = name ? strtoul(name, NULL, 16) : 0;
        code_length++;
    }
    for (int trait = 0; trait < TRAIT_COUNT; trait++) {
        regex_t pattern;

        cr_assert_eq(regcomp(&pattern, patterns[trait], REG_EXTENDED | REG_NOSUB), 0);
        for (size_t i = 0; i < code_length; i++)
            code[i].is[trait] = regexec(&pattern, code[i].text, 0, NULL, 0) == 0;
        regfree(&pattern);
    }
}

static struct instruction *at(unsigned long address)
{
    size_t i = 0;

    while (i < code_length && code[i].address != address)
        i++;
    if (i == code_length)
        cr_assert_fail("no instruction at %lx", address);
    return &code[i];
}

static void arrive(struct way way, struct ct_paths *paths)
{
    if (way.calls)
        return;
    if (!paths->shortest || way.length < paths->shortest)
        paths->shortest = way.length;
    if (way.length > paths->longest) {
        paths->longest = way.length;
        paths->counter_reads = way.counter_reads;
    }
}

static void follow(struct instruction *it, struct way way, struct ct_paths *paths)
{
    if (!it->text || strncmp(it->text, "ret", 3) == 0)
        cr_assert_fail("a way ends at %lx, without a call of stop()", it->address);
    if (it->is[CALLS] && strstr(it->text, "<stop")) {
        arrive(way, paths);
        return;
    }
    paths->has_loop |= it->on_path;
    if (it->on_path)
        return;
    paths->has_lock |= it->is[LOCKS];
    way.length++;
    way.calls |= it->is[CALLS];
    way.counter_reads += it->is[READS_COUNTER];
    it->on_path = true;
    if (it->is[JUMPS] || it->is[BRANCHES])
        follow(at(it->target), way, paths);
    if (!it->is[JUMPS])
        follow(it + 1, way, paths);
    it->on_path = false;
}

struct ct_paths ct_paths_through(const char *listing, const char *function)
{
    const char *label = strstr(listing, ct_test_format("<%s>:\n", function));
    struct ct_paths paths = {0};

    if (listing != parsed)
        parse(listing);
    cr_assert(label, "%s is not in the listing", function);

    struct instruction *it = at(strtoul(strchr(label, '\n') + 1, NULL, 16));

    while (it->text && !(it->is[CALLS] && strstr(it->text, "<start")))
        it++;
    cr_assert(it->text, "%s does not call start()", function);
    follow(it + 1, (struct way){0}, &paths);
    return paths;
}
