/* The image and class ids of tables, which are text until every row is read. */
#ifndef BE_FORMATS_TABLES_IDS_H
#define BE_FORMATS_TABLES_IDS_H

#include "model/dataset.h"

/* "007" and "7.0" are the id 7. The dataset owns the result, which is NULL after an error. */
const char *be_normalize_id(be_dataset *dataset, const char *text, bool *is_text, boxeval_error *error);

/* Whether every class name is an integer, and so is an id. */
bool be_has_integer_classes(const be_dataset *dataset);
/* Whether some class has both a name and an id, and they differ. */
bool be_has_distinct_class_ids(const be_class *classes, size_t count);
/* Replaces such names with ids. */
[[nodiscard]] bool be_convert_classes_to_ids(be_dataset *dataset, boxeval_error *error);

#endif
