/*
 * YAJL has no option for trailing commas or NaN, and stops for good at its first error. So after an
 * error recover() looks at the text since the last token. If that is a mistake which we accept, it
 * steps over it, and a new parser takes over from there.
 */
#include "input/json/tokenizer.h"

#include <ctype.h>
#include <inttypes.h>
#include <strings.h>
#include <yajl/yajl_parse.h>

#include "base/buffer.h"
#include "cli/xalloc.h"

#define CHUNK (256 * CT_KIB)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define WORD_MAX 9 /* "-Infinity" */

/* Where a byte is in JSON's grammar, as far as recover() needs to know. */
enum position {
    ELSEWHERE, /* such as inside a string */
    AFTER_KEY,
    AFTER_VALUE,
    AFTER_COMMA,
    BEFORE_VALUE, /* after a colon, or at the start of an array */
};

struct tokenizer {
    struct ct_json_listener listener;
    struct ct_error *error;
    int failure; /* of a callback */
    yajl_handle parser;
    yajl_callbacks callbacks;          /* `parser` points to them */
    char closers[CT_JSON_NESTING_MAX]; /* ']' or '}' for each array or object that is open */
    size_t depth;
    struct ct_buffer chunk;
    size_t start;           /* where in the chunk the present call of yajl_parse() began */
    size_t token_end;       /* of the last token since then, counted from `start`; or 0 */
    enum position position; /* at `token_end` */
    size_t bracket_end;     /* in the chunk, of the last bracket after a trailing comma; or 0 */
    size_t token_length;    /* of the unfinished token, counting only the chunks that it fills */
    uint64_t line, column;  /* where the chunk starts, from 0 */
    bool has_values, ended;
};

static void note_token(struct tokenizer *self, enum position after)
{
    self->token_end = yajl_get_bytes_consumed(self->parser);
    self->position = after;
}

static bool put_value(struct tokenizer *self, enum ct_json_type type, const void *text,
                      size_t length)
{
    struct ct_json_value value = {text, length, type};

    note_token(self, AFTER_VALUE);
    self->has_values = true;
    self->failure = self->listener.value(self->listener.context, &value, self->depth, self->error);
    return self->failure == 0;
}

static int on_null(void *self)
{
    return put_value(self, CT_JSON_NULL, "null", 4);
}

static int on_boolean(void *self, int value)
{
    return put_value(self, CT_JSON_BOOLEAN, value ? "true" : "false", value ? 4 : 5);
}

static int on_number(void *self, const char *text, size_t length)
{
    return put_value(self, CT_JSON_NUMBER, text, length);
}

static int on_string(void *self, const unsigned char *text, size_t length)
{
    return put_value(self, CT_JSON_STRING, text, length);
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct tokenizer *self = context;
    struct ct_json_value key = {(const char *)text, length, CT_JSON_STRING};

    note_token(self, AFTER_KEY);
    self->listener.key(self->listener.context, &key, self->depth);
    return true;
}

static bool descend(struct tokenizer *self, enum ct_json_type type)
{
    if (self->depth == CT_JSON_NESTING_MAX) {
        self->failure =
            CT_FAIL(self->error, E2BIG, "nested deeper than the limit of %d", CT_JSON_NESTING_MAX);
        return false;
    }
    if (!put_value(self, type, "", 0))
        return false;
    self->closers[self->depth++] = type == CT_JSON_ARRAY ? ']' : '}';
    self->position = type == CT_JSON_ARRAY ? BEFORE_VALUE : ELSEWHERE;
    return true;
}

static int on_object(void *self)
{
    return descend(self, CT_JSON_OBJECT);
}

static int on_array(void *self)
{
    return descend(self, CT_JSON_ARRAY);
}

static int on_end(void *context)
{
    struct tokenizer *self = context;

    note_token(self, AFTER_VALUE);
    self->failure = self->listener.end(self->listener.context, --self->depth, self->error);
    return self->failure == 0;
}

static void parse_string(struct tokenizer *self, const char *text)
{
    yajl_parse(self->parser, (const unsigned char *)text, strlen(text));
}

