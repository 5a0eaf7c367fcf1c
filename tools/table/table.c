#include "table/table.h"

#include "cli/status.h"
#include "cli/xalloc.h"

/* Rows are held back up to these limits. The first batch sets the widths of the columns. */
#define ROWS_HELD 1000
#define BYTES_HELD (4 * CT_MIB)
#define WIDTH_MAX 48 /* a longer cell shifts its own row, and does not widen the column */
#define TEXT_TOP 50  /* the default of --top for text */

struct ct_table_column {
    size_t title; /* its offset in `titles` */
    size_t width;
    bool numeric, used, hidden;
};

/* Counts UTF-8 characters. */
static size_t width_of(const char *text)
{
    size_t width = 0;

    for (; *text; text++)
        width += (*text & 0xC0) != 0x80;
    return width;
}

static void add_column(struct ct_table *table, const char *title)
{
    size_t at = table->titles.length;

    CT_XRESERVE(table->columns, table->column_capacity, table->column_count + 1);
    ct_cell_format(&table->titles, ct_text_cell(title), table->style, 0);
    table->columns[table->column_count++] =
        (struct ct_table_column){.title = at, .width = width_of(table->titles.data + at)};
}

void ct_table_put(struct ct_table *table, const char *key, const char *heading, struct ct_cell cell)
{
    const char *title = ct_for_people(table->style) ? heading : key;
    size_t at = table->held.length;

    if (!title)
        return;
    if (!table->declared)
        add_column(table, title);
    ct_cell_format(&table->held, cell, table->style, table->origin);

    struct ct_table_column *column = &table->columns[table->next_column++];

    if (!table->header_printed && table->held.data[at]) {
        size_t width = width_of(table->held.data + at);

        column->width = CT_MAX(column->width, CT_MIN(width, WIDTH_MAX));
        column->numeric |= cell.kind != CT_CELL_TEXT;
        column->used = true;
    }
}

/* Padding is saved up in `spaces_due` until text follows it, so that no line ends in spaces. */
static void print_aligned(const struct ct_table *table, const struct ct_table_column *column,
                          const char *text, size_t *spaces_due)
{
    size_t padding = column->width - CT_MIN(column->width, width_of(text));

    *spaces_due += column->numeric ? padding : 0;
    if (*text) {
        fprintf(table->out, "%*s%s", (int)*spaces_due, "", text);
        *spaces_due = 0;
    }
    *spaces_due += (column->numeric ? 0 : padding) + 2;
}

static void print_cell(const struct ct_table *table, size_t index, const char *text, bool title,
                       size_t *spaces_due)
{
    const struct ct_table_column *column = &table->columns[index];
    const char *tag = title ? "th" : "td";

    if (table->style == CT_STYLE_TEXT)
        print_aligned(table, column, text, spaces_due);
    else if (table->style == CT_STYLE_HTML)
        fprintf(table->out, "<%s%s>%s</%s>", tag, column->numeric ? "" : " class=text", text, tag);
    else if (table->style == CT_STYLE_CSV)
        fprintf(table->out, "%s%s", index ? "," : "", text);
    else
        fprintf(table->out, "%s%s: %s", index ? ", " : "", table->titles.data + column->title,
                text);
}

/* `cells` has one string after another. Returns the start of the next row. */
static const char *print_row(struct ct_table *table, const char *cells, bool titles)
{
    static const char *const ends[] = {"\n", "</tr>\n", "\n", "}"};
    size_t spaces_due = (size_t)table->indent;

    if (table->style == CT_STYLE_HTML)
        fputs("<tr>", table->out);
    else if (table->style == CT_STYLE_JSON)
        fprintf(table->out, "%s\n%*s  {", table->rows_printed ? "," : "", table->indent, "");
    for (size_t i = 0; i < table->column_count; i++, cells += strlen(cells) + 1)
        if (!table->columns[i].hidden)
            print_cell(table, i, cells, titles, &spaces_due);
    fputs(ends[table->style], table->out);
    return cells;
}

static void print_header(struct ct_table *table)
{
    if (table->style == CT_STYLE_JSON) {
        fputc('[', table->out);
    } else if (table->style == CT_STYLE_HTML) {
        fputs("<table><thead>", table->out);
        print_row(table, table->titles.data, true);
        fputs("</thead><tbody>\n", table->out);
    } else if (table->column_count) {
        print_row(table, table->titles.data, true);
    }
    table->header_printed = true;
}

static void print_held(struct ct_table *table)
{
    const char *cells = table->held.data;

    if (!table->header_printed)
        print_header(table);
    for (; table->rows_held; table->rows_held--, table->rows_printed++)
        cells = print_row(table, cells, false);
    table->held.length = 0;
}

void ct_table_end_row(struct ct_table *table)
{
    table->declared = true;
    table->next_column = 0;
    if (++table->rows_held == ROWS_HELD || table->held.length > BYTES_HELD)
        print_held(table);
}

void ct_table_drop_row(struct ct_table *table)
{
    table->declared = true;
    table->next_column = table->held.length = 0;
}

void ct_table_finish(struct ct_table *table)
{
    if (table->hide_empty && !table->header_printed && ct_for_people(table->style))
        for (size_t i = 0; i < table->column_count; i++)
            table->columns[i].hidden = !table->columns[i].used;
    print_held(table);
    if (table->style == CT_STYLE_HTML)
        fputs("</tbody></table>\n", table->out);
    else if (table->style == CT_STYLE_JSON && table->indent)
        fprintf(table->out, table->rows_printed ? "\n%*s]" : "]", table->indent, "");
    else if (table->style == CT_STYLE_JSON)
        fputs(table->rows_printed ? "\n]\n" : "]\n", table->out);
    ct_free(table->columns);
    ct_buffer_free(&table->held);
    ct_buffer_free(&table->titles);
}

size_t ct_table_top(const struct ct_table *table, uint64_t top, size_t count)
{
    if (top == CT_TOP_DEFAULT && table->style == CT_STYLE_TEXT)
        top = TEXT_TOP;
    return top ? CT_MIN(count, top) : count;
}

void ct_table_print_omitted(const struct ct_table *table, size_t omitted)
{
    if (omitted && table->style == CT_STYLE_TEXT)
        fprintf(table->out, "%*s... and %s more; --top 0 shows all\n", table->indent, "",
                ct_format_count(omitted).text);
}

int ct_style_choose(const struct ct_style_options *options, enum ct_style *style,
                    struct ct_error *error)
{
    *style = options->json ? CT_STYLE_JSON : options->csv ? CT_STYLE_CSV : CT_STYLE_TEXT;
    return options->csv && options->json ? CT_FAIL_USAGE(error, "give --csv or --json, not both")
                                         : 0;
}
