/* Reads a file of rules: one on a line, with comments from # to the end of the line. */
#pragma once

#include "rules/rule.h"

/* Passes each rule to `add`. They point into memory that stays valid until the next call. */
int ct_rules_file_read(const char *path, void (*add)(const struct ct_rule *rule, void *context),
                       void *context, struct ct_error *error);
