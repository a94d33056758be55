/* Measuring predictions for the decisions in rules.h. Copies are marked with be_mark_rows, for the caller to
 * remove. */
#ifndef BE_DETECT_RUNS_RUNS_H
#define BE_DETECT_RUNS_RUNS_H

#include "detect/runs/blocks.h"
#include "model/row_set.h"

/* Both add the images that have marked rows to `images`. */
[[nodiscard]] bool be_mark_exact_copies(const be_block_index *index, be_examples *images,
                                        boxeval_error *error);
[[nodiscard]] bool be_mark_repeated_images(const be_block_index *index, be_examples *images,
                                           boxeval_error *error);

/* Sets `is_sorted` to whether all rows, or those of each class, are sorted by score across images. */
[[nodiscard]] bool be_detect_score_order(const be_block_index *index, bool *is_sorted, boxeval_error *error);

be_pass_statistics be_measure_passes(const be_block_index *index);

/* Adds the images that show an appended run to `images`, and none if there is no such run. */
[[nodiscard]] bool be_find_appended_run(const be_block_index *index, be_examples *images,
                                        boxeval_error *error);

typedef struct be_shard_overlap {
    bool is_one_run;
    be_examples copies,
        conflicts;      /* images that a later shard repeats: with the same rows, and with others */
    uint32_t shards[2]; /* of the first conflict, or else of a copy */
} be_shard_overlap;

/* Shard i ends before row `ends[i]`. Marks the copies. */
[[nodiscard]] bool be_find_shard_overlap(be_shard_overlap *overlap, be_dataset *predictions,
                                         const size_t *ends, size_t shard_count, const be_options *options,
                                         boxeval_error *error);

#endif
