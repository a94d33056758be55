/* Groups of correlated images, such as the frames of a video, that the bootstrap samples as units. */
#ifndef BE_ANALYSIS_COMPARE_GROUPS_H
#define BE_ANALYSIS_COMPARE_GROUPS_H

#include "model/options.h"

typedef struct be_image_groups {
    /* The group of each image, numbered in order of first appearance. NULL if no group has two images, so
     * that single images are resampled. */
    uint32_t *group_indices;
    size_t count;
    const char *source; /* "sequence", "folder", "table" or the name of a field; never a path */
} be_image_groups;

/* Groups by `options->group_by`, or else by the sequences that the data declares. An image without a group
 * forms its own group. `arena` owns the result. */
[[nodiscard]] bool be_group_images(be_image_groups *groups, const be_image *images, size_t image_count,
                                   const be_options *options, be_notes *notes, be_arena *arena,
                                   boxeval_error *error);

/* Accumulates objects by group. Start with `object_counts` zeroed, one for each group, and the rest 0. */
typedef struct be_group_sizes {
    uint32_t *object_counts;
    double sum, square_sum;
} be_group_sizes;

static inline void be_add_group_object(be_group_sizes *sizes, uint32_t group_index) {
    sizes->sum++;
    sizes->square_sum += 2.0 * sizes->object_counts[group_index]++ + 1;
}

/* Kish's effective sample size, rounded: ten equal groups count as 10, and one that dominates as 1. */
static inline size_t be_count_effective_groups(const be_group_sizes *sizes) {
    return sizes->sum > 0 ? (size_t)(sizes->sum * sizes->sum / sizes->square_sum + 0.5) : 0;
}

#endif
