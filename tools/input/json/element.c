#include "input/json/element.h"

#include <inttypes.h>

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/status.h"
#include "cli/xalloc.h"
#include "input/json/tokenizer.h"
#include "stream/site.h"

/* Further values of enum ct_json_member, for keys that are not stored in `members`. */
enum {
    NO_KEY_YET = -1,
    ARGS = CT_MEMBER_COUNT,
    ID2,
    IGNORED,
};

#define KEY(name) name, sizeof(name) - 1, CT_JSON_STRING

static const struct ct_json_value member_keys[IGNORED] = {
    [CT_MEMBER_PHASE] = {KEY("ph")},
    [CT_MEMBER_NAME] = {KEY("name")},
    [CT_MEMBER_CATEGORY] = {KEY("cat")},
    [CT_MEMBER_PID] = {KEY("pid")},
    [CT_MEMBER_TID] = {KEY("tid")},
    [CT_MEMBER_TIME] = {KEY("ts")},
    [CT_MEMBER_DURATION] = {KEY("dur")},
    [CT_MEMBER_ID] = {KEY("id")},
    [CT_MEMBER_LOCAL_ID] = {KEY("id2.local")},
    [CT_MEMBER_SCOPE] = {KEY("scope")},
    [CT_MEMBER_BIND_ID] = {KEY("bind_id")},
    [CT_MEMBER_FLOW_IN] = {KEY("flow_in")},
    [CT_MEMBER_FLOW_OUT] = {KEY("flow_out")},
    [CT_MEMBER_CUT] = {KEY("cut")},
    [CT_MEMBER_BEGIN_MOVED] = {KEY("begin_moved_ns")},
    [CT_MEMBER_END_MOVED] = {KEY("end_moved_ns")},
    [ARGS] = {KEY("args")},
    [ID2] = {KEY("id2")},
};

static const struct ct_json_value absent = {.text = ""};

/* An array or object among the arguments. */
struct level {
    size_t path_length; /* of its own name, which those of its members start with */
    uint64_t index;     /* of an array's next item */
    bool is_array;
};

struct element_reader {
    ct_json_visitor *visit;
    void *context;
    size_t event_depth; /* of the elements; 0 outside their array */
    bool at_events_key, found_events, in_element;
    int member;                   /* whose value is being read */
    int id2_member;               /* the same inside "id2" */
    uint64_t count;               /* of complete elements */
    uint64_t shortened, left_out; /* strings and arguments, for the warnings */
    struct level levels[CT_JSON_NESTING_MAX + 1];
    size_t path_length;
    char path[CT_SITE_TEXT_MAX]; /* the flattened name of the present argument */
    struct ct_json_element element;
    char member_text[CT_MEMBER_COUNT][CT_TEXT_MAX + 1];
    size_t text_used;
    char text[CT_JSON_ARGS_TEXT_MAX]; /* of the arguments */
};

static struct ct_json_value copy_value(struct element_reader *self, char *room,
                                       const struct ct_json_value *value)
{
    size_t length = value->length;

    if (length > CT_TEXT_MAX) {
        length = ct_text_fit(value->text, length, CT_TEXT_MAX);
        self->shortened++;
    }
    *ct_put(room, value->text, length) = '\0';
    return (struct ct_json_value){room, length, value->type};
}

static void extend_path(struct element_reader *self, const char *text, size_t length)
{
    length = ct_text_fit(text, length, sizeof self->path - self->path_length);
    memcpy(self->path + self->path_length, text, length);
    self->path_length += length;
}

static void add_arg(struct element_reader *self, const struct ct_json_value *value)
{
    struct ct_json_value key = {self->path, self->path_length, CT_JSON_STRING};

    if (self->element.arg_count == CT_JSON_ARGS_MAX ||
        self->text_used + key.length + CT_MIN(value->length, CT_TEXT_MAX) + 2 > sizeof self->text) {
        self->left_out++;
        return;
    }

    struct ct_json_arg *arg = &self->element.args[self->element.arg_count++];

    arg->key = copy_value(self, self->text + self->text_used, &key);
    self->text_used += arg->key.length + 1;
    arg->value = copy_value(self, self->text + self->text_used, value);
    self->text_used += arg->value.length + 1;
}