/* With its callbacks off, a new parser is fed text that leaves it after a value at our depth. */
static void start_parser(struct tokenizer *self)
{
    if (self->parser)
        yajl_free(self->parser);
    self->callbacks = (yajl_callbacks){0};
    self->parser = ct_allocated(yajl_alloc(&self->callbacks, NULL, self));
    yajl_config(self->parser, yajl_dont_validate_strings, 1);
    yajl_config(self->parser, yajl_allow_multiple_values, 1);
    for (size_t i = 0; i < self->depth; i++)
        parse_string(self, self->closers[i] == ']' ? "[" : "{\"\":");
    parse_string(self, self->depth ? "0 " : "");
    self->position = AFTER_VALUE;
    self->callbacks = (yajl_callbacks){
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end,
        .yajl_start_array = on_array,
        .yajl_end_array = on_end,
    };
}

/* The position at an offset in the chunk, from the separators between the last token and there. */
static enum position position_at(const struct tokenizer *self, size_t offset)
{
    size_t at = self->start + self->token_end;
    enum position position = at <= offset ? self->position : ELSEWHERE;

    for (; at < offset && position != ELSEWHERE; at++) {
        char c = self->chunk.data[at];

        if (c == ',' && position == AFTER_VALUE)
            position = AFTER_COMMA;
        else if (c == ':' && position == AFTER_KEY)
            position = BEFORE_VALUE;
        else if (!isspace((unsigned char)c))
            position = ELSEWHERE;
    }
    return position;
}

static bool is_closer(const struct tokenizer *self, char c)
{
    return self->depth && self->closers[self->depth - 1] == c;
}

static bool is_word_byte(char c)
{
    return isalpha((unsigned char)c) || c == '-';
}

/* If the error is inside a value such as NaN, passes that on as a number and moves past it. */
static bool accept_bare_word(struct tokenizer *self, size_t *offset)
{
    static const char *const words[] = {"nan", "-nan", "inf", "-inf", "infinity", "-infinity"};
    const char *text = self->chunk.data;
    size_t start = *offset;
    size_t end = *offset;

    while (start && is_word_byte(text[start - 1]))
        start--;
    while (end < self->chunk.length && is_word_byte(text[end]))
        end++;

    enum position position = position_at(self, start);

    if (position != BEFORE_VALUE && !(position == AFTER_COMMA && is_closer(self, ']')))
        return false;
    for (size_t i = 0; i < CT_COUNT(words); i++) {
        if (strlen(words[i]) == end - start && !strncasecmp(text + start, words[i], end - start)) {
            *offset = end;
            put_value(self, CT_JSON_NUMBER, text + start, end - start);
            return true;
        }
    }
    return false;
}

/*
 * If the error is just past a closing bracket that follows a comma, moves back to the bracket. A
 * second error there means that the outer object's brace is missing, and the same one closes it.
 */
static bool accept_trailing_comma(struct tokenizer *self, size_t *offset)
{
    if (!*offset || !is_closer(self, self->chunk.data[*offset - 1]) ||
        (position_at(self, *offset - 1) != AFTER_COMMA && *offset != self->bracket_end))
        return false;
    self->bracket_end = (*offset)--;
    return true;
}

/* After a power cut, a file can end in zeros. */
static bool is_zero_from(const struct tokenizer *self, size_t offset)
{
    for (size_t i = offset; i < self->chunk.length; i++)
        if (self->chunk.data[i])
            return false;
    return self->has_values && self->chunk.data[self->chunk.length - 1] == 0;
}

/* YAJL's message has the form "KIND error: CAUSE.\n". Only the cause is shown. */
static int fail_with_cause(const struct tokenizer *self)
{
    unsigned char *message = yajl_get_error(self->parser, 0, NULL, 0);
    const char *cause = strchrnul(message ? (const char *)message : "", ':');

    cause += strspn(cause, ": ");

    int length = (int)strcspn(cause, "\n");
    int code = CT_FAIL(self->error, EBADMSG, "%s: %.*s",
                       self->has_values ? "not valid JSON" : "neither .ctrace nor JSON",
                       length - (length && cause[length - 1] == '.'), cause);

    yajl_free_error(self->parser, message);
    return code;
}

