/* Merging spelling variants of class names, if no list declares the classes. */
#ifndef BE_FORMATS_CLASS_NAME_VARIANTS_H
#define BE_FORMATS_CLASS_NAME_VARIANTS_H

#include "model/dataset.h"

/* Merges names that be_fold_class_name equates, under the most frequent spelling. No
 * class can be added afterwards. */
[[nodiscard]] bool be_merge_case_variants(be_dataset *ground_truth, boxeval_error *error);

/* Whether be_merge_case_variants applies to `dataset`. */
bool be_merges_case_variants(const be_dataset *dataset);
/* An index in `keys` that is equal for the names that it merges. BE_NONE if memory runs out. */
uint32_t be_intern_class_spelling(be_intern *keys, const char *name);

#endif
