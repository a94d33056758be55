#include "report/writers/table_writer.h"

#include <math.h>
#include <string.h>

#include "base/decimal.h"
#include "base/escape.h"
#include "base/unicode.h"
#include "report/writers/csv_rows.h"

#define MAX_COLUMN_WIDTH 64 /* a longer text misaligns only its own row */
#define MAX_LATEX_ROWS 45   /* of one tabular environment, which cannot break across pages */
/* In the widths of a digit: */
#define MAX_LATEX_WIDTH 160 /* of a table that is not split */
#define LATEX_PART_WIDTH 68 /* fits the text width of the article class */
#define LATEX_COLUMN_GAP 3

const char *be_get_style_name(be_style style) {
    static const char *const names[] = {[BE_STYLE_PLAIN] = "",
                                        [BE_STYLE_BOLD] = "bold",
                                        [BE_STYLE_DIM] = "faint",
                                        [BE_STYLE_GOOD] = "good",
                                        [BE_STYLE_BAD] = "bad"};
    return names[style];
}

void be_append_styled_text(be_string_buffer *text, const char *string, be_style style,
                           boxeval_format format) {
    static const char *const colors[] = {[BE_STYLE_BOLD] = "\x1b[1m",
                                         [BE_STYLE_DIM] = "\x1b[2m",
                                         [BE_STYLE_GOOD] = "\x1b[32m",
                                         [BE_STYLE_BAD] = "\x1b[1;31m"};
    if (format == BOXEVAL_FORMAT_HTML) { /* the enclosing element sets the style */
        be_string_append_xml(text, string);
        return;
    }
    if (format == BOXEVAL_FORMAT_MARKDOWN) {
        const char *delimiter = *string && (style == BE_STYLE_BOLD || style == BE_STYLE_BAD) ? "**" : "";
        be_string_append(text, delimiter);
        be_string_append_markdown(text, string);
        be_string_append(text, delimiter);
        return;
    }
    if (format == BOXEVAL_FORMAT_LATEX) {
        const bool is_bold = *string && (style == BE_STYLE_BOLD || style == BE_STYLE_BAD);
        be_string_append(text, is_bold ? "\\textbf{" : "");
        be_string_append_latex(text, string);
        be_string_append(text, is_bold ? "}" : "");
        return;
    }
    const bool is_colored = format == BOXEVAL_FORMAT_COLOUR_TEXT && style != BE_STYLE_PLAIN;
    be_string_append(text, is_colored ? colors[style] : "");
    be_string_append_printable(text, string);
    be_string_append(text, is_colored ? "\x1b[0m" : "");
}

/* The result always has a label. Row 0 contains the titles. */
static be_cell_format format_cell(const be_report_table *table, size_t row, size_t column,
                                  be_decimal *buffer) {
    const be_column *definition = &table->columns[column].definition;
    if (!row)
        return (be_cell_format){definition->title, BE_STYLE_BOLD};
    const be_table_row source = {table, row - 1};
    const be_cell_value cell = be_get_cell(source, column);
    be_cell_format format = be_get_cell_format(source, column);
    format.label = format.label ? format.label : cell.text;
    if (format.label)
        return format;
    const be_column_kind kind = definition->kind;
    if (isnan(cell.number))
        *buffer = (be_decimal){"n/a"};
    else if (kind == BE_COLUMN_PIXELS)
        be_format(buffer->text, sizeof buffer->text, "%.0f", cell.number);
    else if (kind == BE_COLUMN_CHANGE)
        be_format(buffer->text, sizeof buffer->text, "%+.4f", cell.number);
    else if (kind == BE_COLUMN_METRIC || kind == BE_COLUMN_PRECISE_METRIC)
        *be_write_fixed(buffer->text, cell.number, kind == BE_COLUMN_PRECISE_METRIC ? 4 : 3) = '\0';
    else
        *buffer = be_format_double(cell.number);
    format.label = buffer->text;
    return format;
}

