/* One class's matches in one area range, reduced to what resampling needs: the image of each true and false
 * positive, in ranked order. */
#ifndef BE_ANALYSIS_COMPARE_RANKED_MATCHES_H
#define BE_ANALYSIS_COMPARE_RANKED_MATCHES_H

#include "analysis/compare/sample_weights.h"
#include "metrics/evaluation.h"

/* Disables unrolling, so that GCC vectorizes the loop as a whole. */
#define BE_FOR_EACH_RESAMPLE(i)                                                                              \
    _Pragma("GCC unroll 1") for (size_t i = 0; (i) < BE_RESAMPLE_BATCH_SIZE; (i)++)

/* An image occurs once for each instance that it contributes. Initialize with {}. */
typedef struct be_image_list {
    uint32_t *images;
    size_t count, capacity;
} be_image_list;

static inline bool be_image_list_add(be_image_list *list, uint32_t image) {
    if (!BE_RESERVE(list->images, list->capacity, list->count + 1))
        return false;
    list->images[list->count++] = image;
    return true;
}

/* A prediction that is not a false positive at every threshold, or that is tied with a true positive. */
typedef struct be_ranked_match {
    uint64_t tp, fp; /* a bit for each threshold */
    uint32_t image, rank;
    uint32_t cumulative_fp; /* the preceding entries of `fp_images` */
    /* The count of preceding items with the same score and image. Copies of an image are consecutive, so such
     * a run repeats as a unit: TP, FP, TP, FP. */
    uint32_t tie_index;
} be_ranked_match;

/* Initialize with {}. */
typedef struct be_ranked_matches {
    be_image_list object_images, fp_images;
    be_ranked_match *items;
    size_t count, capacity;
    uint32_t max_tp_rank;
    uint64_t tp_thresholds; /* a bit for each threshold that has a true positive */
    /* Those of `tp_thresholds` whose results differ from the previous threshold's. */
    uint64_t distinct_thresholds;
} be_ranked_matches;

/* Fills `items` and `fp_images`, with images indexed by `common_image`. False if allocation fails. */
bool be_build_ranked_matches(be_ranked_matches *matches, const be_evaluation *evaluation, size_t class_index,
                             size_t range, const uint32_t *common_image);
void be_ranked_matches_free(be_ranked_matches *matches);

/* The entries of `fp_images` that affect AP. For most methods, those after the last item do not. */
static inline size_t be_count_effective_fp(const be_ranked_matches *matches, be_ap_method ap_method) {
    return ap_method == BE_AP_TRAPEZOID_RAMP || ap_method == BE_AP_RAW_TRAPEZOID ? matches->fp_images.count
           : matches->count ? matches->items[matches->count - 1].cumulative_fp
                            : 0;
}

/* Whether `a` and `b` have the same metrics in every resample, judging by their contents. */
bool be_are_matches_equivalent(const be_ranked_matches *a, const be_ranked_matches *b,
                               be_ap_method ap_method);

/* The metrics in each resample of a batch. They are meaningless where the object count is 0. */
typedef struct be_resampled_metrics {
    alignas(64) int32_t object_counts[BE_RESAMPLE_BATCH_SIZE];
    const double *ap[BE_MAX_THRESHOLDS]; /* thresholds with the same results share a row of `areas` */
    double areas[BE_MAX_THRESHOLDS][BE_RESAMPLE_BATCH_SIZE],
        miss_rate[BE_MAX_THRESHOLDS][BE_RESAMPLE_BATCH_SIZE];
    /* The mean over the thresholds, at extra_max_dets and then max_dets; see be_get_recall_row. */
    double recall[BE_MAX_DETS_VALUES + 3][BE_RESAMPLE_BATCH_SIZE];
} be_resampled_metrics;

/* The row of `recall` for a `limit` index. In a rare class, most limits exclude no true positive. */
static inline size_t be_get_recall_row(const be_ranked_matches *matches, const be_eval_params *params,
                                       size_t limit) {
    return limit < params->extra_max_dets_count && matches->max_tp_rank >= params->extra_max_dets[limit]
               ? limit
               : params->extra_max_dets_count;
}

typedef void be_weighted_ap_kernel(be_resampled_metrics *result, const be_ranked_matches *matches,
                                   const be_eval_params *params, const be_sample_weights *weights);
BE_DECLARE_KERNEL(be_weighted_ap_kernel, be_compute_weighted_ap);

/* For BE_AP_RAW_TRAPEZOID, after be_compute_weighted_ap: sets `ap` and `miss_rate`. `image_counts` is the
 * size of each resample. */
typedef void be_raw_curve_kernel(be_resampled_metrics *result, const be_ranked_matches *matches,
                                 const be_eval_params *params, const int32_t *image_counts,
                                 const be_sample_weights *weights);
BE_DECLARE_KERNEL(be_raw_curve_kernel, be_compute_raw_curve);

/* Sums the weights of the images in `list`, for each resample of a batch. */
typedef void be_sum_weights_kernel(int32_t sums[BE_RESAMPLE_BATCH_SIZE], const be_image_list *list,
                                   const be_sample_weights *weights);
BE_DECLARE_KERNEL(be_sum_weights_kernel, be_sum_weights);

#endif
