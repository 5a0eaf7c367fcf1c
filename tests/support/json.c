#include "support/json.h"

#include "support/files.h"
#include "support/text.h"

#define STRICT (JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL | JSON_DECODE_ANY)

static json_t *checked(json_t *value, const json_error_t *error)
{
    cr_assert(value, "%s:%d:%d is not strict JSON: %s", error->source, error->line, error->column,
              error->text);
    return ct_test_keep(value);
}

json_t *ct_test_json_file(const char *path)
{
    json_error_t error;

    return checked(json_load_file(ct_test_path(path), STRICT, &error), &error);
}

json_t *ct_test_json(const char *text)
{
    json_error_t error;

    return checked(json_loads(text, STRICT, &error), &error);
}

const char *ct_test_json_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));

    return text ? text : "";
}
