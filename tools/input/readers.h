/* The reader of each file format. Unless `*input` stays NULL, it needs closing even on failure. */
#pragma once

#include "input/input_file.h"
#include "input/interface.h"

/* Takes over the file, and sets its `stream` to NULL. */
int ct_ctrace_input_open(struct ct_input **input, struct ct_input_file *file,
                         struct ct_error *error);

/* Reads the whole file before it returns, since its events may come in any order. */
int ct_json_input_open(struct ct_input **result, struct ct_input_file *file,
                       struct ct_error *error);
