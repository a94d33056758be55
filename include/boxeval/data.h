/* Ground truth and one set of predictions, loaded and joined. Data never changes once loaded, so any number
 * of threads may evaluate it at once. */
#ifndef BOXEVAL_DATA_H
#define BOXEVAL_DATA_H

#include <boxeval/options.h>

typedef struct boxeval_data boxeval_data;

/* Reads files or directories in any supported format; "-" is standard input. Several prediction paths are
 * shards of one run. */
BOXEVAL_API boxeval_data *boxeval_load(const char *ground_truth, const char *const *predictions,
                                       size_t prediction_count, const boxeval_options *options,
                                       boxeval_error *error);

/* Reads other predictions for the ground truth of `first`, which has to outlive the
 * result. The ground truth is read again only if these predictions have masks or keypoints and those of
 * `first` do not. The options are those of `first`. */
BOXEVAL_API boxeval_data *boxeval_load_beside(const boxeval_data *first, const char *const *predictions,
                                              size_t prediction_count, boxeval_error *error);

/* Free every result that was created from `data` first. */
BOXEVAL_API void boxeval_data_free(boxeval_data *data);

#endif