/* For "args" itself, and for each value inside it at any depth. */
static void flatten_arg(struct element_reader *self, const struct ct_json_value *value,
                        size_t depth)
{
    struct level *level = &self->levels[depth];

    if (depth == self->event_depth + 1) {
        self->path_length = 0;
        if (value->type == CT_JSON_NULL)
            return;
        if (value->type != CT_JSON_OBJECT)
            extend_path(self, "args", 4);
    } else if (level->is_array) {
        char index[CT_NUMBER_MAX + 2] = "[";
        char *end = CT_PUT_LITERAL(ct_put_u64(index + 1, level->index++), "]");

        self->path_length = level->path_length;
        extend_path(self, index, (size_t)(end - index));
    }
    if (value->type >= CT_JSON_OBJECT)
        level[1] = (struct level){self->path_length, 0, value->type == CT_JSON_ARRAY};
    else
        add_arg(self, value);
}

static int set_member(struct element_reader *self, int member, const struct ct_json_value *value,
                      struct ct_error *error)
{
    if (value->type >= CT_JSON_OBJECT)
        return CT_FAIL(error, EBADMSG, "event %" PRIu64 ": \"%s\" must be a string or a number",
                       self->count + 1, member_keys[member].text);
    if (value->type != CT_JSON_NULL)
        self->element.members[member] = copy_value(self, self->member_text[member], value);
    return 0;
}

static int begin_element(struct element_reader *self, const struct ct_json_value *value,
                         struct ct_error *error)
{
    if (value->type != CT_JSON_OBJECT)
        return CT_FAIL(error, EBADMSG, "not a Chrome trace: event %" PRIu64 " is not an object",
                       self->count + 1);
    for (size_t i = 0; i < CT_MEMBER_COUNT; i++)
        self->element.members[i] = absent;
    self->element.arg_count = 0;
    self->text_used = 0;
    self->member = NO_KEY_YET;
    self->in_element = true;
    return 0;
}

/* The events are the document itself if it is an array, or else its "traceEvents". */
static int look_for_events(struct element_reader *self, const struct ct_json_value *value,
                           size_t depth, struct ct_error *error)
{
    if (depth > 1 || (depth == 1 && !self->at_events_key))
        return 0;
    self->found_events = value->type == CT_JSON_ARRAY;
    if (self->found_events)
        self->event_depth = depth + 1;
    else if (depth == 1)
        return CT_FAIL(error, EBADMSG, "not a Chrome trace: \"traceEvents\" is not an array");
    else if (value->type != CT_JSON_OBJECT)
        return CT_FAIL(error, EBADMSG, "not a Chrome trace, which is an array or an object");
    return 0;
}

static int on_value(void *context, const struct ct_json_value *value, size_t depth,
                    struct ct_error *error)
{
    struct element_reader *self = context;

    if (self->event_depth == 0)
        return look_for_events(self, value, depth, error);
    if (depth == self->event_depth)
        return begin_element(self, value, error);
    if (self->member < CT_MEMBER_COUNT)
        return set_member(self, self->member, value, error);
    if (self->member == ARGS)
        flatten_arg(self, value, depth);
    else if (self->member == ID2 && depth == self->event_depth + 2)
        return set_member(self, self->id2_member, value, error);
    return 0;
}

static bool is_same_text(const struct ct_json_value *a, const struct ct_json_value *b)
{
    return a->length == b->length && a->text[0] == b->text[0] &&
           memcmp(a->text, b->text, a->length) == 0;
}

