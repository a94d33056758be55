/* Applying detect/runs to the predictions that were read, in any format. */
#ifndef BE_FORMATS_RUNS_H
#define BE_FORMATS_RUNS_H

#include "model/options.h"

/* What was removed. Initialize with {}. */
typedef struct be_removed_copies {
    size_t row_count;
    be_examples images;
} be_removed_copies;

/* For the rows of one argument, which are the dataset's last and start at `first_row`: removes copies of an
 * image's rows, and fails if a different run was appended. */
[[nodiscard]] bool be_check_single_run(be_dataset *predictions, const char *path, size_t first_row,
                                       const be_options *options, be_removed_copies *removed,
                                       boxeval_error *error);

/* For several arguments, where shard i ends before row `ends[i]`: removes the images that a sampler repeated,
 * and fails if the shards overlap in any other way. */
[[nodiscard]] bool be_check_shards(be_dataset *predictions, const char *const *paths, const size_t *ends,
                                   size_t shard_count, const be_options *options, be_removed_copies *removed,
                                   boxeval_error *error);

void be_add_removed_copies_note(be_dataset *predictions, const be_removed_copies *removed);

/* be_check_single_run and its note, for predictions that come from memory. */
[[nodiscard]] bool be_check_run_in_memory(be_dataset *predictions, const be_options *options,
                                          boxeval_error *error);

#endif