/* If the error at `offset` is one that we accept, moves `offset` to where parsing goes on. */
static int recover(struct tokenizer *self, size_t *offset)
{
    if ((self->ended = is_zero_from(self, *offset)))
        return 0;
    if (!accept_trailing_comma(self, offset) && !accept_bare_word(self, offset))
        return fail_with_cause(self);
    start_parser(self);
    return self->failure;
}

static void count_lines(struct tokenizer *self, size_t length)
{
    const char *at = self->chunk.data;
    const char *end = at + length;

    for (const char *newline; (newline = memchr(at, '\n', (size_t)(end - at))); at = newline + 1) {
        self->line++;
        self->column = 0;
    }
    self->column += (uint64_t)(end - at);
}

static int fail_at(struct tokenizer *self, size_t offset, const char *name, int code)
{
    count_lines(self, offset);
    return CT_FAIL(self->error, -code, "%s: line %" PRIu64 ", column %" PRIu64 ": %s", name,
                   self->line + 1, CT_MAX(self->column, 1), self->error->text);
}

static int parse_chunk(struct tokenizer *self, size_t offset, const char *name)
{
    const unsigned char *text = (const unsigned char *)self->chunk.data;
    size_t length = self->chunk.length;

    self->token_length += length;
    self->bracket_end = 0;
    while (!self->ended) {
        self->start = offset;
        self->token_end = 0;
        if (yajl_parse(self->parser, text + offset, length - offset) == yajl_status_ok)
            break;
        offset = CT_MIN(offset + yajl_get_bytes_consumed(self->parser), length);

        int code = self->failure ? self->failure : recover(self, &offset);

        if (code)
            return fail_at(self, offset, name, code);
    }
    if (self->start + self->token_end > 0)
        self->token_length = 0;
    if (self->token_length > CT_JSON_TOKEN_MAX)
        return fail_at(self, 0, name,
                       CT_FAIL(self->error, E2BIG, "a value is longer than the limit of %zu MiB",
                               CT_JSON_TOKEN_MAX / CT_MIB));
    self->position = position_at(self, length);
    count_lines(self, length);
    return 0;
}

/* YAJL scans an unfinished token again with each chunk, so chunks grow with the token. */
static int fill_chunk(struct tokenizer *self, struct ct_input_file *file, bool *last)
{
    struct ct_buffer *chunk = &self->chunk;
    size_t wanted = CHUNK + CT_MIN(self->token_length, CT_JSON_TOKEN_MAX / 4);
    size_t size = wanted - chunk->length;
    int got =
        ct_input_file_read(file, ct_allocated(ct_buffer_room(chunk, size)), size, self->error);

    if (got < 0)
        return got;
    chunk->length += (size_t)got;
    *last = chunk->length < wanted;
    return 0;
}

int ct_json_tokenize(struct ct_input_file *file, struct ct_json_listener listener, bool *cut,
                     struct ct_error *error)
{
    struct tokenizer self = {.listener = listener, .error = error};
    struct ct_buffer *chunk = &self.chunk;
    size_t skip = ct_input_file_starts_with(file, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    bool last = false;
    int code = 0;

    start_parser(&self);
    while (code == 0 && !last && !self.ended && !(code = fill_chunk(&self, file, &last))) {
        size_t held = 0; /* bytes kept for the next chunk, so that none ends inside a bare word */

        while (!last && held < WORD_MAX && is_word_byte(chunk->data[chunk->length - 1 - held]))
            held++;
        chunk->length -= held;
        code = parse_chunk(&self, skip, file->name);
        memmove(chunk->data, chunk->data + chunk->length, held);
        chunk->length = held;
        skip = 0;
    }
    if (code == 0 && !self.has_values)
        code = CT_FAIL(error, EBADMSG, "%s is neither .ctrace nor Chrome JSON", file->name);
    *cut = self.depth > 0;
    yajl_free(self.parser);
    ct_buffer_free(chunk);
    return code;
}