static void write_terminal_row(const be_report_table *table, size_t row, const size_t *widths,
                               boxeval_format format, be_string_buffer *text) {
    size_t pending_spaces = 0; /* deferred until the next text, so that no line has trailing spaces */
    for (size_t column = 0; column < table->column_count; column++) {
        if (!table->columns[column].definition.title)
            continue;
        be_decimal buffer;
        const be_cell_format cell = format_cell(table, row, column, &buffer);
        const size_t width = be_measure_display_width(cell.label),
                     padding = widths[column] - BE_MIN(width, widths[column]);
        const bool is_left_aligned = table->columns[column].definition.kind == BE_COLUMN_TEXT;
        pending_spaces += is_left_aligned ? 0 : padding;
        if (*cell.label) {
            be_string_append_repeated(text, ' ', pending_spaces);
            be_append_styled_text(text, cell.label, cell.style, format);
            pending_spaces = 0;
        }
        pending_spaces += (is_left_aligned ? padding : 0) + 2;
    }
    be_string_append(text, "\n");
}

static void write_terminal(const be_report_table *table, boxeval_format format, be_string_buffer *text) {
    size_t *widths = be_alloc_zero(table->column_count, sizeof *widths);
    text->failed |= !widths;
    for (size_t column = 0; widths && column < table->column_count; column++)
        for (size_t row = 0; table->columns[column].definition.title && row <= table->row_count; row++) {
            be_decimal buffer;
            const size_t width = be_measure_display_width(format_cell(table, row, column, &buffer).label);
            widths[column] = BE_MAX(widths[column], BE_MIN(width, MAX_COLUMN_WIDTH));
        }
    for (size_t row = 0; widths && row <= table->row_count; row++)
        write_terminal_row(table, row, widths, format, text);
    free(widths);
}

static void write_markdown(const be_report_table *table, be_string_buffer *text) {
    for (size_t row = 0; row <= table->row_count; row++) {
        for (size_t column = 0; column < table->column_count; column++)
            if (table->columns[column].definition.title) {
                be_decimal buffer;
                const be_cell_format cell = format_cell(table, row, column, &buffer);
                be_string_append(text, "| ");
                be_append_styled_text(text, cell.label, row ? cell.style : BE_STYLE_PLAIN,
                                      BOXEVAL_FORMAT_MARKDOWN);
                be_string_append(text, " ");
            }
        be_string_append(text, "|\n");
        for (size_t column = 0; !row && column < table->column_count; column++)
            if (table->columns[column].definition.title)
                be_string_append(text,
                                 table->columns[column].definition.kind == BE_COLUMN_TEXT ? "|:--" : "|--:");
        be_string_append(text, row ? "" : "|\n");
    }
}

/* In a numeric column, a hyphen before a digit is a minus sign unless it follows a digit or a letter. */
static void write_latex_number(be_string_buffer *text, be_cell_format cell) {
    be_string_buffer escaped = {};
    be_append_styled_text(&escaped, cell.label, cell.style, BOXEVAL_FORMAT_LATEX);
    char previous = ' ';
    for (const char *cursor = be_string_get(&escaped); *cursor; previous = *cursor++)
        if (*cursor == '-' && strchr(" ({}", previous) && cursor[1] >= '0' && cursor[1] <= '9')
            be_string_append(text, "$-$");
        else
            be_string_append_bytes(text, cursor, 1);
    text->failed |= escaped.failed;
    be_string_free(&escaped);
}

/* One tabular environment has the columns before `key_end`, which name the rows, and `start` to `end`. */
typedef struct latex_columns {
    size_t key_end, start, end;
} latex_columns;

static bool has_latex_column(const be_report_table *table, latex_columns columns, size_t column) {
    return table->columns[column].definition.title && (column < columns.key_end || column >= columns.start);
}

static void write_latex_row(const be_report_table *table, latex_columns columns, size_t row,
                            be_string_buffer *text) {
    const char *separator = "";
    for (size_t column = 0; column < columns.end; column++) {
        if (!has_latex_column(table, columns, column))
            continue;
        be_decimal buffer;
        const be_cell_format cell = format_cell(table, row, column, &buffer);
        be_string_append(text, separator);
        if (row && table->columns[column].type != BOXEVAL_COLUMN_STRING)
            write_latex_number(text, cell);
        else
            be_append_styled_text(text, cell.label, row ? cell.style : BE_STYLE_PLAIN, BOXEVAL_FORMAT_LATEX);
        separator = " & ";
    }
    be_string_append(text, " \\\\\n");
}

/* A long table becomes several of equal length, which LaTeX sets side by side or in successive columns.
 * longtable would fail in a float and in a two-column document. */
