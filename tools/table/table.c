#include "table/table.h"

#include "cli/status.h"

#define ROWS_HELD 1000          /* to find the widths; rows after these are aligned to them */
#define BYTES_HELD (4 * CT_MIB) /* likewise */
#define WIDTH_MAX 48            /* a longer cell pushes its own row aside, not all of them */
#define TEXT_TOP 50

struct ct_table_column {
    size_t title; /* its place in `titles` */
    size_t width;
    bool numeric, used, hidden;
};

static size_t width_of(const char *text)
{
    size_t width = 0;

    for (; *text; text++)
        width += (*text & 0xC0) != 0x80;
    return width;
}

static bool add_column(struct ct_table *grid, const char *title)
{
    size_t at = grid->titles.length;

    if (!CT_RESERVE(grid->columns, grid->column_capacity, grid->column_count + 1) ||
        !ct_cell_format(&grid->titles, ct_text_cell(title), grid->style, 0))
        return false;
    grid->columns[grid->column_count++] =
        (struct ct_table_column){.title = at, .width = width_of(grid->titles.data + at)};
    return true;
}

void ct_table_put(struct ct_table *grid, const char *key, const char *heading, struct ct_cell cell)
{
    const char *title = ct_for_people(grid->style) ? heading : key;
    size_t at = grid->held.length;

    if (!title || grid->failed)
        return;
    if ((!grid->declared && !add_column(grid, title)) ||
        !ct_cell_format(&grid->held, cell, grid->style, grid->origin)) {
        grid->failed = true;
        return;
    }

    struct ct_table_column *column = &grid->columns[grid->column++];

    if (!grid->headed && grid->held.data[at]) {
        size_t width = width_of(grid->held.data + at);

        column->width = CT_MAX(column->width, CT_MIN(width, WIDTH_MAX));
        column->numeric |= cell.kind != CT_CELL_TEXT;
        column->used = true;
    }
}

/* `owed` is the space due before the next text, so that no line ends in spaces. */
static void print_aligned(const struct ct_table *grid, const struct ct_table_column *column,
                          const char *text, size_t *owed)
{
    size_t padding = column->width - CT_MIN(column->width, width_of(text));

    *owed += column->numeric ? padding : 0;
    if (*text) {
        fprintf(grid->out, "%*s%s", (int)*owed, "", text);
        *owed = 0;
    }
    *owed += (column->numeric ? 0 : padding) + 2;
}

static void print_cell(const struct ct_table *grid, size_t index, const char *text, bool title,
                       size_t *owed)
{
    const struct ct_table_column *column = &grid->columns[index];
    const char *tag = title ? "th" : "td";

    if (grid->style == CT_STYLE_TEXT)
        print_aligned(grid, column, text, owed);
    else if (grid->style == CT_STYLE_HTML)
        fprintf(grid->out, "<%s%s>%s</%s>", tag, column->numeric ? "" : " class=text", text, tag);
    else if (grid->style == CT_STYLE_CSV)
        fprintf(grid->out, "%s%s", index ? "," : "", text);
    else
        fprintf(grid->out, "%s%s: %s", index ? ", " : "", grid->titles.data + column->title, text);
}

/* `cells` follow each other, each with its NUL. Returns their end. */
static const char *print_row(struct ct_table *grid, const char *cells, bool titles)
{
    static const char *const ends[] = {"\n", "</tr>\n", "\n", "}"};
    const char *indent = grid->indent ? grid->indent : "";
    size_t owed = grid->style == CT_STYLE_TEXT ? strlen(indent) : 0;

    if (grid->style == CT_STYLE_HTML)
        fputs("<tr>", grid->out);
    else if (grid->style == CT_STYLE_JSON)
        fprintf(grid->out, "%s\n%s  {", grid->rows_printed ? "," : "", indent);
    for (size_t i = 0; i < grid->column_count; i++, cells += strlen(cells) + 1)
        if (!grid->columns[i].hidden)
            print_cell(grid, i, cells, titles, &owed);
    fputs(ends[grid->style], grid->out);
    return cells;
}

static void print_head(struct ct_table *grid)
{
    if (grid->style == CT_STYLE_JSON) {
        fputc('[', grid->out);
    } else if (grid->style == CT_STYLE_HTML) {
        fputs("<table><thead>", grid->out);
        print_row(grid, grid->titles.data, true);
        fputs("</thead><tbody>\n", grid->out);
    } else if (grid->column_count) {
        print_row(grid, grid->titles.data, true);
    }
    grid->headed = true;
}

static void print_held(struct ct_table *grid)
{
    const char *cells = grid->held.data;

    if (!grid->headed)
        print_head(grid);
    for (; grid->rows_held; grid->rows_held--, grid->rows_printed++)
        cells = print_row(grid, cells, false);
    grid->held.length = 0;
}

void ct_table_end_row(struct ct_table *grid)
{
    grid->declared = true;
    grid->column = 0;
    if (!grid->failed && (++grid->rows_held == ROWS_HELD || grid->held.length > BYTES_HELD))
        print_held(grid);
}

void ct_table_drop_row(struct ct_table *grid)
{
    grid->declared = true;
    grid->column = grid->held.length = 0;
}

int ct_table_finish(struct ct_table *grid, struct ct_error *error)
{
    if (grid->hide_empty && !grid->headed && ct_for_people(grid->style))
        for (size_t i = 0; i < grid->column_count; i++)
            grid->columns[i].hidden = !grid->columns[i].used;
    print_held(grid);
    if (grid->style == CT_STYLE_HTML)
        fputs("</tbody></table>\n", grid->out);
    else if (grid->style == CT_STYLE_JSON && grid->rows_printed)
        fprintf(grid->out, "\n%s]", grid->indent ? grid->indent : "");
    else if (grid->style == CT_STYLE_JSON)
        fputc(']', grid->out);
    ct_table_free(grid);
    return grid->failed ? CT_FAIL_MEMORY(error) : 0;
}

void ct_table_free(struct ct_table *grid)
{
    ct_free(grid->columns);
    grid->columns = NULL;
    ct_buffer_free(&grid->held);
    ct_buffer_free(&grid->titles);
}

size_t ct_table_top(const struct ct_table *grid, uint64_t top, size_t count)
{
    if (top == CT_TOP_DEFAULT && grid->style == CT_STYLE_TEXT)
        top = TEXT_TOP;
    return top ? CT_MIN(count, top) : count;
}

void ct_table_print_omitted(const struct ct_table *grid, size_t rest)
{
    if (rest && grid->style == CT_STYLE_TEXT)
        fprintf(grid->out, "%s... and %s more; --top 0 shows all\n",
                grid->indent ? grid->indent : "", ct_format_count(rest).text);
}

int ct_style_choose(const struct ct_style_options *options, enum ct_style *style,
                    struct ct_error *error)
{
    *style = options->json ? CT_STYLE_JSON : options->csv ? CT_STYLE_CSV : CT_STYLE_TEXT;
    return options->csv && options->json ? CT_FAIL_USAGE(error, "give --csv or --json, not both")
                                         : 0;
}
