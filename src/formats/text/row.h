/* One line of a per-image text file: a class, then numbers. */
#ifndef BE_FORMATS_TEXT_ROW_H
#define BE_FORMATS_TEXT_ROW_H

#include "base/string_buffer.h"

/* Initialize with {}; parsing another line reuses the memory. */
typedef struct be_text_row {
    char *name; /* the class as written, within the line; NULL for a blank line or a comment */
    size_t name_length;
    double class_number; /* NaN if the class is not a number */
    double *numbers;
    size_t count, capacity;
    bool difficult; /* the line ends in that word */
} be_text_row;

/* Parses the line at `*rest`, in padded text that it may modify, and advances `*rest` to the next line, also
 * after an error. */
[[nodiscard]] bool be_parse_text_row(be_text_row *row, char **rest, boxeval_error *error);
void be_text_row_free(be_text_row *row);

#endif
