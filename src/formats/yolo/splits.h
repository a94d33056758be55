/* What the splits of a dataset file contain, without reading their labels. */
#ifndef BE_FORMATS_YOLO_SPLITS_H
#define BE_FORMATS_YOLO_SPLITS_H

#include "detect/paths/resolve.h"
#include "model/options.h"

/* Fills dataset->split_names, sets dataset->split, and returns the split to read. NULL after an error. */
const be_split *be_choose_split(be_dataset *dataset, const be_resolver *resolver, const char *requested,
                                boxeval_error *error);

/* Checks a directory of labels against the dataset file, or the lists such as val.txt, that are near it. If
 * the directory contains several of their splits, sets `*file` to the dataset file, or fails. */
[[nodiscard]] bool be_find_multi_split_config(be_arena *arena, const char *directory,
                                              const be_options *options, const char **file,
                                              boxeval_error *error);

#endif
