#include "record/printf_format.h"

#include "base/compiler.h"

/* Beyond any message's length, and far from overflow. */
#define NUMBER_MAX 100000

/* What a character means inside a conversion. From NO_ARGUMENT on, it is the closing letter. */
enum role {
    NOTHING,
    FLAG,
    MODIFIER,
    NO_ARGUMENT,
    INTEGER,
    CHARACTER,
    REAL,
    POINTER,
    STRING
};

/* clang-format off */
static const uint8_t roles[256] = {
    ['-'] = FLAG, ['+'] = FLAG, [' '] = FLAG, ['#'] = FLAG, ['0'] = FLAG, ['\''] = FLAG, ['I'] = FLAG,
    ['l'] = MODIFIER, ['h'] = MODIFIER, ['z'] = MODIFIER, ['j'] = MODIFIER, ['t'] = MODIFIER,
    ['L'] = MODIFIER, ['q'] = MODIFIER, ['Z'] = MODIFIER,
    ['%'] = NO_ARGUMENT, ['m'] = NO_ARGUMENT,
    ['d'] = INTEGER, ['i'] = INTEGER, ['u'] = INTEGER, ['x'] = INTEGER, ['X'] = INTEGER,
    ['o'] = INTEGER, ['b'] = INTEGER, ['B'] = INTEGER, ['c'] = CHARACTER, ['C'] = CHARACTER,
    ['f'] = REAL, ['g'] = REAL, ['e'] = REAL, ['a'] = REAL,
    ['F'] = REAL, ['G'] = REAL, ['E'] = REAL, ['A'] = REAL,
    ['p'] = POINTER, ['n'] = POINTER, ['s'] = STRING, ['S'] = STRING,
};
/* clang-format on */

static enum role role_of(char c)
{
    return (enum role)roles[(unsigned char)c];
}

static int read_number(const char **at)
{
    int value = 0;

    for (; **at >= '0' && **at <= '9'; ++*at)
        value = CT_MIN(value * 10 + (**at - '0'), NUMBER_MAX);
    return value;
}

/* Reads "2$" if that is what follows, and gives 2; otherwise 0. */
CT_INLINE unsigned read_position(const char **at)
{
    const char *after = *at;
    int position = read_number(&after);

    if (position == 0 || *after != '$')
        return 0;
    *at = after + 1;
    return (unsigned)position;
}

static uint8_t argument_at(struct ct_printf_parser *parser, unsigned position)
{
    unsigned index = position ? position - 1 : parser->next_argument++;

    return index < CT_LOG_ARGUMENTS ? (uint8_t)index : CT_NO_ARGUMENT;
}

/* A width or precision. For "*" it sets `argument`, and returns 0. */
CT_INLINE int read_amount(struct ct_printf_parser *parser, uint8_t *argument)
{
    if (*parser->at != '*')
        return read_number(&parser->at);
    parser->at++;
    *argument = argument_at(parser, read_position(&parser->at));
    return 0;
}

/* `letter` takes an argument, and follows the modifier at `length`. */
static enum ct_argument_type type_of(const char *length, const char *letter)
{
    bool wide = length < letter && *length != 'h';

    switch (role_of(*letter)) {
    case INTEGER:
        if (sizeof(long) < sizeof(long long) && wide && !ct_is_long_modifier(length, letter))
            return CT_ARGUMENT_LONG_LONG;
        return wide ? CT_ARGUMENT_LONG : CT_ARGUMENT_INT;
    case REAL:
        return wide && (*length != 'l' || letter - length > 1) ? CT_ARGUMENT_LONG_DOUBLE
                                                               : CT_ARGUMENT_DOUBLE;
    case STRING:
        return wide || *letter == 'S' ? CT_ARGUMENT_WIDE_STRING : CT_ARGUMENT_STRING;
    case POINTER:
        return CT_ARGUMENT_POINTER;
    default:
        return CT_ARGUMENT_INT;
    }
}

CT_INLINE bool next(struct ct_printf_parser *parser, struct ct_printf_conversion *conversion)
{
    while (*parser->at && *parser->at != '%')
        parser->at++;
    if (!*parser->at)
        return false;
    *conversion = (struct ct_printf_conversion){
        .start = parser->at++,
        .argument = CT_NO_ARGUMENT,
        .width_argument = CT_NO_ARGUMENT,
        .precision_argument = CT_NO_ARGUMENT,
        .precision = -1,
    };

    unsigned position = read_position(&parser->at);

    for (conversion->flags = parser->at; role_of(*parser->at) == FLAG; parser->at++)
        conversion->flag_count = (uint8_t)CT_MIN(conversion->flag_count + 1, CT_FLAGS_MAX);
    conversion->width = read_amount(parser, &conversion->width_argument);
    if (*parser->at == '.') {
        parser->at++;
        conversion->precision = read_amount(parser, &conversion->precision_argument);
    }
    conversion->length = parser->at;
    while (parser->at < conversion->length + 2 && role_of(*parser->at) == MODIFIER)
        parser->at++;
    if (role_of(*parser->at) > NO_ARGUMENT) {
        conversion->type = (uint8_t)type_of(conversion->length, parser->at);
        conversion->argument = argument_at(parser, position);
    }
    if (role_of(*parser->at) >= NO_ARGUMENT)
        conversion->letter = *parser->at++;
    return true;
}

bool ct_printf_next(struct ct_printf_parser *parser, struct ct_printf_conversion *conversion)
{
    return next(parser, conversion);
}

static void count_argument(struct ct_printf_signature *signature, unsigned argument)
{
    if (argument != CT_NO_ARGUMENT)
        signature->count = CT_MAX(signature->count, argument + 1);
}

void ct_printf_signature_of(const char *format, struct ct_printf_signature *signature)
{
    struct ct_printf_parser parser = {.at = format};
    struct ct_printf_conversion conversion;

    *signature = (struct ct_printf_signature){0};
    while (next(&parser, &conversion)) {
        count_argument(signature, conversion.width_argument);
        count_argument(signature, conversion.precision_argument);
        count_argument(signature, conversion.argument);
        if (conversion.argument != CT_NO_ARGUMENT)
            signature->types[conversion.argument] = conversion.type;
        signature->limits_text |= ct_argument_is_text(conversion.type) && conversion.precision >= 0;
    }
}