static void on_key(void *context, const struct ct_json_value *key, size_t depth)
{
    struct element_reader *self = context;

    if (self->event_depth == 0) {
        self->at_events_key = CT_JSON_IS(key, "traceEvents");
    } else if (depth == self->event_depth + 1) {
        int member = 0;

        while (member < IGNORED && !is_same_text(key, &member_keys[member]))
            member++;
        self->member = member;
    } else if (self->member == ARGS) {
        self->path_length = self->levels[depth].path_length;
        if (depth > self->event_depth + 2)
            extend_path(self, ".", 1);
        extend_path(self, key->text, key->length);
    } else {
        self->id2_member = CT_JSON_IS(key, "local") ? CT_MEMBER_LOCAL_ID : CT_MEMBER_ID;
    }
}

static int on_end(void *context, size_t depth, struct ct_error *error)
{
    struct element_reader *self = context;

    if (depth == 0 && !self->found_events)
        return CT_FAIL(error, EBADMSG, "not a Chrome trace: the object has no \"traceEvents\"");
    if (depth + 1 == self->event_depth)
        self->event_depth = 0;
    if (self->event_depth == 0 || depth != self->event_depth)
        return 0;
    self->count++;
    self->in_element = false;

    /* Some writers end the array with {}, to avoid a trailing comma. */
    int code = self->member == NO_KEY_YET ? 0 : self->visit(&self->element, self->context, error);

    return code ? CT_FAIL(error, -code, "event %" PRIu64 ": %s", self->count, error->text) : 0;
}

static void warn(const struct element_reader *self, const char *name, bool cut)
{
    if (cut)
        ct_cli_warn("%s ends early; whole events read: %" PRIu64, name, self->count);
    if (self->shortened)
        ct_cli_warn("%s: strings cut to %d bytes: %" PRIu64, name, CT_TEXT_MAX, self->shortened);
    if (self->left_out)
        ct_cli_warn("%s: arguments left out, past %d or %zu KiB on one event: %" PRIu64, name,
                    CT_JSON_ARGS_MAX, CT_JSON_ARGS_TEXT_MAX / CT_KIB, self->left_out);
}

int ct_json_read_elements(struct ct_input_file *file, ct_json_visitor *visit, void *context,
                          enum ct_json_ending *ending, struct ct_error *error)
{
    struct element_reader *self = ct_xalloc(sizeof *self);
    struct ct_json_listener listener = {on_value, on_key, on_end, self};

    self->visit = visit;
    self->context = context;
    self->id2_member = CT_MEMBER_ID;

    bool cut = false;
    int code = ct_json_tokenize(file, listener, &cut, error);
    const bool lacks_events = self->in_element || self->event_depth > 1 || file->is_cut;

    *ending = !cut ? CT_JSON_CLOSED : lacks_events ? CT_JSON_CUT : CT_JSON_LEFT_OPEN;
    if (code == 0 && !self->found_events)
        code = CT_FAIL(error, EBADMSG, "%s ends before any \"traceEvents\"", file->name);
    if (code == 0)
        warn(self, file->name, cut);
    ct_free(self);
    return code;
}

struct ct_json_arg *ct_json_find_arg(struct ct_json_element *element, const char *key)
{
    struct ct_json_value wanted = {key, strlen(key), CT_JSON_STRING};

    for (size_t i = 0; i < element->arg_count; i++)
        if (is_same_text(&element->args[i].key, &wanted))
            return &element->args[i];
    return NULL;
}

const struct ct_json_value *ct_json_arg_value(struct ct_json_element *element, const char *key)
{
    const struct ct_json_arg *arg = ct_json_find_arg(element, key);

    return arg ? &arg->value : &absent;
}

void ct_json_remove_arg(struct ct_json_element *element, struct ct_json_arg *arg)
{
    element->arg_count--;
    memmove(arg, arg + 1, (size_t)(element->args + element->arg_count - arg) * sizeof *arg);
}
