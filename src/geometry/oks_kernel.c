#include "geometry/oks.h"

BE_INLINE double compute_distance(double position, double low, double high) {
    const double above_low = BE_MAX(position, low);
    return position - BE_MIN(above_low, high);
}

BE_INLINE double add_lanes(const double lanes[static BE_POSE_BLOCK_POINTS]) {
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}

double BE_KERNEL(be_compute_oks)(const be_query_block *query, const be_target_block *target,
                                 size_t block_count, double min_oks) {
    double exponents[BE_MAX_KEYPOINTS], clamped_sums[BE_POSE_BLOCK_POINTS] = {},
                                        counts[BE_POSE_BLOCK_POINTS] = {};
    for (size_t block = 0; block < block_count; block++, query++, target++) {
#pragma GCC unroll 1
        for (size_t i = 0; i < BE_POSE_BLOCK_POINTS; i++) {
            const double dx = compute_distance(query->x[i], target->low.x[i], target->high.x[i]),
                         dy = compute_distance(query->y[i], target->low.y[i], target->high.y[i]),
                         exponent = (dx * dx + dy * dy) * target->sigma_weights[i] * target->area_weight;
            exponents[block * BE_POSE_BLOCK_POINTS + i] = target->labels[i] != 0 ? exponent : INFINITY;
            clamped_sums[i] += BE_MIN(exponent, 4.0) * target->labels[i];
            counts[i] += target->labels[i];
        }
    }
    /* exp(-x) is convex, so it is below the chord 1 - 0.245 x up to x = 4, and below 0.02 from there on. */
    const double clamped_sum = add_lanes(clamped_sums), count = add_lanes(counts);
    if (clamped_sum == 0)
        return 1;
    if (count - 0.245 * clamped_sum < min_oks * count)
        return 0;
    for (size_t i = 0; i < block_count * BE_POSE_BLOCK_POINTS; i++)
        exponents[i] = be_compute_exp(-exponents[i]);
    double sum = 0;
    for (size_t i = 0; i < block_count * BE_POSE_BLOCK_POINTS; i++)
        sum += exponents[i];
    return sum / count;
}
