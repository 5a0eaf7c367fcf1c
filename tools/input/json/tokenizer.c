#include "input/json/tokenizer.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>
#include <yajl/yajl_parse.h>

#include "base/buffer.h"

#define CHUNK (256 * CT_KIB)
#define WORD_MAX 9 /* "-Infinity" */

struct scanner {
    struct ct_json_listener *listener;
    struct ct_error *error;
    int failure;
    yajl_handle parser;
    bool muted;
    char closers[CT_JSON_NESTING_MAX];
    size_t depth;
    uint64_t tokens;
    size_t since_token; /* bytes of whole chunks */
    struct ct_buffer chunk;
    char last_before; /* the last byte before the chunk that was not white space */
    uint64_t line;    /* where the chunk starts, from 0 */
    uint64_t column;
    bool ended;
};

static int give(struct scanner *scanner, enum ct_json_type type, const char *text, size_t length)
{
    struct ct_json_value value = {text, length, type};

    if (scanner->muted)
        return true;
    scanner->tokens++;
    scanner->failure =
        scanner->listener->value(scanner->listener, &value, scanner->depth, scanner->error);
    return scanner->failure == 0;
}

static int on_null(void *scanner)
{
    return give(scanner, CT_JSON_NULL, "null", 4);
}

static int on_boolean(void *scanner, int truth)
{
    return give(scanner, CT_JSON_BOOLEAN, truth ? "true" : "false", truth ? 4 : 5);
}

static int on_number(void *scanner, const char *text, size_t length)
{
    return give(scanner, CT_JSON_NUMBER, text, length);
}

static int on_string(void *scanner, const unsigned char *text, size_t length)
{
    return give(scanner, CT_JSON_STRING, (const char *)text, length);
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    struct scanner *scanner = context;
    struct ct_json_value key = {(const char *)text, length, CT_JSON_STRING};

    if (!scanner->muted)
        scanner->listener->key(scanner->listener, &key, scanner->depth);
    return true;
}

static int descend(struct scanner *scanner, enum ct_json_type type, char closer)
{
    if (scanner->muted)
        return true;
    if (scanner->depth == CT_JSON_NESTING_MAX) {
        scanner->failure = CT_FAIL(scanner->error, E2BIG, "nested deeper than the limit of %d",
                                   CT_JSON_NESTING_MAX);
        return false;
    }
    if (!give(scanner, type, "", 0))
        return false;
    scanner->closers[scanner->depth++] = closer;
    return true;
}

static int on_object(void *scanner)
{
    return descend(scanner, CT_JSON_OBJECT, '}');
}

static int on_array(void *scanner)
{
    return descend(scanner, CT_JSON_ARRAY, ']');
}

static int on_end(void *context)
{
    struct scanner *scanner = context;

    scanner->failure = scanner->listener->end(scanner->listener, --scanner->depth, scanner->error);
    return scanner->failure == 0;
}

static void mime(struct scanner *scanner, const char *text)
{
    yajl_parse(scanner->parser, (const unsigned char *)text, strlen(text));
}

