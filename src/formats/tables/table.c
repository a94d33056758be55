#include "formats/tables/table.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/localized_number.h"
#include "base/path.h"
#include "detect/table_format.h"

constexpr size_t MASK_BITS = 64;

static bool is_known_column(const char *text, const char *const *columns) {
    for (; columns && *columns; columns++)
        if (be_is_column_name(text, *columns))
            return true;
    return false;
}

static void add_shape(be_table_sample *sample, const be_row_tokenizer *rows, const char *const *names) {
    be_row_shape shape = {.line = rows->line, .cell_count = rows->count, .filled_count = rows->filled_count};
    for (size_t i = 0; i < BE_MIN(rows->filled_count, MASK_BITS); i++) {
        const char *text = rows->cells[i].text;
        double value;
        const bool parses_with_point = be_parse_localized_number(text, '.', &value),
                   parses_with_comma = be_parse_localized_number(text, ',', &value);
        sample->has_decimal_point |= parses_with_point && !parses_with_comma;
        sample->has_decimal_comma |= parses_with_comma && !parses_with_point;
        shape.number_mask |= (uint64_t)(parses_with_point || parses_with_comma) << i;
        shape.text_mask |= (uint64_t)(*text && !parses_with_point && !parses_with_comma) << i;
        shape.has_comma_in_text |= !parses_with_comma && strchr(text, ',');
        shape.known_count += sample->row_count <= BE_MAX_TITLE_ROWS && !parses_with_point &&
                             !parses_with_comma && is_known_column(text, names);
    }
    sample->rows[sample->row_count++] = shape;
}

/* A malformed row only ends the sample: it is reported when it is reached. */
static bool sample_rows(be_table_sample *sample, const be_source *source, char delimiter,
                        const char *const *names, boxeval_error *error) {

    be_row_tokenizer rows = {.source = source, .delimiter = delimiter};
    while (sample->row_count < BE_TABLE_SAMPLE_ROWS && be_row_tokenizer_next(&rows, error))
        add_shape(sample, &rows, names);
    const bool ok = !rows.failed || error->status == BOXEVAL_ERROR_INPUT;
    be_row_tokenizer_free(&rows);

    return ok;
}

static bool read_header(be_table *table, size_t line, boxeval_error *error) {
    be_row_tokenizer *rows = &table->rows;
    while (rows->line < line && be_row_tokenizer_next(rows, error)) {
    }
    if (rows->failed)
        return false;
    const char **header = be_arena_alloc(&table->arena, rows->count, sizeof *header);
    for (size_t i = 0; header && i < rows->count; i++)
        header[i] = be_arena_copy_string(&table->arena, rows->cells[i].text, rows->cells[i].length);
    if (table->arena.failed)
        return be_fail_memory(error);
    table->header = header;
    table->width = rows->filled_count;
    return true;
}

bool be_table_open(be_table *table, const be_source *source, const char *const *names, boxeval_error *error) {
    *table = (be_table){.failed = true};
    be_table_sample samples[BE_DELIMITER_COUNT] = {};
    for (size_t i = 0; i < BE_DELIMITER_COUNT; i++)
        if (!sample_rows(&samples[i], source, BE_DELIMITERS[i], names, error))
            return false;
    const be_table_format format = be_detect_table_format(samples);
    table->rows = (be_row_tokenizer){.source = source, .delimiter = format.delimiter};
    table->decimal_mark = format.decimal_mark;
    table->first_line = format.first_line;
    if (format.has_header && !read_header(table, format.first_line, error))
        return false;
    table->width = format.has_header ? table->width : format.max_filled;
    /* Spreadsheets may omit empty cells at the end of a row, but not a column that is always filled. */
    table->min_width = BE_MIN(format.min_filled, table->width);
    table->failed = false;
    return true;
}

static void close_file(be_table *table) {
    if (table->file.name)
        be_source_close(&table->file);
    table->file.name = NULL;
}

static bool open_next_file(be_table *table, boxeval_error *error) {
    const char *path = table->files->paths[table->next_file++], *name = path + table->files->prefix_length;
    be_source file;
    table->file_stem.length = 0;
    be_string_append_bytes(&table->file_stem, name, be_get_stem_length(name));
    if (table->file_stem.failed)
        return be_fail_memory(error);
    if (!be_source_open(&file, path, error))
        return false;
    close_file(table);
    table->file = file;
    table->expects_header = true;
    be_restart_row_tokenizer(&table->rows, &table->file);
    return true;
}

/* Sets `*row_count` to that of the file's rows, up to 2. */
static bool count_first_rows(const char *path, size_t *row_count, boxeval_error *error) {
    be_source source;
    if (!be_source_open(&source, path, error))
        return false;
    be_row_tokenizer rows = {.source = &source, .delimiter = ','};
    for (*row_count = 0; *row_count < 2 && be_row_tokenizer_next(&rows, error);)
        ++*row_count;
    const bool ok = !rows.failed || error->status == BOXEVAL_ERROR_INPUT;
    be_row_tokenizer_free(&rows);
    be_source_close(&source);
    return ok;
}

