#include "support/scripted/script.h"

const char *ct_output_of(const struct ct_child *child)
{
    ct_assert_status(child, 0);
    return child->out;
}

const json_t *ct_row(const json_t *tables, const char *table, const char *name)
{
    const json_t *row, *found = NULL;
    size_t index, count = 0;

    json_array_foreach (json_object_get(tables, table), index, row) {
        if (strcmp(ct_test_json_text(row, "name"), name) == 0) {
            found = row;
            count++;
        }
    }
    cr_assert_eq(count, 1, "%s has %zu rows called '%s'", table, count, name);
    return found;
}

int64_t ct_integer(const json_t *row, const char *key)
{
    cr_assert(json_is_integer(json_object_get(row, key)), "%s is no integer", key);
    return json_integer_value(json_object_get(row, key));
}
