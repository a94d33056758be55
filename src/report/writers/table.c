#include "report/writers/table.h"

#include <math.h>
#include <string.h>

static boxeval_column_type get_column_type(be_column_kind kind) {
    switch (kind) {
    case BE_COLUMN_INTEGER:
        return BOXEVAL_COLUMN_INT64;
    case BE_COLUMN_BOOL:
        return BOXEVAL_COLUMN_BOOL;
    case BE_COLUMN_TEXT:
    case BE_COLUMN_ID:
        return BOXEVAL_COLUMN_STRING;
    default:
        return BOXEVAL_COLUMN_FLOAT64;
    }
}

static const char *copy_string(be_report_table *table, const char *text) {
    return text ? be_arena_copy_string(&table->arena, text, strlen(text)) : NULL;
}

void be_report_table_add_column(be_report_table *table, be_column column) {
    column.title = copy_string(table, column.title);
    column.key = copy_string(table, column.key);
    if (!table->arena.failed && BE_RESERVE(table->columns, table->column_capacity, table->column_count + 1))
        table->columns[table->column_count++] =
            (be_column_data){.definition = column, .type = get_column_type(column.kind)};
    else
        table->arena.failed = true;
}

be_report_table be_report_table_create(const be_column *columns, size_t count) {
    be_report_table table = {};
    for (size_t i = 0; i < count; i++)
        be_report_table_add_column(&table, columns[i]);
    return table;
}

void be_report_table_reserve(be_report_table *table, size_t row_count) {
    static const size_t value_sizes[] = {[BOXEVAL_COLUMN_FLOAT64] = sizeof(double),
                                         [BOXEVAL_COLUMN_INT64] = sizeof(int64_t),
                                         [BOXEVAL_COLUMN_BOOL] = sizeof(bool),
                                         [BOXEVAL_COLUMN_STRING] = sizeof(int32_t)};
    if (row_count <= table->row_capacity)
        return;
    for (size_t i = 0; i < table->column_count && !table->arena.failed; i++) {
        be_column_data *column = &table->columns[i];
        table->arena.failed = !be_resize(&column->values, row_count, value_sizes[column->type]) ||
                              !be_resize(&column->is_null, row_count, sizeof(bool)) ||
                              (column->definition.kind == BE_COLUMN_ID &&
                               !be_resize(&column->is_bare_id, row_count, sizeof(bool)));
    }
    table->row_capacity = table->arena.failed ? table->row_capacity : row_count;
}

void be_report_table_free(be_report_table *table) {
    for (size_t i = 0; i < table->column_count; i++) {
        free(table->columns[i].values);
        free(table->columns[i].is_null);
        free(table->columns[i].is_bare_id);
        be_intern_free(&table->columns[i].strings);
    }
    free(table->columns);
    free(table->formats);
    be_arena_free(&table->arena);
    *table = (be_report_table){};
}

void be_report_table_close(be_report_table *table, bool *failed) {
    *failed |= table->arena.failed;
    be_report_table_free(table);
}

/* Sets the format of the next cell. */
static void add_cell_format(be_report_table *table, const char *label) {
    const size_t index = table->row_count * table->column_count + table->next_column;
    if (!BE_RESERVE(table->formats, table->format_capacity, index + 1)) {
        table->arena.failed = true;
        return;
    }
    while (table->format_count < index)
        table->formats[table->format_count++] = (be_cell_format){};
    table->formats[table->format_count++] = (be_cell_format){copy_string(table, label), table->style};
}

/* Consecutive rows often have the same string, which needs no hashing. */
static uint32_t intern_string(be_column_data *column, size_t row, const char *text) {
    const int32_t previous = row ? ((const int32_t *)column->values)[row - 1] : -1;
    if (previous >= 0 && strcmp(column->strings.items[previous].bytes, text) == 0)
        return (uint32_t)previous;
    return be_intern_add(&column->strings, text, strlen(text));
}

