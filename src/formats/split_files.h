/* Splits that only the names of JSON files declare, as in COCO's `annotations` directory. */
#ifndef BE_FORMATS_SPLIT_FILES_H
#define BE_FORMATS_SPLIT_FILES_H

#include "base/directory.h"
#include "model/options.h"

/* If `files` has a JSON file for each split, fills dataset->split_names and dataset->split, and sets `*path`
 * to the selected one. Otherwise sets it to NULL. */
[[nodiscard]] bool be_choose_split_file(be_dataset *dataset, const char *directory, const be_listing *files,
                                        const be_options *options, const char **path, boxeval_error *error);

#endif
