/* Lists of class names. */
#ifndef BE_FORMATS_CLASS_NAMES_H
#define BE_FORMATS_CLASS_NAMES_H

#include <boxeval/common.h>

#include "base/streams.h"
#include "formats/yolo/data_yaml.h"
#include "model/dataset.h"

/* Reads a data.yaml, or a .names or .txt file with one name per line. The arena owns the list, which is never
 * empty. */
[[nodiscard]] bool be_read_class_names(const char *path, const be_stream *streams, be_arena *arena,
                                       const char ***names, size_t *count, boxeval_error *error);

/* Declares the classes 0, 1, 2... of a dataset that numbers them by index, with their names if there are any.
 */
[[nodiscard]] bool be_declare_classes(be_dataset *dataset, const be_class_list *classes,
                                      boxeval_error *error);

#endif
