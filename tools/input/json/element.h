/* Finds the array of events in a Chrome JSON file, and passes each element of it to a callback. */
#pragma once

#include "input/input_file.h"
#include "input/json/value.h"

#define CT_JSON_ARGS_MAX 1024                /* on one event */
#define CT_JSON_ARGS_TEXT_MAX (512 * CT_KIB) /* likewise */

/* The members of an element that are read, beside "args". element.c has their keys. */
enum ct_json_member {
    CT_MEMBER_PHASE,
    CT_MEMBER_NAME,
    CT_MEMBER_CATEGORY,
    CT_MEMBER_PID,
    CT_MEMBER_TID,
    CT_MEMBER_TIME,
    CT_MEMBER_DURATION,
    CT_MEMBER_ID, /* or id2.global */
    CT_MEMBER_LOCAL_ID,
    CT_MEMBER_SCOPE,
    CT_MEMBER_BIND_ID,
    CT_MEMBER_FLOW_IN,
    CT_MEMBER_FLOW_OUT,
    CT_MEMBER_CUT,
    CT_MEMBER_BEGIN_MOVED,
    CT_MEMBER_END_MOVED,
    CT_MEMBER_COUNT
};

/* Nested arguments are flattened, under keys such as "pose.x" and "joints[2]". */
struct ct_json_arg {
    struct ct_json_value key;
    struct ct_json_value value;
};

struct ct_json_element {
    struct ct_json_value members[CT_MEMBER_COUNT]; /* null counts as absent */
    struct ct_json_arg args[CT_JSON_ARGS_MAX];
    size_t arg_count;
};

typedef int ct_json_visitor(struct ct_json_element *element, void *context, struct ct_error *error);

enum ct_json_ending {
    CT_JSON_CLOSED,
    CT_JSON_LEFT_OPEN, /* an array that lacks only its bracket, which the format allows */
    CT_JSON_CUT,
};

/* `visit` may change the element. Warns of an early end, and of text that was too long to keep. */
int ct_json_read_elements(struct ct_input_file *file, ct_json_visitor *visit, void *context,
                          enum ct_json_ending *ending, struct ct_error *error);

/* The first argument of that name, or NULL. */
struct ct_json_arg *ct_json_find_arg(struct ct_json_element *element, const char *key);

/* That argument's value, or one of type CT_JSON_ABSENT. */
const struct ct_json_value *ct_json_arg_value(struct ct_json_element *element, const char *key);

void ct_json_remove_arg(struct ct_json_element *element, struct ct_json_arg *arg);
