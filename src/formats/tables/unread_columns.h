/* Checking that no column of a table of boxes that could change the result is skipped. */
#ifndef BE_FORMATS_TABLES_UNREAD_COLUMNS_H
#define BE_FORMATS_TABLES_UNREAD_COLUMNS_H

#include "formats/tables/box_rows.h"

/* Reads the rows of `split` (NULL for all) from the table's source, if a column's name requires it. May
 * change `columns`: class names beside class numbers become the class, and box sizes stop being the image
 * size. */
[[nodiscard]] bool be_check_unread_columns(be_box_columns *columns, const be_table *table, const char *split,
                                           bool is_ground_truth, const be_options *options,
                                           boxeval_error *error);

#endif
