/* The contribution of one class of one evaluation to each overall metric, on resampled images. */
#ifndef BE_ANALYSIS_COMPARE_RESAMPLE_H
#define BE_ANALYSIS_COMPARE_RESAMPLE_H

#include "analysis/compare/ranked_matches.h"

/* An evaluation, with its objects grouped by class. */
typedef struct be_resampler {
    const be_evaluation *evaluation;
    const uint32_t *common_image; /* the index of each image in the sample weights */
    uint32_t *object_rows;        /* class c has those from class_start[c] up to class_start[c + 1] */
    uint32_t *class_start;
    uint64_t skipped_ranges; /* a bit for each area range whose metrics are not needed, and stay NaN */
} be_resampler;

/* `arena` owns the arrays. False if allocation fails. */
bool be_prepare_resampler(be_resampler *resampler, const be_evaluation *evaluation,
                          const uint32_t *common_image, be_arena *arena);

static inline uint32_t be_get_common_image(const be_resampler *resampler, const be_sort_item *item) {
    return resampler->common_image[resampler->evaluation->passes[0].matches.image[item->index]];
}

typedef struct be_class_matches {
    const be_resampler *resampler;
    size_t class_index;
    /* The indices of the evaluation's metrics. The class counts in the first `resampled_count`. */
    uint8_t metric_order[BE_MAX_METRICS];
    size_t resampled_count;
    be_ranked_matches area_ranges[BE_MAX_AREA_RANGES];
    /* For each range, the one whose curves give its metrics: BE_AREA_ALL if it is equivalent, as it often is
     * in a rare class, or else itself. */
    uint8_t source_ranges[BE_MAX_AREA_RANGES];
    be_image_list class_images;         /* each once; only with weights_classes_by_images */
    be_image_list tp_images, fp_images; /* at the operating point */
    be_sweep operating_sweep;           /* positioned at the operating point */
} be_class_matches;

/* False if allocation fails. The caller frees `matches` even on failure. */
bool be_build_class_matches(be_class_matches *matches, const be_resampler *resampler, size_t class_index);
void be_class_matches_free(be_class_matches *matches);

/* A be_average for each resample of a batch, as columns. Initialize with {}. */
typedef struct be_batch_means {
    double sums[BE_RESAMPLE_BATCH_SIZE], counts[BE_RESAMPLE_BATCH_SIZE];
} be_batch_means;

/* Writes the value of `metric` in each resample, after be_add_class_values for every class. */
void be_finish_means(double values[BE_RESAMPLE_BATCH_SIZE], const be_batch_means *means,
                     const be_eval_params *params, const be_summary_metric *metric);

/* Replaces a class's `precisions` with their be_get_macro_precision_term, in the resamples that have its
 * objects. In the others its recall is NaN, which the sum propagates without a branch. */
static inline void be_convert_to_macro_terms(double *restrict precisions, const double *restrict recalls) {
    for (size_t i = 0; i < BE_RESAMPLE_BATCH_SIZE; i++)
        precisions[i] = be_get_macro_precision_term(precisions[i]) + 0 * recalls[i];
}

typedef void be_resample_class_kernel(double (*values)[BE_RESAMPLE_BATCH_SIZE],
                                      const be_class_matches *matches, const be_sample_weights *weights);
BE_DECLARE_KERNEL(be_resample_class_kernel, be_resample_class_batch);
typedef void be_add_class_kernel(be_batch_means *means, const double *values, const be_summary_metric *metric,
                                 const be_class_matches *matches, const be_sample_weights *weights);
BE_DECLARE_KERNEL(be_add_class_kernel, be_add_class_batch);

/* Fills values[metric][resample] for the evaluation's metrics. NaN where the class is excluded from the mean,
 * as when none of its objects was sampled. */
static inline void be_resample_class(double (*values)[BE_RESAMPLE_BATCH_SIZE],
                                     const be_class_matches *matches, const be_sample_weights *weights) {
    BE_CHOOSE_KERNEL(be_resample_class_batch, matches->resampler->evaluation->runtime.isa)(values, matches,
                                                                                           weights);
}

/* The value of be_metric_samples.is_ap. */
static inline bool be_has_envelope_bias(const be_eval_params *params, be_metric_id id) {
    return id == BE_METRIC_AP && params->ap_method != BE_AP_RAW_TRAPEZOID;
}

/* Adds the `values` of be_resample_class for one `metric` to its mean in each resample, with the class's
 * weight there. */
static inline void be_add_class_values(be_batch_means *means, const double *values,
                                       const be_summary_metric *metric, const be_class_matches *matches,
                                       const be_sample_weights *weights) {
    BE_CHOOSE_KERNEL(be_add_class_batch, matches->resampler->evaluation->runtime.isa)(means, values, metric,
                                                                                      matches, weights);
}

#endif