static void write_latex_columns(const be_report_table *table, latex_columns columns, const char *caption,
                                be_string_buffer *text) {
    const size_t part_count = BE_MAX((table->row_count + MAX_LATEX_ROWS - 1) / MAX_LATEX_ROWS, 1),
                 part_rows = (table->row_count + part_count - 1) / part_count;
    for (size_t part = 0, row = 0; part < part_count; part++) {
        be_string_append(text, part ? "\\hskip 1em plus 1fil\n" : "");
        be_string_append(text, part_count > 1 ? "\\begin{tabular}[t]{" : "\\begin{tabular}{");
        size_t column_count = 0;
        for (size_t column = 0; column < columns.end; column++)
            if (has_latex_column(table, columns, column)) {
                be_string_append(text, table->columns[column].definition.kind == BE_COLUMN_TEXT ? "l" : "r");
                column_count++;
            }
        be_string_append(text, "}\n");
        if (*caption) {
            be_string_appendf(text, "\\multicolumn{%zu}{l}{", column_count);
            be_string_append_latex(text, caption);
            be_string_append(text, "} \\\\\n");
        }
        be_string_append(text, "\\toprule\n");
        write_latex_row(table, columns, 0, text);
        be_string_append(text, "\\midrule\n");
        while (row < BE_MIN((part + 1) * part_rows, table->row_count))
            write_latex_row(table, columns, ++row, text);
        be_string_append(text, "\\bottomrule\n\\end{tabular}%\n");
    }
}

/* An estimate, in the widths of a digit. */
static size_t measure_latex_columns(const be_report_table *table, size_t start, size_t end) {
    size_t total = 0;
    for (size_t column = start; column < end; column++) {
        size_t width = 0;
        be_decimal buffer;
        for (size_t row = 0; table->columns[column].definition.title && row <= table->row_count; row++)
            width = BE_MAX(width, strlen(format_cell(table, row, column, &buffer).label) + LATEX_COLUMN_GAP);
        total += width;
    }
    return total;
}

/* A table too wide to scale down is split by columns, and each part repeats those up to the first text. */
void be_write_latex_table(const be_report_table *table, const char *caption, be_string_buffer *text) {
    latex_columns columns = {.end = table->column_count};
    if (measure_latex_columns(table, 0, table->column_count) <= MAX_LATEX_WIDTH) {
        write_latex_columns(table, columns, caption, text);
        return;
    }
    size_t key = 0;
    while (key < table->column_count &&
           !(table->columns[key].definition.title && table->columns[key].type == BOXEVAL_COLUMN_STRING))
        key++;
    columns.key_end = key + 1 < table->column_count ? key + 1 : 0;
    const size_t key_width = measure_latex_columns(table, 0, columns.key_end);
    for (columns.start = columns.key_end; columns.start < table->column_count; columns.start = columns.end) {
        size_t width = 0;
        for (columns.end = columns.start; columns.end < table->column_count; columns.end++) {
            const size_t column_width = measure_latex_columns(table, columns.end, columns.end + 1);
            if (width && column_width && key_width + width + column_width > LATEX_PART_WIDTH)
                break;
            width += column_width;
        }
        be_string_append(text, columns.start > columns.key_end ? "\\par\\medskip\n" : "");
        write_latex_columns(table, columns, caption, text);
    }
}

static void write_html_cell(const be_report_table *table, size_t row, size_t column, be_string_buffer *text) {
    const be_column *definition = &table->columns[column].definition;
    be_decimal buffer;
    const be_cell_format cell = format_cell(table, row, column, &buffer);
    const char *style = row                                    ? be_get_style_name(cell.style)
                        : definition->kind == BE_COLUMN_CHANGE ? "change"
                                                               : "";
    be_string_append(text, row ? "<td" : "<th");
    if (*style || definition->kind == BE_COLUMN_TEXT)
        be_string_appendf(text, " class=\"%s%s\"",
                          definition->kind != BE_COLUMN_TEXT ? ""
                          : *style                           ? "text "
                                                             : "text",
                          style);
    if (!row && definition->key)
        be_string_appendf(text, " data-key=\"%s\"", definition->key);
    be_string_append(text, ">");
    be_string_append_xml(text, cell.label);
    be_string_append(text, row ? "</td>" : "</th>");
}

