/* What the command says on stderr, and its exit statuses. All text is made safe for a terminal. */
#ifndef CT_CLI_STATUS_H
#define CT_CLI_STATUS_H

#include "base/error.h"

#define CT_PROGRAM "cactus-trace"

enum ct_exit {
    CT_EXIT_OK,
    CT_EXIT_FAILED,
    CT_EXIT_USAGE,
};

/* A failure that is the command line's fault. The number is no errno. */
#define CT_EUSAGE 10000
#define CT_FAIL_USAGE(error, ...) CT_FAIL(error, CT_EUSAGE, __VA_ARGS__)

/* The exit status for 0 or a negative code. Prints the error of a failure. */
int ct_cli_status(int code, const struct ct_error *error);

/* Each prints one line, and the first two return their exit status. */
int ct_cli_fail(const char *format, ...) CT_PRINTF(1, 2);
int ct_cli_usage(const char *format, ...) CT_PRINTF(1, 2);
void ct_cli_warn(const char *format, ...) CT_PRINTF(1, 2);
void ct_cli_note(const char *format, ...) CT_PRINTF(1, 2);

/* Use it in place of fflush(stdout): it keeps the cause of a failure for the next function. */
void ct_cli_flush_stdout(void);

/* The command's last step. Returns `status`, or reports that stdout could not be written. */
int ct_cli_close_stdout(int status);

/* Whose --help a usage error points to. */
void ct_cli_set_subcommand(const char *name);

#endif
