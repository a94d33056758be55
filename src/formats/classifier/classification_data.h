/* Reading a classifier's table. */
#ifndef BE_FORMATS_CLASSIFIER_CLASSIFICATION_DATA_H
#define BE_FORMATS_CLASSIFIER_CLASSIFICATION_DATA_H

#include "base/source.h"
#include "detect/label_columns.h"

/* The caller frees `data` even after a failure. */
[[nodiscard]] bool be_read_classification_data(be_classification_data *data, const be_source *source,
                                               const be_column_choice *choice, boxeval_error *error);
void be_classification_data_free(be_classification_data *data);

#endif
