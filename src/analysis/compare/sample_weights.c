#include "analysis/compare/sample_weights.h"

#include "base/intern.h"

/* Each resample has a separate SplitMix64 stream. */
void be_sample_images(be_sample_weights *weights, size_t image_count, uint32_t seed, size_t batch) {
    memset(weights, 0, image_count * sizeof *weights);
    for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++) {
        uint64_t state = be_mix_bits((uint64_t)seed << 32 | (batch * BE_RESAMPLE_BATCH_SIZE + i));
        for (size_t sample = 0; sample < image_count; sample++) {
            const uint64_t bits = be_mix_bits(state += UINT64_C(0x9e3779b97f4a7c15));
            weights[(size_t)((unsigned __int128)bits * image_count >> 64)].counts[i]++;
        }
    }
}

void be_sample_groups(be_sample_weights *weights, const uint32_t *group_indices, size_t group_count,
                      size_t image_count, uint32_t seed, size_t batch) {
    be_sample_images(weights, group_count, seed, batch);
    for (size_t image = image_count; image--;) /* backwards, so no group's record is overwritten before use */
        weights[image] = weights[group_indices[image]];
}

be_sample_weights be_sample_poisson(uint64_t key, uint32_t seed, size_t batch) {
    constexpr double zero_probability = 0.36787944117144233; /* 1 / e */
    be_sample_weights weights = {};
    for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++) {
        const uint64_t bits =
            be_mix_bits(key ^ be_mix_bits((uint64_t)seed << 32 | (batch * BE_RESAMPLE_BATCH_SIZE + i)));
        double probability = zero_probability, remainder = (double)(bits >> 32) * 0x1p-32;
        while (remainder >= probability) {
            remainder -= probability;
            probability /= ++weights.counts[i];
        }
    }
    return weights;
}
