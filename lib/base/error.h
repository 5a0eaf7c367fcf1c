/* Failures in words, and the messages that the library prints. */
#ifndef CT_BASE_ERROR_H
#define CT_BASE_ERROR_H

#include <errno.h>

#include "base/compiler.h"

struct ct_error {
    char text[512];
};

void ct_error_set(struct ct_error *error, int append_errno, const char *format, ...)
    CT_PRINTF(3, 4);

/* Describe a failure, and give the negative errno to return for it. */
#define CT_FAIL(error, code, ...) (ct_error_set(error, 0, __VA_ARGS__), -(code))
#define CT_FAIL_MEMORY(error) CT_FAIL(error, ENOMEM, "out of memory")

/* The same for the current errno, whose own words follow the text. */
#define CT_FAIL_ERRNO(error, ...) (ct_error_set(error, errno, __VA_ARGS__), ct_negative_errno())

static inline int ct_negative_errno(void)
{
    int code = errno;

    return code > 0 ? -code : -EIO;
}

/* One line for the user, made safe for a terminal. Never blocks on a full stderr. */
void ct_message(const char *format, ...) CT_PRINTF(1, 2);

/* NULL restores the default, which writes to stderr. */
void ct_message_redirect(void (*handler)(const char *message, void *context), void *context);

#endif
