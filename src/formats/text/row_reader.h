/* Reading the rows of per-image text files in the format that detect/row_format.h detects. */
#ifndef BE_FORMATS_TEXT_ROW_READER_H
#define BE_FORMATS_TEXT_ROW_READER_H

#include "base/source.h"
#include "detect/row_format.h"
#include "formats/text/row.h"
#include "model/options.h"

/* One image's rows. */
typedef struct be_text_file {
    const char *path;
    uint32_t image;
    const be_source *source; /* where the file is already open */
} be_text_file;

/* Loads a file as padded text without NUL bytes. */
[[nodiscard]] bool be_load_text_file(be_window *text, const be_text_file *file, boxeval_error *error);

/* Completes `format` from the first rows. Fails if they are predictions that cannot be scored. */
[[nodiscard]] bool be_find_row_format(be_row_format *format, const be_text_file *files, size_t count,
                                      const be_options *options, boxeval_error *error);

typedef struct be_row_content {
    be_box box;
    double score;          /* NaN for a label */
    size_t geometry_count; /* the leading numbers: those of a polygon, or of the box and any keypoints */
    bool is_polygon;
} be_row_content;

/* Validates a row, and outputs its content. */
[[nodiscard]] bool be_read_text_row(const be_row_format *format, const be_text_row *row,
                                    be_row_content *content, boxeval_error *error);

#endif
