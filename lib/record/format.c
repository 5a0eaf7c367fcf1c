#include "record/format.h"

#include "base/compiler.h"

/* Beyond any message's length, and far from overflow. */
#define NUMBER_MAX 100000

static bool is_one_of(char c, const char *set)
{
    while (*set && *set != c)
        set++;
    return *set;
}

static int read_number(const char **at)
{
    int value = 0;

    for (; **at >= '0' && **at <= '9'; ++*at)
        value = CT_MIN(value * 10 + (**at - '0'), NUMBER_MAX);
    return value;
}

/* Reads "2$" if that is what follows, and gives 2; otherwise 0. */
static unsigned read_position(const char **at)
{
    const char *after = *at;
    int position = read_number(&after);

    if (position == 0 || *after != '$')
        return 0;
    *at = after + 1;
    return (unsigned)position;
}

static uint8_t argument_at(struct ct_format *format, unsigned position)
{
    unsigned index = position ? position - 1 : format->next_argument++;

    return index < CT_LOG_ARGUMENTS ? (uint8_t)index : CT_NO_ARGUMENT;
}

static int read_amount(struct ct_format *format, uint8_t *argument)
{
    if (*format->at != '*')
        return read_number(&format->at);
    format->at++;
    *argument = argument_at(format, read_position(&format->at));
    return 0;
}

/* The type of the conversion's argument; -1 if it takes none, and -2 if the letter is unknown. */
static int type_of(char letter, const char *length, size_t length_size)
{
    bool wide = length_size > 0 && *length != 'h';

    if (is_one_of(letter, "diuxXobB"))
        return wide ? CT_ARGUMENT_LONG : CT_ARGUMENT_INT;
    if (is_one_of(letter, "fgeaFGEA"))
        return wide && (*length != 'l' || length_size > 1) ? CT_ARGUMENT_LONG_DOUBLE
                                                           : CT_ARGUMENT_DOUBLE;
    if (letter == 's' || letter == 'S')
        return wide || letter == 'S' ? CT_ARGUMENT_WIDE_STRING : CT_ARGUMENT_STRING;
    if (letter == 'c' || letter == 'C')
        return CT_ARGUMENT_INT;
    if (letter == 'p' || letter == 'n')
        return CT_ARGUMENT_POINTER;
    return letter == '%' || letter == 'm' ? -1 : -2;
}

bool ct_format_next(struct ct_format *format, struct ct_conversion *conversion)
{
    while (*format->at && *format->at != '%')
        format->at++;
    if (!*format->at)
        return false;
    *conversion = (struct ct_conversion){
        .start = format->at++,
        .argument = CT_NO_ARGUMENT,
        .width_argument = CT_NO_ARGUMENT,
        .precision_argument = CT_NO_ARGUMENT,
        .precision = -1,
    };

    unsigned position = read_position(&format->at);

    for (conversion->flags = format->at; is_one_of(*format->at, "-+ #0'I"); format->at++)
        conversion->flag_count = (uint8_t)CT_MIN(conversion->flag_count + 1, CT_FLAGS_MAX);
    conversion->width = read_amount(format, &conversion->width_argument);
    if (*format->at == '.') {
        format->at++;
        conversion->precision = read_amount(format, &conversion->precision_argument);
    }
    conversion->length = format->at;
    while (format->at < conversion->length + 2 && is_one_of(*format->at, "lhzjtLqZ"))
        format->at++;

    int type = type_of(*format->at, conversion->length, (size_t)(format->at - conversion->length));

    if (type >= -1)
        conversion->letter = *format->at++;
    if (type >= 0) {
        conversion->type = (uint8_t)type;
        conversion->argument = argument_at(format, position);
    }
    return true;
}

unsigned ct_format_types(const char *format, uint8_t types[CT_LOG_ARGUMENTS])
{
    struct ct_format reader = {.at = format};
    struct ct_conversion conversion;
    unsigned count = 0;

    for (int i = 0; i < CT_LOG_ARGUMENTS; i++)
        types[i] = CT_ARGUMENT_INT;
    while (ct_format_next(&reader, &conversion)) {
        const uint8_t used[] = {conversion.width_argument, conversion.precision_argument,
                                conversion.argument};

        for (size_t i = 0; i < CT_COUNT(used); i++)
            if (used[i] != CT_NO_ARGUMENT)
                count = CT_MAX(count, used[i] + 1U);
        if (conversion.argument != CT_NO_ARGUMENT)
            types[conversion.argument] = conversion.type;
    }
    return count;
}
