/* Finds the array of events in a Chrome JSON file, and gathers each of its elements. */
#ifndef CT_INPUT_JSON_ELEMENT_H
#define CT_INPUT_JSON_ELEMENT_H

#include "input/input_file.h"
#include "input/json/value.h"

#define CT_JSON_ARGS_MAX 1024                /* on one event */
#define CT_JSON_ARGS_TEXT_MAX (512 * CT_KIB) /* likewise */

enum ct_json_field {
    CT_FIELD_PHASE,
    CT_FIELD_NAME,
    CT_FIELD_CATEGORY,
    CT_FIELD_PID,
    CT_FIELD_TID,
    CT_FIELD_TIME,
    CT_FIELD_DURATION,
    CT_FIELD_ID, /* or id2.global */
    CT_FIELD_LOCAL_ID,
    CT_FIELD_SCOPE,
    CT_FIELD_BIND_ID,
    CT_FIELD_FLOW_IN,
    CT_FIELD_FLOW_OUT,
    CT_FIELD_CUT,
    CT_FIELD_COUNT
};

/* Nested arguments are flattened, under keys such as "pose.x" and "joints[2]". */
struct ct_json_arg {
    struct ct_json_value key;
    struct ct_json_value value;
};

struct ct_json_element {
    struct ct_json_value fields[CT_FIELD_COUNT]; /* null counts as absent */
    struct ct_json_arg args[CT_JSON_ARGS_MAX];
    size_t arg_count;
};

typedef int ct_json_visitor(struct ct_json_element *element, void *context, struct ct_error *error);

/* `visit` may change the element. Warns of a cut end, and of text that was too long to keep. */
int ct_json_read_elements(struct ct_input_file *bytes, ct_json_visitor *visit, void *context,
                          struct ct_error *error);

/* The first argument of that name, or NULL. */
struct ct_json_arg *ct_json_find_arg(struct ct_json_element *element, const char *key);

/* Its value, or an absent one. */
const struct ct_json_value *ct_json_arg_value(struct ct_json_element *element, const char *key);

#endif
