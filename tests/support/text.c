#include "support/text.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

struct kept {
    struct kept *next;
    void *memory;
};

/* Only the leak checker reads this list, at exit. */
static _Atomic(struct kept *) kept_list __attribute__((used));

void *ct_test_keep(void *memory)
{
    struct kept *kept = malloc(sizeof *kept);

    if (!memory || !kept) {
        fputs("the test is out of memory\n", stderr);
        abort();
    }
    kept->memory = memory;
    kept->next = atomic_exchange_explicit(&kept_list, kept, memory_order_relaxed);
    return memory;
}

char *ct_test_format(const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);
    return ct_test_keep(text);
}

size_t ct_test_count(const char *text, const char *part)
{
    size_t count = 0, length = strlen(part);
    const char *end = text + strlen(text);

    cr_assert(length > 0, "cannot count the empty string");
    for (; (text = memmem(text, (size_t)(end - text), part, length)); text += length)
        count++;
    return count;
}