BE_INLINE void add_cell(be_report_table *table, be_cell_value cell) {
    const size_t row = table->row_count;
    if (row == table->row_capacity)
        be_report_table_reserve(table, 2 * row + 16);
    if (table->arena.failed)
        return;
    be_column_data *column = &table->columns[table->next_column];
    const bool is_string = column->type == BOXEVAL_COLUMN_STRING;
    const bool is_null = is_string ? !cell.text : isnan(cell.number);
    column->is_null[row] = is_null;
    if (is_string) {
        const uint32_t index = cell.text ? intern_string(column, row, cell.text) : BE_NONE;
        table->arena.failed = !is_null && index > INT32_MAX;
        ((int32_t *)column->values)[row] = (int32_t)index;
        if (column->is_bare_id)
            column->is_bare_id[row] = cell.is_bare_id;
    } else if (column->type == BOXEVAL_COLUMN_FLOAT64) {
        ((double *)column->values)[row] = cell.number;
    } else if (column->type == BOXEVAL_COLUMN_INT64) {
        ((int64_t *)column->values)[row] = is_null ? 0 : (int64_t)cell.number;
    } else {
        ((bool *)column->values)[row] = cell.number > 0;
    }
    const char *label = is_string ? NULL : cell.text;
    if (label || table->style != BE_STYLE_PLAIN)
        add_cell_format(table, label);
    if (!table->arena.failed && ++table->next_column == table->column_count) {
        table->next_column = 0;
        table->row_count++;
    }
}

void be_report_table_add_id(be_report_table *table, const char *id, bool is_text) {
    add_cell(table, (be_cell_value){id, NAN, !is_text});
}

void be_report_table_add_text(be_report_table *table, const char *text) {
    be_report_table_add_id(table, text, true);
}

void be_report_table_add_format(be_report_table *table, const char *format, ...) {
    be_string_buffer text = {};
    va_list arguments;
    va_start(arguments, format);
    be_string_vappendf(&text, format, arguments);
    va_end(arguments);
    table->arena.failed |= text.failed;
    be_report_table_add_text(table, be_string_get(&text));
    be_string_free(&text);
}

void be_report_table_add_numbers(be_report_table *table, const double *numbers, size_t count) {
    for (size_t i = 0; i < count; i++)
        add_cell(table, (be_cell_value){.number = numbers[i]});
}

void be_report_table_add_number(be_report_table *table, double number) {
    be_report_table_add_numbers(table, &number, 1);
}

void be_report_table_add_image(be_report_table *table, const be_image *image) {
    be_report_table_add_id(table, image->id, image->id_is_text);
    be_report_table_add_text(table, be_get_image_label(image));
}

void be_report_table_add_class(be_report_table *table, const be_class *category) {
    be_report_table_add_id(table, category ? category->id : NULL, category && category->id_is_text);
    be_report_table_add_text(table, category ? be_get_class_label(category) : "all");
}

size_t be_find_column(const be_report_table *table, const char *key) {
    size_t index = 0;
    for (; index < table->column_count; index++) {
        const char *candidate = table->columns[index].definition.key;
        if (candidate && *candidate == *key && strcmp(candidate, key) == 0)
            break;
    }
    return index;
}

be_cell_value be_get_cell(be_table_row row, size_t column_index) {
    if (row.index >= row.table->row_count || column_index >= row.table->column_count ||
        row.table->columns[column_index].is_null[row.index])
        return (be_cell_value){.number = NAN};
    const be_column_data *column = &row.table->columns[column_index];
    switch (column->type) {
    case BOXEVAL_COLUMN_STRING:
        return (be_cell_value){column->strings.items[((const int32_t *)column->values)[row.index]].bytes, NAN,
                               column->is_bare_id && column->is_bare_id[row.index]};
    case BOXEVAL_COLUMN_INT64:
        return (be_cell_value){.number = (double)((const int64_t *)column->values)[row.index]};
    case BOXEVAL_COLUMN_BOOL:
        return (be_cell_value){.number = ((const bool *)column->values)[row.index]};
    default:
        return (be_cell_value){.number = ((const double *)column->values)[row.index]};
    }
}

double be_get_cell_number(be_table_row row, const char *key) {
    return be_get_cell(row, be_find_column(row.table, key)).number;
}

const char *be_get_cell_text(be_table_row row, const char *key) {
    return be_get_cell(row, be_find_column(row.table, key)).text;
}

be_table_row be_find_row(const be_report_table *table, const char *key, const char *text) {
    BE_FOR_EACH_ROW (row, table) {
        const char *candidate = be_get_cell_text(row, key);
        if (candidate && strcmp(candidate, text) == 0)
            return row;
    }
    return (be_table_row){table, table->row_count};
}

be_cell_format be_get_cell_format(be_table_row row, size_t column) {
    const size_t index = row.index * row.table->column_count + column;
    return index < row.table->format_count ? row.table->formats[index] : (be_cell_format){};
}

void be_report_table_copy_cells(be_report_table *table, be_table_row row, const char *const *keys) {
    for (; *keys; keys++)
        add_cell(table, be_get_cell(row, be_find_column(row.table, *keys)));
}