/* YAJL cannot go on after an error. A new parser is led to the same depth, just after a value. */
static int start_parser(struct scanner *scanner)
{
    static const yajl_callbacks callbacks = {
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

    if (scanner->parser)
        yajl_free(scanner->parser);
    if (!(scanner->parser = yajl_alloc(&callbacks, NULL, scanner)))
        return CT_FAIL_MEMORY(scanner->error);
    yajl_config(scanner->parser, yajl_dont_validate_strings, 1);
    yajl_config(scanner->parser, yajl_allow_multiple_values, 1);
    scanner->muted = true;
    for (size_t i = 0; i < scanner->depth; i++)
        mime(scanner, scanner->closers[i] == ']' ? "[" : "{\"\":");
    mime(scanner, scanner->depth ? "0 " : "");
    scanner->muted = false;
    return 0;
}

static char last_before(const struct scanner *scanner, size_t offset)
{
    while (offset && isspace((unsigned char)scanner->chunk.data[offset - 1]))
        offset--;
    return offset ? scanner->chunk.data[offset - 1] : scanner->last_before;
}

static void count_lines(struct scanner *scanner, size_t length)
{
    const char *at = scanner->chunk.data;
    const char *end = at + length;

    for (const char *newline; (newline = memchr(at, '\n', (size_t)(end - at))); at = newline + 1) {
        scanner->line++;
        scanner->column = 0;
    }
    scanner->column += (uint64_t)(end - at);
}

static int fail_at(struct scanner *scanner, size_t offset, const char *name, int code)
{
    count_lines(scanner, offset);
    return CT_FAIL(scanner->error, -code, "%s: line %" PRIu64 ", column %" PRIu64 ": %s", name,
                   scanner->line + 1, CT_MAX(scanner->column, 1), scanner->error->text);
}

static bool is_word_byte(char c)
{
    return isalpha((unsigned char)c) || c == '-';
}

static bool is_place_for_value(const struct scanner *scanner, size_t offset)
{
    char before = last_before(scanner, offset);

    if (scanner->depth && scanner->closers[scanner->depth - 1] == ']')
        return before == '[' || before == ',';
    return before == ':';
}

/* If the error was at a value such as NaN, passes that on and moves past it. */
static bool take_bare_word(struct scanner *scanner, size_t *offset)
{
    static const char *const words[] = {"nan", "-nan", "inf", "-inf", "infinity", "-infinity"};
    const char *text = scanner->chunk.data;
    size_t start = *offset;
    size_t end = *offset;

    while (start && is_word_byte(text[start - 1]))
        start--;
    while (end < scanner->chunk.length && is_word_byte(text[end]))
        end++;
    for (size_t i = 0; i < CT_COUNT(words) && is_place_for_value(scanner, start); i++) {
        if (strlen(words[i]) == end - start && !strncasecmp(text + start, words[i], end - start)) {
            *offset = end;
            give(scanner, CT_JSON_NUMBER, text + start, end - start);
            return true;
        }
    }
    return false;
}

/* Moves back to the bracket, if the error was at one after a comma. */
static bool take_trailing_comma(const struct scanner *scanner, size_t *offset)
{
    if (!*offset || !scanner->depth || last_before(scanner, *offset - 1) != ',' ||
        scanner->chunk.data[*offset - 1] != scanner->closers[scanner->depth - 1])
        return false;
    --*offset;
    return true;
}

/* After a power cut, a file can end in zeros. */
static bool is_zero_from(const struct scanner *scanner, size_t offset)
{
    for (size_t i = offset; i < scanner->chunk.length; i++)
        if (scanner->chunk.data[i])
            return false;
    return scanner->tokens && scanner->chunk.data[scanner->chunk.length - 1] == 0;
}

/* Goes on after the error at `offset` if it is one that is forgiven. */
static int recover(struct scanner *scanner, size_t *offset)
{
    unsigned char *message = yajl_get_error(scanner->parser, 0, NULL, 0);
    const char *text = message ? (const char *)message : "";
    const char *cause = strstr(text, ": ") ? strstr(text, ": ") + 2 : text;
    int code;

    if (is_zero_from(scanner, *offset)) {
        scanner->ended = true;
        code = 0;
    } else if (strncmp(text, "parse", 5) == 0
                   ? take_trailing_comma(scanner, offset)
                   : !strstr(text, "inside") && take_bare_word(scanner, offset)) {
        code = scanner->failure ? scanner->failure : start_parser(scanner);
    } else {
        int length = (int)strcspn(cause, "\n");

        code = CT_FAIL(scanner->error, EBADMSG, "%s: %.*s",
                       scanner->tokens ? "not valid JSON" : "neither .ctrace nor JSON",
                       length - (length && cause[length - 1] == '.'), cause);
    }
    yajl_free_error(scanner->parser, message);
    return code;
}

static int scan_chunk(struct scanner *scanner, size_t offset, const char *name)
{
    const unsigned char *text = (const unsigned char *)scanner->chunk.data;
    size_t length = scanner->chunk.length;
    uint64_t tokens = scanner->tokens;

    while (!scanner->ended &&
           yajl_parse(scanner->parser, text + offset, length - offset) != yajl_status_ok) {
        offset = CT_MIN(offset + yajl_get_bytes_consumed(scanner->parser), length);

        int code = scanner->failure ? scanner->failure : recover(scanner, &offset);

        if (code)
            return fail_at(scanner, offset, name, code);
    }
    scanner->since_token = scanner->tokens == tokens ? scanner->since_token + length : 0;
    if (scanner->since_token > CT_JSON_TOKEN_MAX)
        return fail_at(scanner, 0, name,
                       CT_FAIL(scanner->error, E2BIG, "a value is longer than the limit of %zu MiB",
                               CT_JSON_TOKEN_MAX / CT_MIB));
    scanner->last_before = last_before(scanner, length);
    count_lines(scanner, length);
    return 0;
}

/* YAJL reads an unfinished token again with each chunk, so chunks grow with it. */
static int fill_chunk(struct scanner *scanner, struct ct_input_file *file, bool *last)
{
    struct ct_buffer *chunk = &scanner->chunk;
    size_t wanted = CHUNK + CT_MIN(scanner->since_token, CT_JSON_TOKEN_MAX / 4);
    ssize_t got = 1;

    if (!ct_buffer_room(chunk, wanted))
        return CT_FAIL_MEMORY(scanner->error);
    while (chunk->length < wanted && got > 0) {
        got = ct_input_file_read(file, chunk->data + chunk->length, wanted - chunk->length,
                                 scanner->error);
        chunk->length += (size_t)CT_MAX(got, 0);
    }
    *last = got == 0;
    return (int)CT_MIN(got, 0);
}

int ct_json_tokenize(struct ct_input_file *file, struct ct_json_listener *listener, bool *cut,
                     struct ct_error *error)
{
    struct scanner scanner = {.listener = listener, .error = error};
    struct ct_buffer *chunk = &scanner.chunk;
    size_t mark = file->head_length >= 3 && !memcmp(file->head, "\xef\xbb\xbf", 3) ? 3 : 0;
    bool last = false;
    int code = start_parser(&scanner);

    while (code == 0 && !last && !scanner.ended && !(code = fill_chunk(&scanner, file, &last))) {
        size_t held = 0; /* so that no chunk ends inside a bare word */

        while (!last && held < WORD_MAX && is_word_byte(chunk->data[chunk->length - 1 - held]))
            held++;
        chunk->length -= held;
        code = scan_chunk(&scanner, mark, file->name);
        memmove(chunk->data, chunk->data + chunk->length, held);
        chunk->length = held;
        mark = 0;
    }
    if (code == 0 && scanner.tokens == 0)
        code = CT_FAIL(error, EBADMSG, "%s is neither .ctrace nor Chrome JSON", file->name);
    *cut = scanner.depth > 0;
    if (scanner.parser)
        yajl_free(scanner.parser);
    ct_buffer_free(chunk);
    return code;
}
