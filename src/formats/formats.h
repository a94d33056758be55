/* Reading any supported file or directory into a dataset. The format is recognized from the content. */
#ifndef BE_FORMATS_FORMATS_H
#define BE_FORMATS_FORMATS_H

#include "base/source.h"
#include "model/options.h"

/* Takes an empty dataset, which the caller frees even after a failure. */
[[nodiscard]] bool be_read_ground_truth(be_dataset *ground_truth, const char *path, const be_options *options,
                                        boxeval_error *error);
/* Appends the predictions of one file or directory. */
[[nodiscard]] bool be_read_prediction_path(be_dataset *predictions, const char *path,
                                           const be_options *options, boxeval_error *error);
/* Reads a CSV table, or else COCO JSON, from a source that has no path. */
[[nodiscard]] bool be_read_content(be_dataset *dataset, const be_source *source, const be_options *options,
                                   boxeval_error *error);
/* Assigns the names from --names to classes that have only an index. */
[[nodiscard]] bool be_apply_class_names(be_dataset *dataset, const be_options *options, boxeval_error *error);

#endif