bool be_table_open_files(be_table *table, const be_table_files *files, const char *const *names,
                         boxeval_error *error) {
    *table = (be_table){.failed = true};
    size_t sample_index = 0;
    for (size_t i = 0, row_count, max_row_count = 0; i < files->count && max_row_count < 2; i++) {
        if (!count_first_rows(files->paths[i], &row_count, error))
            return false;
        sample_index = row_count > max_row_count ? i : sample_index;
        max_row_count = BE_MAX(max_row_count, row_count);
    }
    be_source sample;
    if (!be_source_open(&sample, files->paths[sample_index], error))
        return false;
    const bool is_open = be_table_open(table, &sample, names, error);
    be_source_close(&sample);
    table->rows.source = NULL;
    table->files = files;
    table->failed = !is_open || !open_next_file(table, error);
    return !table->failed;
}

void be_table_close(be_table *table) {
    close_file(table);
    be_string_free(&table->file_stem);
    be_row_tokenizer_free(&table->rows);
    be_arena_free(&table->arena);
    table->header = NULL;
}

/* Tables joined with `cat` keep each one's header. */
static bool repeats_header(const be_table *table) {
    if (!table->header || table->rows.filled_count != table->width)
        return false;
    for (size_t i = table->width; i-- > 0;) {
        const char *text = table->rows.cells[i].text;
        if (*text != *table->header[i] || strcmp(text, table->header[i]) != 0)
            return false;
    }
    return true;
}

static bool fail_row_width(const be_table *table, boxeval_error *error) {
    const size_t count = table->rows.filled_count;
    (void)be_fail(error, "%zu value%s where the table has %zu column%s; %s", count, be_pluralize(count),
                  table->width, be_pluralize(table->width),
                  count < table->width ? "complete or remove the row"
                                       : "put quotes around any value that contains the delimiter");
    return be_table_fail(table, error);
}

/* Also past the end of one of several files. */
static bool advance_row(be_table *table, boxeval_error *error) {
    while (!be_row_tokenizer_next(&table->rows, error))
        if (table->rows.failed || !table->files || table->next_file == table->files->count ||
            (table->failed = !open_next_file(table, error)))
            return false;
    return true;
}

bool be_table_next(be_table *table, boxeval_error *error) {
    be_row_tokenizer *rows = &table->rows;
    while (!table->failed && advance_row(table, error)) {
        const bool is_header = repeats_header(table);
        table->expects_header &= !is_header;
        if (is_header || (rows->line < table->first_line && (!table->files || table->expects_header)))
            continue;
        if (table->expects_header) {
            table->failed = true;
            return be_fail(error, "the header differs from that of the other tables in the directory; give "
                                  "them the same columns, or give one file") ||
                   be_table_fail(table, error);
        }
        if (rows->filled_count <= table->width && rows->count >= table->min_width)
            return true;
        table->failed = !table->skips_malformed_rows && !fail_row_width(table, error) &&
                        !be_record_error(table->error_list, BE_CODE_MALFORMED_ROW, error);
    }
    table->failed |= rows->failed;
    return false;
}

bool be_table_fail(const be_table *table, boxeval_error *error) {
    return be_fail_at(error, "%s:%zu", table->rows.source->name, table->rows.line);
}

bool be_table_parse_localized_number(const be_table *table, size_t column, double *value,
                                     boxeval_error *error) {
    const char *text = be_table_get_cell(table, column).text;
    double comma_value;
    const bool parses_with_point = be_parse_localized_number(text, '.', value),
               parses_with_comma = be_parse_localized_number(text, ',', &comma_value);
    if (parses_with_comma && (!parses_with_point || table->decimal_mark == ','))
        *value = comma_value;
    const bool is_ambiguous = parses_with_point && parses_with_comma && *value != comma_value &&
                              !table->decimal_mark && strchr(text, ',');
    if ((parses_with_point || parses_with_comma) && !is_ambiguous)
        return true;
    if (is_ambiguous)
        (void)be_fail(error,
                      "the comma in \"%s\" may be a decimal or a thousands separator; write it with a point",
                      text);
    else if (*text)
        (void)be_fail(error, "\"%.60s\" is not a finite number; fix or remove the row", text);
    else
        (void)be_fail(error, "the number is missing; complete or remove the row");
    if (table->header && column < table->width)
        be_error_prefix(error, "column \"%.60s\"", table->header[column]);
    else
        be_error_prefix(error, "column %zu", column + 1);
    return be_table_fail(table, error);
}

bool be_table_parse_dimension(const be_table *table, size_t column, double *value, boxeval_error *error) {
    const be_cell cell = be_table_get_cell(table, column);
    const bool has_thousands_separator =
        cell.length == strlen("1.920") && (cell.text[1] == '.' || cell.text[1] == ',');
    return (has_thousands_separator &&
            be_parse_localized_number(cell.text, cell.text[1] == '.' ? ',' : '.', value)) ||
           be_table_parse_number(table, column, value, error);
}
