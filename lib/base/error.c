#include "base/error.h"

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/lock.h"
#include "base/text.h"

#define PREFIX "cactus_trace: "
#define REASON_MAX 128

static void (*message_handler)(const char *, void *);
static void *message_context;

void ct_error_set(struct ct_error *error, int append_errno, const char *format, ...)
{
    int saved = errno;
    char text[sizeof error->text]; /* the arguments may point into the old text */
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (append_errno) {
        size_t length = CT_MIN(strlen(text), sizeof text - REASON_MAX);

        /* Not strerror_r(), whose result differs between glibc and musl. */
        errno = append_errno;
        __extension__ snprintf(text + length, sizeof text - length, ": %m");
    }
    memcpy(error->text, text, sizeof text);
    errno = saved;
}

/*
 * This may run on a thread of the host. A closed pipe or a file size limit must not kill it, so the
 * signals for those are blocked, and one that the write raised is consumed.
 */
static void write_to_stderr(const char *line, size_t length)
{
    struct pollfd out = {.fd = STDERR_FILENO, .events = POLLOUT};
    sigset_t raised;
    sigset_t before;

    if (poll(&out, 1, 0) != 1 || out.revents != POLLOUT)
        return;
    sigemptyset(&raised);
    sigaddset(&raised, SIGPIPE);
    sigaddset(&raised, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &raised, &before);
    if (write(STDERR_FILENO, line, length) < 0 && (errno == EPIPE || errno == EFBIG))
        sigtimedwait(&raised, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void ct_message(const char *format, ...)
{
    int saved = errno;
    char text[(PIPE_BUF - sizeof PREFIX) / CT_PRINTABLE_GROWTH];
    char line[PIPE_BUF] = PREFIX;
    char *body = line + strlen(PREFIX);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    char *end = ct_put_printable(body, text, strlen(text));

    ct_lock(CT_LOCK_MESSAGES);
    void (*handler)(const char *, void *) = message_handler;
    void *context = message_context;
    ct_unlock(CT_LOCK_MESSAGES);

    if (handler) {
        *end = '\0';
        handler(body, context);
    } else {
        *end++ = '\n';
        write_to_stderr(line, (size_t)(end - line));
    }
    errno = saved;
}

void ct_message_redirect(void (*handler)(const char *message, void *context), void *context)
{
    ct_lock(CT_LOCK_MESSAGES);
    message_handler = handler;
    message_context = context;
    ct_unlock(CT_LOCK_MESSAGES);
}
