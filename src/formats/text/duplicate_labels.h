/* Duplicate rows of a YOLO label file. They are one object, as in YOLO. */
#ifndef BE_FORMATS_TEXT_DUPLICATE_LABELS_H
#define BE_FORMATS_TEXT_DUPLICATE_LABELS_H

#include "base/intern.h"
#include "model/row_set.h"

static inline double be_hash_label_row(const double *numbers, size_t count) {
    return (double)(be_hash(numbers, count * sizeof *numbers) >> 11);
}

/* Removes the duplicates among one file's objects, which are the last in `instances` and start at `first`.
 * Their area is a hash of their row on entry, and NaN on return. `rows` is reused from call to call. */
[[nodiscard]] bool be_remove_duplicate_labels(be_row_set *rows, be_instances *instances, size_t first,
                                              size_t *dropped_count, boxeval_error *error);

#endif
