/* The readers behind ct_input_open(). Each takes over `bytes`, whether or not it succeeds. */
#ifndef CT_INPUT_FORMATS_H
#define CT_INPUT_FORMATS_H

#include "input/input.h"
#include "input/input_file.h"

int ct_ctrace_input(struct ct_input **input, struct ct_input_file *bytes, struct ct_error *error);

/* Reads the whole file before it returns, since its events may come in any order. */
int ct_json_input(struct ct_input **input, struct ct_input_file *bytes, struct ct_error *error);

#endif
