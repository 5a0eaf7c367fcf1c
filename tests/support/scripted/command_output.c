#include "support/scripted/command_output.h"

const char *ct_output_of(const struct ct_child *child)
{
    ct_assert_status(child, 0);
    return child->out;
}

void ct_assert_failure(const struct ct_child *child, int status, const char *message)
{
    ct_assert_status(child, status);
    ct_assert_contains(child->err, message);
}

const json_t *ct_row(const json_t *tables, const char *table, const char *name)
{
    const json_t *row, *found = NULL;
    size_t index, count = 0;

    json_array_foreach(json_object_get(tables, table), index, row)
    {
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

const char *ct_query(const char *trace, const char *sql)
{
    const char *rows = strchr(ct_command_output("sql", trace, sql, "--csv"), '\n');

    return rows ? rows + 1 : "";
}
