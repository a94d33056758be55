/* Reading many per-image text files at once. */
#ifndef BE_FORMATS_TEXT_FILES_H
#define BE_FORMATS_TEXT_FILES_H

#include "formats/text/row_reader.h"

/* Adds the files' rows in order, and sets the dataset's layout and kind of class id. `format` contains the
 * declared fields. */
[[nodiscard]] bool be_read_text_files(be_dataset *dataset, const be_text_file *files, size_t count,
                                      be_row_format format, const be_options *options, boxeval_error *error);

#endif
