/* Distinguishing label files from the other text files of a directory. */
#ifndef BE_FORMATS_TEXT_LABEL_FILES_H
#define BE_FORMATS_TEXT_LABEL_FILES_H

#include "base/error.h"
#include "base/memory.h"

/* Whether a file in a directory of labels is one, and not a list of names or images or a README. */
bool be_is_label_file(const char *path);
/* Whether a text file is empty or has a box as its first row. */
[[nodiscard]] bool be_starts_with_box(const char *path, bool *is_box, boxeval_error *error);

/* Whether an image, or a directory of images, has any label file. */
bool be_has_labels(be_arena *arena, const char *path);

#endif
