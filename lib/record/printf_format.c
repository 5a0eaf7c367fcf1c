#include "record/printf_format.h"

#include "base/compiler.h"

/* Beyond any message's length, and far from overflow. */
#define NUMBER_MAX 100000

/* What a character means inside a conversion. */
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

static uint8_t argument_at(struct ct_printf_parser *format, unsigned position)
{
    unsigned index = position ? position - 1 : format->next_argument++;

    return index < CT_LOG_ARGUMENTS ? (uint8_t)index : CT_NO_ARGUMENT;
}

CT_INLINE int read_amount(struct ct_printf_parser *format, uint8_t *argument)
{
    if (*format->at != '*')
        return read_number(&format->at);
    format->at++;
    *argument = argument_at(format, read_position(&format->at));
    return 0;
}

/* `letter` takes an argument, and follows the modifier at `length`. */
static enum ct_argument_type type_of(const char *length, const char *letter)
{
    bool wide = length < letter && *length != 'h';

    switch (role_of(*letter)) {
    case INTEGER:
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

CT_INLINE bool next(struct ct_printf_parser *format, struct ct_printf_conversion *conversion)
{
    while (*format->at && *format->at != '%')
        format->at++;
    if (!*format->at)
        return false;
    *conversion = (struct ct_printf_conversion){
        .start = format->at++,
        .argument = CT_NO_ARGUMENT,
        .width_argument = CT_NO_ARGUMENT,
        .precision_argument = CT_NO_ARGUMENT,
        .precision = -1,
    };

    unsigned position = read_position(&format->at);

    for (conversion->flags = format->at; role_of(*format->at) == FLAG; format->at++)
        conversion->flag_count = (uint8_t)CT_MIN(conversion->flag_count + 1, CT_FLAGS_MAX);
    conversion->width = read_amount(format, &conversion->width_argument);
    if (*format->at == '.') {
        format->at++;
        conversion->precision = read_amount(format, &conversion->precision_argument);
    }
    conversion->length = format->at;
    while (format->at < conversion->length + 2 && role_of(*format->at) == MODIFIER)
        format->at++;
    if (role_of(*format->at) > NO_ARGUMENT) {
        conversion->type = (uint8_t)type_of(conversion->length, format->at);
        conversion->argument = argument_at(format, position);
    }
    if (role_of(*format->at) >= NO_ARGUMENT)
        conversion->letter = *format->at++;
    return true;
}

bool ct_printf_next(struct ct_printf_parser *format, struct ct_printf_conversion *conversion)
{
    return next(format, conversion);
}

static void note(struct ct_printf_signature *signature, unsigned argument)
{
    if (argument != CT_NO_ARGUMENT)
        signature->count = CT_MAX(signature->count, argument + 1);
}

void ct_printf_signature_of(const char *format, struct ct_printf_signature *signature)
{
    struct ct_printf_parser reader = {.at = format};
    struct ct_printf_conversion it;

    *signature = (struct ct_printf_signature){0};
    while (next(&reader, &it)) {
        note(signature, it.width_argument);
        note(signature, it.precision_argument);
        note(signature, it.argument);
        if (it.argument != CT_NO_ARGUMENT)
            signature->types[it.argument] = it.type;
        signature->limits_text |= it.type >= CT_ARGUMENT_STRING && it.precision >= 0;
    }
}
