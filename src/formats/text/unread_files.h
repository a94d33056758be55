/* Checking the unread files of a directory of predictions against the ground truth's names. */
#ifndef BE_FORMATS_TEXT_UNREAD_FILES_H
#define BE_FORMATS_TEXT_UNREAD_FILES_H

#include "formats/reader.h"

/* The image's name without directories or extension, or else its id. Not NUL-terminated. */
be_interned be_get_image_stem(const be_image *image);

typedef bool be_read_predicate(const char *path);

/* Checks the files of a directory that `is_read` rejects and that could contain predictions. One that is
 * named after an image or a class without a file of its own is an error, and the others are named in a
 * note. */
[[nodiscard]] bool be_check_unread_files(be_dataset *predictions, const be_input *input,
                                         be_read_predicate *is_read, boxeval_error *error);

#endif
