#include "table/cell.h"

#include <math.h>

#include "base/number.h"
#include "cli/xalloc.h"

#define HTML_TEXT_MAX 400 /* bytes of one text, which bounds a page's size */
#define GROWTH 6          /* the most bytes that any style turns one byte into */

/* Writes the entry of `escapes` for each byte in `special`, and passes all other text to `put`. */
static char *put_escaped(char *out, const char *text, size_t length, const char *special,
                         const char *const *escapes, char *(*put)(char *, const char *, size_t))
{
    size_t plain = 0;

    for (size_t i = 0; i < length; i++) {
        const char *found = text[i] ? strchr(special, text[i]) : NULL;

        if (found) {
            out = stpcpy(put(out, text + plain, i - plain), escapes[found - special]);
            plain = i + 1;
        }
    }
    return put(out, text + plain, length - plain);
}

static char *put_html(char *out, const char *text, size_t length)
{
    static const char *const escapes[] = {"&amp;", "&lt;", "&gt;", "&#34;", "&#39;"};
    size_t shown = ct_text_fit(text, length, HTML_TEXT_MAX);

    out = put_escaped(out, text, shown, "&<>\"'", escapes, ct_put_printable);
    return shown < length ? CT_PUT_LITERAL(out, "...") : out;
}

/* Also escapes "<", so that the string cannot close an HTML script element. */
static char *put_json(char *out, const char *text, size_t length)
{
    static const char *const escapes[] = {"\\u003c"};

    out = put_escaped(CT_PUT_LITERAL(out, "\""), text, length, "<", escapes, ct_put_json);
    return CT_PUT_LITERAL(out, "\"");
}

/* A spreadsheet runs a cell as a formula if it starts with one of these, even after spaces. */
static bool is_a_formula(const char *text, size_t length)
{
    size_t at = 0;

    while (at < length && (text[at] == ' ' || text[at] == '\n'))
        at++;
    return at < length && text[at] && strchr("=+-@\t", text[at]);
}

static char *put_csv(char *out, const char *text, size_t length)
{
    static const char *const escapes[] = {"\"\"", "\n", "\t"};
    bool quoted = false;

    for (size_t i = 0; i < length; i++)
        quoted |= text[i] && strchr(",;\"\n\t", text[i]);
    if (quoted)
        *out++ = '"';
    if (is_a_formula(text, length))
        *out++ = '\'';
    out = put_escaped(out, text, length, "\"\n\t", escapes, ct_put_printable);
    return quoted ? CT_PUT_LITERAL(out, "\"") : out;
}

static char *(*const put_text[])(char *, const char *, size_t) = {
    [CT_STYLE_TEXT] = ct_put_printable,
    [CT_STYLE_HTML] = put_html,
    [CT_STYLE_CSV] = put_csv,
    [CT_STYLE_JSON] = put_json,
};

static char *put_exactly(char *out, struct ct_cell cell, bool json)
{
    switch (cell.kind) {
    case CT_CELL_NONE:
        return json ? CT_PUT_LITERAL(out, "null") : out;
    case CT_CELL_FLAG:
        return stpcpy(out, cell.whole ? "true" : "false");
    case CT_CELL_INTEGER:
        return ct_put_i64(out, cell.integer);
    case CT_CELL_REAL:
    case CT_CELL_ROUNDED:
    case CT_CELL_CHANGE:
        if (isfinite(cell.real) || !json)
            return ct_put_double(out, cell.real);
        /* JSON has no NaN or infinity, so those become strings. */
        return CT_PUT_LITERAL(ct_put_double(CT_PUT_LITERAL(out, "\""), cell.real), "\"");
    default:
        return ct_put_u64(out, cell.whole);
    }
}

static char *put_for_people(char *out, struct ct_cell cell, uint64_t origin)
{
    switch (cell.kind) {
    case CT_CELL_FLAG:
        return stpcpy(out, cell.whole ? "yes" : "");
    case CT_CELL_ROUNDED:
        if (!isfinite(cell.real))
            return ct_put_double(out, cell.real);
        if (fabs(cell.real) >= 999999.5 && fabs(cell.real) < 1e20) /* %g would give an exponent */
            return out + snprintf(out, CT_NUMBER_MAX, "%.0f", cell.real);
        return out + snprintf(out, CT_NUMBER_MAX, "%.6g", cell.real);
    case CT_CELL_CHANGE:
        return stpcpy(out, ct_format_change(cell.real).text);
    case CT_CELL_COUNT_OR_BLANK:
        return cell.whole ? stpcpy(out, ct_format_count(cell.whole).text) : out;
    case CT_CELL_COUNT:
        return stpcpy(out, ct_format_count(cell.whole).text);
    case CT_CELL_DURATION:
        return stpcpy(out, ct_format_duration(cell.whole).text);
    case CT_CELL_TIME:
        return stpcpy(out, ct_format_time(cell.whole, origin).text);
    default:
        return put_exactly(out, cell, false);
    }
}

void ct_cell_format(struct ct_buffer *out, struct ct_cell cell, enum ct_style style,
                    uint64_t origin)
{
    size_t most = GROWTH * cell.length + 2 * sizeof(struct ct_short_text);
    char *end = ct_allocated(ct_buffer_room(out, most));
    if (cell.kind == CT_CELL_TEXT)
        end = put_text[style](end, cell.text, cell.length);
    else if (ct_for_people(style))
        end = put_for_people(end, cell, origin);
    else
        end = put_exactly(end, cell, style == CT_STYLE_JSON);
    *end++ = '\0';
    ct_buffer_end_at(out, end);
}

void ct_print_escaped(FILE *out, const char *before, enum ct_style style, const char *text)
{
    struct ct_buffer escaped = {0};

    ct_cell_format(&escaped, ct_text_cell(text), style, 0);
    fprintf(out, "%s%s", before, escaped.data);
    ct_buffer_free(&escaped);
}

void ct_print_line(FILE *out, const char *indent, const struct ct_sentence *sentence)
{
    ct_print_escaped(out, indent, CT_STYLE_TEXT, sentence->text);
    fputc('\n', out);
}
