/* The text of an error, for a caller to pass up; and the messages that the library prints. */
#pragma once

#include <errno.h>

#include "base/compiler.h"

struct ct_error {
    char text[512];
};

/* Unless `append_errno` is 0, its strerror() text is appended. Leaves errno unchanged. */
void ct_error_set(struct ct_error *error, int append_errno, const char *format, ...)
    CT_PRINTF(3, 4);

/* Set the error's text, and evaluate to the negative errno to return. */
#define CT_FAIL(error, code, ...) (ct_error_set(error, 0, __VA_ARGS__), -(code))
#define CT_FAIL_MEMORY(error) CT_FAIL(error, ENOMEM, "out of memory")

/* In place of an error whose text nobody will read. */
#define CT_IGNORE_ERROR (&(struct ct_error){""})

/* As CT_FAIL() for the current errno, whose strerror() text is appended. */
#define CT_FAIL_ERRNO(error, ...) (ct_error_set(error, errno, __VA_ARGS__), ct_negative_errno())

static inline int ct_negative_errno(void)
{
    int code = errno;

    return code > 0 ? -code : -EIO;
}

/*
 * Prints one line for the user, with control characters escaped. If stderr is full, the line is
 * dropped rather than waited for.
 */
void ct_message(const char *format, ...) CT_PRINTF(1, 2);

/* Sends messages to `handler`. NULL restores the default, which writes to stderr. */
void ct_message_redirect(void (*handler)(const char *message, void *context), void *context);
