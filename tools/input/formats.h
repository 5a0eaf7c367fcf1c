/* The readers behind ct_input_open(). Each takes over `file`, whether or not it succeeds. */
#ifndef CT_INPUT_FORMATS_H
#define CT_INPUT_FORMATS_H

#include "input/input.h"
#include "input/input_file.h"

int ct_ctrace_input_open(struct ct_input **input, struct ct_input_file *file,
                         struct ct_error *error);

/* Reads the whole file before it returns, since its events may come in any order. */
int ct_json_input_open(struct ct_input **input, struct ct_input_file *file, struct ct_error *error);

#endif