static void write_html(const be_report_table *table, be_string_buffer *text) {
    be_string_append(text, "<div class=\"table\"><table><thead>");
    for (size_t row = 0; row <= table->row_count; row++) {
        be_string_append(text, "<tr>");
        for (size_t column = 0; column < table->column_count; column++)
            if (table->columns[column].definition.title)
                write_html_cell(table, row, column, text);
        be_string_append(text, row ? "</tr>\n" : "</tr></thead><tbody>\n");
    }
    be_string_append(text, "</tbody></table></div>\n");
}

/* The CSV field of each distinct string, with its separator: escaping once is faster than once a row. */
static void write_csv(const be_report_table *table, be_string_buffer *text) {
    const char *separator = "";
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].definition.key) {
            be_string_append(text, separator);
            be_string_append_csv(text, table->columns[i].definition.key);
            separator = ",";
        }
    be_string_append(text, "\n");
    be_write_csv_rows(table, text);
}

void be_report_table_write(const be_report_table *table, boxeval_format format, be_string_buffer *text) {
    if (table->arena.failed)
        text->failed = true;
    else if (format == BOXEVAL_FORMAT_CSV)
        write_csv(table, text);
    else if (format == BOXEVAL_FORMAT_MARKDOWN)
        write_markdown(table, text);
    else if (format == BOXEVAL_FORMAT_LATEX)
        be_write_latex_table(table, "", text);
    else if (format == BOXEVAL_FORMAT_HTML)
        write_html(table, text);
    else
        write_terminal(table, format, text);
}

static void add_json_value(be_json *json, cJSON *parent, const char *key, be_table_row row, size_t column) {
    const be_cell_value cell = be_get_cell(row, column);
    if (cell.text)
        be_json_add_id(json, parent, key, cell.text, !cell.is_bare_id);
    else if (!isnan(cell.number) && row.table->columns[column].type == BOXEVAL_COLUMN_BOOL)
        be_json_add_bool(json, parent, key, cell.number > 0);
    else
        be_json_add_number(json, parent, key, cell.number);
}

void be_json_add_cell(be_json *json, cJSON *parent, const char *key, be_table_row row,
                      const char *column_key) {
    add_json_value(json, parent, key, row, be_find_column(row.table, column_key));
}

void be_json_add_cells(be_json *json, cJSON *record, be_table_row row, const char *first_key,
                       const char *last_key) {
    const be_report_table *table = row.table;
    const size_t last = last_key ? be_find_column(table, last_key) : table->column_count;
    for (size_t i = first_key ? be_find_column(table, first_key) : 0; i < table->column_count && i <= last;
         i++)
        if (table->columns[i].definition.key)
            add_json_value(json, record, table->columns[i].definition.key, row, i);
}

static void append_json_cell(be_string_buffer *text, be_table_row row, size_t column) {
    const be_cell_value cell = be_get_cell(row, column);
    if (cell.text)
        be_string_append_json_label(text, cell.text, !cell.is_bare_id);
    else if (!isfinite(cell.number))
        be_string_append(text, "null");
    else if (row.table->columns[column].type == BOXEVAL_COLUMN_BOOL)
        be_string_append(text, cell.number > 0 ? "true" : "false");
    else
        be_string_append_double(text, cell.number);
}

/* Writes text, since a node for each cell takes three allocations. */
void be_json_add_table(be_json *json, cJSON *parent, const char *key, be_report_table table) {
    be_string_buffer text = {}, *names = be_alloc_zero(table.column_count, sizeof *names);
    text.failed = !names;
    const char *separator = "";
    for (size_t i = 0; names && i < table.column_count; i++)
        if (table.columns[i].definition.key) {
            be_string_appendf(&names[i], "%s\n\t\t", separator);
            be_string_append_json_id(&names[i], table.columns[i].definition.key, true);
            be_string_append(&names[i], ":\t");
            text.failed |= names[i].failed;
            separator = ",";
        }
    be_string_append(&text, "[");
    for (be_table_row row = {&table, 0}; names && !text.failed && row.index < table.row_count; row.index++) {
        be_string_append(&text, row.index ? ", {" : "{");
        for (size_t i = 0; i < table.column_count; i++)
            if (names[i].length) {
                be_string_append_bytes(&text, names[i].bytes, names[i].length);
                append_json_cell(&text, row, i);
            }
        be_string_append(&text, "\n\t}");
    }
    be_string_append(&text, "]");
    be_json_add_formatted(json, parent, key, &text);
    for (size_t i = 0; names && i < table.column_count; i++)
        be_string_free(&names[i]);
    free(names);
    be_report_table_close(&table, &json->failed);
}
