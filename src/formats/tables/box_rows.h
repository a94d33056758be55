/* The image and the split of each row of a table of boxes. */
#ifndef BE_FORMATS_TABLES_BOX_ROWS_H
#define BE_FORMATS_TABLES_BOX_ROWS_H

#include "detect/box_columns.h"
#include "formats/tables/table.h"

/* Opens `table` again, for a prescan that skips malformed rows. */
[[nodiscard]] bool be_open_prescan(be_table *prescan, const be_table *table, boxeval_error *error);
/* Returns `ok`, or false if reading a row failed. */
[[nodiscard]] bool be_close_prescan(be_table *prescan, bool ok);

/* The video that the current row's frame number refers to; empty if the row names an image instead. */
be_cell be_get_row_video(const be_box_columns *columns, const be_table *table);
/* The key of the current row's image: its name or id, or "VIDEO#FRAME", which is built in
 * `buffer`. */
[[nodiscard]] bool be_get_image_key(const be_box_columns *columns, const be_table *table,
                                    be_string_buffer *buffer, be_cell *key, boxeval_error *error);
/* Fails if an image key is a video file's name, since all its frames would be one image. */
[[nodiscard]] bool be_check_not_video(const char *image_name, boxeval_error *error);
/* True for every row if `split` is NULL. */
bool be_is_row_in_split(const be_box_columns *columns, const be_table *table, const char *split);
/* Whether the current row has neither a box nor a score. */
bool be_is_background_row(const be_box_columns *columns, const be_table *table);

#endif
