/* Reading the files of one run into one dataset. */
#ifndef BE_FORMATS_SHARDS_H
#define BE_FORMATS_SHARDS_H

#include "model/options.h"

/* Several paths are shards of one run. The caller frees the dataset even after a failure. */
[[nodiscard]] bool be_read_predictions(be_dataset *predictions, const char *const *paths, size_t count,
                                       const be_options *options, boxeval_error *error);

#endif
