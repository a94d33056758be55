/* A table with a box in each row and named columns, Open Images' among them. */
#ifndef BE_FORMATS_TABLES_BOX_TABLE_H
#define BE_FORMATS_TABLES_BOX_TABLE_H

#include "formats/reader.h"
#include "formats/tables/table.h"

be_probe be_is_box_table;
be_reader be_read_box_table;
/* Reads files of one image each. Without an image column, the file's stem is the image. */
[[nodiscard]] bool be_read_box_table_files(be_dataset *dataset, const be_input *input,
                                           const be_table_files *files, const be_options *options,
                                           boxeval_error *error);

#endif
