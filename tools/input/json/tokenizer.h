/*
 * Splits JSON text into tokens, with YAJL. It accepts what trace writers often get wrong: a byte
 * order mark, trailing commas, a bare NaN or Infinity, several documents in a row, and a cut end.
 */
#pragma once

#include "input/input_file.h"
#include "input/json/value.h"

#define CT_JSON_NESTING_MAX 128
#define CT_JSON_TOKEN_MAX (64 * CT_MIB)

/*
 * `depth` counts the arrays and objects around a token. If a call fails, the tokenizer stops, and
 * puts the file's name, the line and the column in front of the error's text.
 */
struct ct_json_listener {
    int (*value)(void *context, const struct ct_json_value *value, size_t depth,
                 struct ct_error *error); /* also the start of an array or object */
    void (*key)(void *context, const struct ct_json_value *key, size_t depth);
    int (*end)(void *context, size_t depth, struct ct_error *error);
    void *context;
};

/* Reads the whole file. Sets `cut` if it ends inside an array or object. */
int ct_json_tokenize(struct ct_input_file *file, struct ct_json_listener listener, bool *cut,
                     struct ct_error *error);
