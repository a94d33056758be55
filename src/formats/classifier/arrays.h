/* A classifier's labels and scores from arrays in memory. */
#ifndef BE_FORMATS_CLASSIFIER_ARRAYS_H
#define BE_FORMATS_CLASSIFIER_ARRAYS_H

#include <boxeval/classify.h>

#include "formats/classifier/classification_data.h"

/* The caller frees `data` even after a failure. */
[[nodiscard]] bool be_read_classifier_arrays(be_classification_data *data,
                                             const boxeval_classifier_arrays *arrays, boxeval_error *error);

#endif
