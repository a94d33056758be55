/* Sampling images with replacement, for a batch of resamples at a time. */
#ifndef BE_ANALYSIS_COMPARE_SAMPLE_WEIGHTS_H
#define BE_ANALYSIS_COMPARE_SAMPLE_WEIGHTS_H

#include <stddef.h>
#include <stdint.h>

#define BE_RESAMPLE_BATCH_SIZE 32

/* The multiplicity of one image in each resample of a batch. The probability of exceeding 255 is below
 * 1e-500. */
typedef struct be_sample_weights {
    uint16_t counts[BE_RESAMPLE_BATCH_SIZE];
} be_sample_weights;

/* Fills `weights` for each image. A resample depends only on its index, `seed` and `image_count`. */
void be_sample_images(be_sample_weights *weights, size_t image_count, uint32_t seed, size_t batch);
/* Samples whole groups: each image gets the weight of its group. No group index exceeds its image's index. */
void be_sample_groups(be_sample_weights *weights, const uint32_t *group_indices, size_t group_count,
                      size_t image_count, uint32_t seed, size_t batch);
/* Poisson(1) weights that depend only on `key`, for an image that not every model has. */
be_sample_weights be_sample_poisson(uint64_t key, uint32_t seed, size_t batch);

#endif
