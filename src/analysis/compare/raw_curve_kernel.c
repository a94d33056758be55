/* Computes BE_AP_RAW_TRAPEZOID and MR-2 for a batch of resamples at once. Neither has an envelope, so each
 * copy of a true positive contributes, in one forward scan. */
#include "analysis/compare/ranked_matches.h"
#include "metrics/miss_rate.h"

typedef int32_t batch_counts[BE_RESAMPLE_BATCH_SIZE];

typedef struct raw_curve {
    batch_counts tp, fp;
    batch_counts fp_limits[BE_MISS_RATE_POINT_COUNT], limited_tp[BE_MISS_RATE_POINT_COUNT];
    double area[BE_RESAMPLE_BATCH_SIZE];
} raw_curve;

/* Adds the match's copy at index `copy`, in the resamples that have it. */
BE_INLINE void add_copy(raw_curve *restrict curve, const be_ranked_match *match, size_t threshold,
                        const be_sample_weights *restrict weights, int32_t copy) {
    if (match->fp >> threshold & 1)
        BE_FOR_EACH_RESAMPLE(i) {
            curve->fp[i] += copy < weights->counts[i];
        }
    if (!(match->tp >> threshold & 1))
        return;
    BE_FOR_EACH_RESAMPLE(i) {
        const int32_t is_present = copy < weights->counts[i];
        curve->area[i] += is_present * be_compute_trapezoid_height(curve->tp[i], curve->tp[i] + curve->fp[i]);
        curve->tp[i] += is_present;
    }
}

/* Call before the false positive counts rise. */
BE_INLINE void update_limited_tp(raw_curve *curve) {
    for (size_t point = 0; point < BE_MISS_RATE_POINT_COUNT; point++)
        BE_FOR_EACH_RESAMPLE(i) {
            curve->limited_tp[point][i] =
                curve->fp[i] < curve->fp_limits[point][i] ? curve->tp[i] : curve->limited_tp[point][i];
        }
}

static void add_false_positives(raw_curve *curve, const be_image_list *images,
                                const be_sample_weights *weights) {
    batch_counts sums;
    update_limited_tp(curve);
    BE_KERNEL(be_sum_weights)(sums, images, weights);
    BE_FOR_EACH_RESAMPLE(i) {
        curve->fp[i] += sums[i];
    }
}

static void scan_matches(raw_curve *curve, const be_ranked_matches *matches, size_t threshold,
                         const be_sample_weights *weights) {
    uint32_t fp_end = 0;
    for (size_t first = 0, end = 0; first < matches->count; first = end) {
        const be_ranked_match *run = &matches->items[first];
        for (end = first + 1; end < matches->count && matches->items[end].tie_index;)
            end++;
        if (fp_end < run->cumulative_fp)
            add_false_positives(
                curve, &(be_image_list){matches->fp_images.images + fp_end, run->cumulative_fp - fp_end, 0},
                weights);
        fp_end = run->cumulative_fp;
        int32_t copy_count = 0;
        BE_FOR_EACH_RESAMPLE(i) {
            copy_count = BE_MAX(copy_count, weights[run->image].counts[i]);
        }
        for (int32_t copy = 0; copy < copy_count; copy++)
            for (const be_ranked_match *match = run; match < matches->items + end; match++) {
                if (match->fp >> threshold & 1)
                    update_limited_tp(curve);
                add_copy(curve, match, threshold, &weights[run->image], copy);
            }
    }
    update_limited_tp(curve);
}

void BE_KERNEL(be_compute_raw_curve)(be_resampled_metrics *result, const be_ranked_matches *matches,
                                     const be_eval_params *params, const int32_t *image_counts,
                                     const be_sample_weights *weights) {
    for (size_t t = 0; t < params->match.threshold_count; t++) {
        raw_curve curve = {};
        for (size_t point = 0; point < BE_MISS_RATE_POINT_COUNT; point++)
            for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++)
                curve.fp_limits[point][i] =
                    (int32_t)be_get_mr2_fp_limit(point, (size_t)BE_MAX(image_counts[i], 1));
        scan_matches(&curve, matches, t, weights);
        result->ap[t] = result->areas[t];
        for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++) {
            const double object_count = BE_MAX(result->object_counts[i], 1);
            double rates[BE_MISS_RATE_POINT_COUNT];
            for (size_t point = 0; point < BE_MISS_RATE_POINT_COUNT; point++)
                rates[point] = 1 - curve.limited_tp[point][i] / object_count;
            result->areas[t][i] = curve.area[i] / object_count;
            result->miss_rate[t][i] = be_average_miss_rates(rates);
        }
    }
}
