#include "cli/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/progress.h"

static const char *subcommand;
static int stdout_errno; /* of the last failure to write it */

void ct_cli_set_subcommand(const char *name)
{
    subcommand = name;
}

CT_PRINTF(2, 0) static void say(const char *prefix, const char *format, va_list arguments)
{
    char text[2048];
    char safe[CT_PRINTABLE_GROWTH * sizeof text];

    vsnprintf(text, sizeof text, format, arguments);
    *ct_put_printable(safe, text, strlen(text)) = '\0';
    ct_progress_hide();
    fprintf(stderr, CT_PROGRAM ": %s%s\n", prefix, safe);
}

#define SAY(prefix, format)                                                                        \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        say(prefix, format, arguments);                                                            \
        va_end(arguments);                                                                         \
    } while (0)

int ct_cli_fail(const char *format, ...)
{
    SAY("", format);
    return CT_EXIT_FAILED;
}

int ct_cli_usage(const char *format, ...)
{
    SAY("", format);
    fprintf(stderr, "Try '" CT_PROGRAM " %s%s--help'.\n", subcommand ? subcommand : "",
            subcommand ? " " : "");
    return CT_EXIT_USAGE;
}

void ct_cli_warn(const char *format, ...)
{
    SAY("warning: ", format);
}

void ct_cli_note(const char *format, ...)
{
    SAY("", format);
}

int ct_cli_status(int code, const struct ct_error *error)
{
    if (code >= 0)
        return CT_EXIT_OK;
    return code == -CT_EUSAGE ? ct_cli_usage("%s", error->text) : ct_cli_fail("%s", error->text);
}

void ct_cli_flush_stdout(void)
{
    if (fflush(stdout) != 0)
        stdout_errno = errno;
}

int ct_cli_close_stdout(int status)
{
    ct_cli_flush_stdout();

    /* NFS and quotas may report a failed write only now. EBADF means that it never was open. */
    if (close(STDOUT_FILENO) != 0 && errno != EBADF && errno != EINTR)
        stdout_errno = errno;
    if (stdout_errno)
        return ct_cli_fail("cannot write standard output: %s", strerror(stdout_errno));
    return ferror(stdout) ? ct_cli_fail("cannot write standard output") : status;
}
