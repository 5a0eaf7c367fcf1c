/*
 * The process's modules, and the text in which a trace holds a stack. That text names its own
 * modules, so it can be read wherever the trace is cut. docs/evidence.md specifies it.
 */
#pragma once

#include "base/strview.h"
#include "record/stack.h"

struct ct_modules;

/* NULL if memory is short. */
struct ct_modules *ct_modules_new(void);
void ct_modules_free(struct ct_modules *modules);

/* Catches up with dlopen() and dlclose(). It is quick if there has been neither. */
void ct_modules_refresh(struct ct_modules *modules);

/* `words` is how many of the stack are in use. The text is valid until the next call. */
struct ct_strview ct_modules_stack_text(struct ct_modules *modules, const struct ct_stack *stack,
                                        size_t words);
