/* Finding the column that divides a table of boxes into splits, and selecting one split. */
#ifndef BE_FORMATS_TABLES_SPLIT_COLUMN_H
#define BE_FORMATS_TABLES_SPLIT_COLUMN_H

#include "formats/reader.h"
#include "formats/tables/box_rows.h"

/* Sets columns->at[BE_COLUMN_SPLIT] and the dataset's splits. `*split` is NULL if every row is to be read. */
[[nodiscard]] bool be_select_table_split(be_dataset *dataset, be_box_columns *columns, const be_table *table,
                                         const be_input *input, const be_options *options, const char **split,
                                         boxeval_error *error);

#endif
