#include "cli/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/interrupt.h"
#include "cli/progress.h"

static const char *subcommand;
static int error_status = CT_EXIT_FAILED;
static int stdout_errno; /* of the last failure to write it */

void ct_cli_set_subcommand(const char *name, int status_after_error)
{
    subcommand = name;
    error_status = CT_MAX(status_after_error, CT_EXIT_FAILED);
}

int ct_cli_message(enum ct_exit_status status, const char *format, ...)
{
    char text[2048];
    char printable[CT_PRINTABLE_GROWTH * sizeof text];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    *ct_put_printable(printable, text, strlen(text)) = '\0';
    ct_progress_hide();
    fprintf(stderr, CT_PROGRAM ": %s\n", printable);
    if (status == CT_EXIT_USAGE)
        fprintf(stderr, "Try '" CT_PROGRAM " %s%s--help'.\n", subcommand ? subcommand : "",
                subcommand ? " " : "");
    return (int)status;
}

int ct_cli_status(int code, const struct ct_error *error)
{
    if (code >= 0)
        return code;
    if (code == -CT_EUSAGE)
        return ct_cli_usage("%s", error->text);
    ct_cli_fail("%s", error->text);
    return error_status;
}

void ct_cli_out_of_memory(void)
{
    ct_remove_temporary_files();
    ct_cli_fail("out of memory");
    exit(error_status);
}

void ct_cli_flush_stdout(void)
{
    /* Only Ctrl-C at the SQL prompt interrupts a write, to discard the rest of the rows. */
    if (fflush(stdout) != 0 && errno != EINTR)
        stdout_errno = errno;
}

int ct_cli_close_stdout(int status)
{
    ct_cli_flush_stdout();

    /* NFS and quotas may report a failed write only now. EBADF: stdout was never open. */
    if (close(STDOUT_FILENO) != 0 && errno != EBADF && errno != EINTR)
        stdout_errno = errno;
    if (stdout_errno)
        return ct_cli_fail("cannot write standard output: %s", strerror(stdout_errno));
    return ferror(stdout) ? ct_cli_fail("cannot write standard output") : status;
}
