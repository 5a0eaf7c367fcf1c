/* Strict JSON: bad UTF-8, bare NaN, duplicate keys, a trailing comma or a cut-off end all fail. */
#pragma once

#include <jansson.h>

/* Loads a path, or a name in ct_test_dir(). */
json_t *ct_test_json_file(const char *path);

json_t *ct_test_json(const char *text);

/* The string under `key`, or "" if there is none. */
const char *ct_test_json_text(const json_t *object, const char *key);
