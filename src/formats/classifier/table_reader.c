#include "formats/classifier/table_reader.h"

#include "base/error.h"

static bool open_table(be_label_reader *reader, boxeval_error *error) {
    be_table *table = &reader->table;
    if (reader->hints.no_names)
        return be_table_open(table, reader->source, NULL, error);
    be_header_names known_names = be_get_label_header_names(reader->choice, false);
    if (!be_table_open(table, reader->source, known_names.names, error))
        return false;
    if (!table->header || be_has_truth_and_output_names(be_get_header(table)))
        return true;
    be_table_close(table);
    known_names = be_get_label_header_names(reader->choice, true);
    return be_table_open(table, reader->source, known_names.names, error);
}

static bool sample_rows(be_table *table, be_column_statistics *statistics, size_t max_rows,
                        boxeval_error *error) {
    size_t row_count = 0;
    for (; row_count < max_rows && be_table_next(table, error); row_count++)
        for (size_t i = 0; i < table->width; i++)
            be_add_label_cell(&statistics[i], be_table_get_cell(table, i).text);
    const char *name = table->rows.source->name;
    if (table->failed && !row_count && !table->header && table->rows.filled_count == 1 && !table->rows.failed)
        return be_fail(error, "%s:%zu: one value above the table; remove it%s", name, table->rows.line,
                       table->width == 2 && table->rows.delimiter == ' '
                           ? ", or add --vpl if it counts rows of two labels, each 0 or 1"
                           : "");
    return !table->failed && (row_count || be_fail(error, "%s: the table has no rows of data", name));
}

bool be_open_label_table(be_label_reader *reader, boxeval_error *error) {
    be_table *table = &reader->table;
    reader->columns = (be_label_columns){};
    if (!open_table(reader, error))
        return false;
    be_column_statistics *statistics =
        be_arena_alloc_zero(&reader->columns.arena, table->width, sizeof *statistics);
    const size_t max_rows =
        reader->hints.sample_all_rows ? SIZE_MAX : be_choose_label_sample_rows(table->width);
    return (statistics || be_fail_memory(error)) && sample_rows(table, statistics, max_rows, error) &&
           be_detect_label_columns(&reader->columns, be_get_header(table), statistics, reader->choice,
                                   reader->hints, error) &&
           be_rewind_label_table(reader, error);
}

bool be_rewind_label_table(be_label_reader *reader, boxeval_error *error) {
    be_table_close(&reader->table);
    if (!open_table(reader, error))
        return false;
    if (reader->hints.skip_first_row)
        (void)be_table_next(&reader->table, error);
    return true;
}
