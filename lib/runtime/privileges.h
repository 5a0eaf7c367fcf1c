/*
 * Whether the environment may choose the settings. Whoever starts a program chooses that, and may
 * have fewer privileges than the program, if it has file capabilities or is set-user-ID.
 */
#pragma once

#include <stdbool.h>

/* `is_trusted`: the program or the administrator has asked for that. */
bool ct_environment_is_usable(bool is_trusted);

/* If the environment is not usable: names the variables that are ignored, once in a process. */
void ct_environment_report_ignored(bool is_trusted);
