/* Decides whether the library starts with no call of cactus_trace_init, and with what defaults. */
#pragma once

#include <cactus_trace/abi.h>

#include "runtime/settings.h"

/* Who starts a session. */
enum ct_initiator {
    CT_BY_PROGRAM,
    CT_BY_AUTO,         /* CACTUS_TRACE_AUTO */
    CT_BY_TRACY_MARKUP, /* the headers in tracy_compat/ */
    CT_BY_RUN,          /* `cactus-trace run`, for a program with no markers */
};

/* Whether any loaded module refers to cactus_trace_init. Never true with the static library. */
bool ct_program_calls_init(void);

/* True for the shared library, and for a static copy in a plugin. */
bool ct_library_is_outside_program(void);

/* For constructors. Each is true at most once, and only if there has been no init of any kind. */
bool ct_auto_init_is_due(const struct cactus_trace_unit_ *attached);
bool ct_auto_init_is_due_for_tracy(void);

/* For each init: changes the defaults to those that suit its initiator. */
void ct_auto_init_adapt(struct ct_settings *settings, enum ct_initiator initiator);

/* At exit: says why there is no trace, if one was asked for and nothing has called init. */
void ct_auto_init_report_missing(void);
