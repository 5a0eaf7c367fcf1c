/* The command's exit statuses, and its messages on stderr. */
#pragma once

#include "base/error.h"
#include "cli/program_name.h"

enum ct_exit_status {
    CT_EXIT_OK,
    CT_EXIT_FAILED,
    CT_EXIT_USAGE,
};

/* The error code for a mistake on the command line. It is above every errno. */
#define CT_EUSAGE 10000
#define CT_FAIL_USAGE(error, ...) CT_FAIL(error, CT_EUSAGE, __VA_ARGS__)

/* Turns a negative error code into an exit status, and prints `error`. Others stay as they are. */
int ct_cli_status(int code, const struct ct_error *error);

/*
 * Prints one line, with control characters escaped, and returns `status`. For CT_EXIT_USAGE a
 * second line points to --help.
 */
int ct_cli_message(enum ct_exit_status status, const char *format, ...) CT_PRINTF(2, 3);

#define ct_cli_fail(...) ct_cli_message(CT_EXIT_FAILED, __VA_ARGS__)
#define ct_cli_usage(...) ct_cli_message(CT_EXIT_USAGE, __VA_ARGS__)
#define ct_cli_note(...) ct_cli_message(CT_EXIT_OK, __VA_ARGS__)
#define ct_cli_warn(...) ct_cli_note("warning: " __VA_ARGS__)

/* Says so, removes the unfinished output files, and exits. */
_Noreturn void ct_cli_out_of_memory(void);

/* Names the subcommand whose --help a usage error points to; see struct ct_subcommand. */
void ct_cli_set_subcommand(const char *name, int status_after_error);

/* Use it in place of fflush(stdout): it keeps the cause of a failure for ct_cli_close_stdout(). */
void ct_cli_flush_stdout(void);

/* The command's last step. Returns `status`, or fails if stdout could not be written. */
int ct_cli_close_stdout(int status);
