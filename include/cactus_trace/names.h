/*
 * Private, and only for C++: makes a marker's name at compile time, from a constant string view or
 * from the signature of its function.
 */
#ifndef CACTUS_TRACE_NAMES_H
#define CACTUS_TRACE_NAMES_H

#include <stddef.h>

extern "C++" {

/* What a marker was given as its name. */
struct cactus_trace_given_name_ {
    enum form {
        C_STRING,
        VIEW,
        SIGNATURE
    };

    const char *text;
    size_t size; /* 0 for a C_STRING */
    form kind;
};

constexpr cactus_trace_given_name_ cactus_trace_name_of_(const char *text)
{
    return {text, 0, cactus_trace_given_name_::C_STRING};
}

constexpr cactus_trace_given_name_ cactus_trace_name_of_(cactus_trace_given_name_ name)
{
    return name;
}

template <size_t size>
constexpr cactus_trace_given_name_ cactus_trace_signature_(const char (&text)[size])
{
    return {text, size - 1, cactus_trace_given_name_::SIGNATURE};
}

/*
 * Turns "T app::Pid<T>::update(T) const [with T = float]" into "app::Pid::update". The result is
 * the same for gcc and clang, which spell template arguments, lambdas and unnamed scopes their own
 * ways.
 */
class cactus_trace_signature_parser_
{
    const char *at, *const end;
    char *const name;
    size_t size = 0;

    static constexpr bool is_identifier_char(char c)
    {
        return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
    }

    constexpr bool peek(const char *word) const
    {
        for (const char *next = at; *word; word++, next++)
            if (next == end || *next != *word)
                return false;
        return true;
    }

    constexpr bool consume(const char *word)
    {
        if (!peek(word))
            return false;
        while (*word++)
            at++;
        return true;
    }

    constexpr void put(const char *word)
    {
        while (*word)
            name[size++] = *word++;
    }

    /* Skips past the matching bracket. Inside parentheses, < and > may be operators. */
    constexpr void skip_brackets()
    {
        int parentheses = 0, angles = 0;

        do {
            parentheses += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
            angles += parentheses ? 0 : (*at == '<') - (*at == '>');
        } while (++at < end && (parentheses > 0 || angles > 0));
    }

    /* After a function's name. True if that function is only the scope of another. */
    constexpr bool skip_parameters()
    {
        if (peek("("))
            skip_brackets();
        while (consume(" const") || consume(" volatile") || consume(" mutable") || consume(" &") ||
               consume("&"))
            continue;
        return peek("::");
    }

    constexpr void copy_operator()
    {
        put("operator");
        if (consume("()"))
            put("()");
        for (; at < end && *at != '('; at++)
            if (!peek(" [")) /* gcc has a space in "new []" */
                name[size++] = *at;
    }

    /* Reads one part of the signature. False once the name is complete. */
    constexpr bool read_part()
    {
        if (consume("{anonymous}::") || consume("(anonymous namespace)::") ||
            consume("<unnamed struct>::") || consume("<unnamed class>::"))
            return true;
        if (consume("<lambda") || consume("(anonymous class)::operator()")) {
            put("lambda");
            return skip_parameters() || (consume(">") && peek("::"));
        }
        if (consume("(anonymous class)::") || consume("(anonymous struct)::"))
            return true;
        if (peek("operator") && !is_identifier_char(at[sizeof "operator" - 1]) &&
            consume("operator")) {
            copy_operator();
            return skip_parameters();
        }
        if (consume("decltype (") || consume("decltype(")) {
            at--;
            skip_brackets();
        } else if (consume("(*") || consume("(&") || consume(" ") || consume("*") || consume("&")) {
            size = 0; /* all so far was the type of the result */
        } else if (peek("(")) {
            return skip_parameters();
        } else if (peek("<")) {
            skip_brackets();
        } else {
            do
                name[size++] = *at++;
            while (at < end && is_identifier_char(at[-1]) && is_identifier_char(*at));
        }
        return true;
    }

  public:
    constexpr cactus_trace_signature_parser_(cactus_trace_given_name_ signature, char *out)
        : at(signature.text), end(signature.text + signature.size), name(out)
    {
    }

    /* Returns the name's size, which is at most the signature's. */
    constexpr size_t parse()
    {
        while (at < end && read_part())
            continue;
        return size;
    }
};

template <size_t capacity> struct cactus_trace_name_copy_ {
    char text[capacity + 1] = {};
    size_t size = 0;

    constexpr explicit cactus_trace_name_copy_(cactus_trace_given_name_ given)
    {
        if (given.kind == cactus_trace_given_name_::SIGNATURE)
            size = cactus_trace_signature_parser_(given, text).parse();
        else
            for (; size < given.size; size++)
                text[size] = given.text[size];
    }
};

/* `oversized` is as long as the signature. Only `name`, which fits exactly, is in the program. */
template <typename Marker> struct __attribute__((visibility("hidden"))) cactus_trace_made_name_ {
    static inline constexpr cactus_trace_name_copy_<Marker::name().size> oversized{Marker::name()};
    static inline constexpr cactus_trace_name_copy_<oversized.size> name{
        {oversized.text, oversized.size, cactus_trace_given_name_::VIEW}};
};

template <typename Marker> constexpr const char *cactus_trace_marker_name_() noexcept
{
    if constexpr (Marker::name().kind == cactus_trace_given_name_::C_STRING)
        return Marker::name().text;
    else
        return cactus_trace_made_name_<Marker>::name.text;
}
}

#endif
