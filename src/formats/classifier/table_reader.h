/* Opening a classifier's table with the columns that detect/label_columns.h detects. */
#ifndef BE_FORMATS_CLASSIFIER_TABLE_READER_H
#define BE_FORMATS_CLASSIFIER_TABLE_READER_H

#include "detect/label_columns.h"
#include "formats/tables/table.h"

typedef struct be_label_reader {
    be_classification_data *data;
    const be_source *source;
    const be_column_choice *choice;
    be_table table;
    be_label_columns columns;
    be_reparse_hints hints;
} be_label_reader;

/* Opens the table at its first row of data. The caller closes it, and frees `columns.arena`, even after a
 * failure. */
[[nodiscard]] bool be_open_label_table(be_label_reader *reader, boxeval_error *error);
/* Rewinds to that row. */
[[nodiscard]] bool be_rewind_label_table(be_label_reader *reader, boxeval_error *error);

static inline be_label_context be_make_label_context(const be_label_reader *reader) {
    return (be_label_context){reader->data, reader->choice, &reader->columns, be_get_header(&reader->table)};
}

#endif
