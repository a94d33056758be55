/* An evaluation set evaluated with one be_eval_params: the stored matches that analyses read, and the
 * metrics. */
#ifndef BE_METRICS_EVALUATION_H
#define BE_METRICS_EVALUATION_H

#include "metrics/accumulate.h"
#include "metrics/rates.h"

/* A protocol's list, AP and AR of named ranges, AR at each of extra_max_dets, the confidence and the class
 * metrics. */
constexpr size_t BE_MAX_METRICS =
    BE_MAX_PROTOCOL_METRICS + 2 * BE_MAX_AREA_RANGES + (BE_MAX_DETS_VALUES + 2) + 1 + BE_CLASS_METRIC_COUNT;

#define BE_ALL_THRESHOLDS SIZE_MAX

/* A spec resolved against an evaluation's params, and its mean over the classes that have objects in its area
 * range. */
typedef struct be_summary_metric {
    const char *name;
    be_metric_spec spec;
    bool is_defined;  /* false if the params lack its IoU threshold, area range or detection limit */
    size_t threshold; /* an index, or BE_ALL_THRESHOLDS */
    size_t area_range;
    size_t max_dets_index; /* an index of extra_max_dets, or their count for match.max_dets */
    double value;
} be_summary_metric;

typedef struct be_class_metrics {
    double ap, ap50, ap75; /* NaN without objects */
    be_rates rates;        /* at the operating point, as are the counts */
    uint32_t tp, fp, fn;
} be_class_metrics;

typedef struct be_evaluation {
    const be_eval_set *eval_set;
    be_iou_view *view; /* if set, it is owned and contains `eval_set` */
    be_eval_set
        *edited_boxes; /* for NMS or mask areas; if set, it is `eval_set`, and it and its arena are owned */
    be_eval_set *preprocessed; /* the same, with its notes; a copy of either of the above if they are set */
    /* Of a run's primary IoU type: the borrowed evaluations of the other types. */
    const struct be_evaluation *further_types[BE_MAX_IOU_TYPES - 1];
    size_t further_type_count;
    be_eval_params params;
    be_runtime runtime;

    /* Range r is range r % ranges_per_pass of passes[r / ranges_per_pass]. Up to 16 thresholds take one pass.
     */
    be_ranking passes[BE_MAX_AREA_RANGES];
    size_t ranges_per_pass;
    be_pr_arrays *pr_arrays; /* [class * range_count + range] */

    be_summary_metric metrics[BE_MAX_METRICS]; /* in the order of the report */
    size_t metric_count;
    be_class_metrics *classes;
    double confidence; /* of the operating point; NaN if there are no predictions to select it from */
    be_rates rates;    /* the class means at the operating point */
    be_arena arena;
} be_evaluation;

/* The caller frees `evaluation` even on failure, and before `eval_set`. */
[[nodiscard]] bool be_evaluate(be_evaluation *evaluation, const be_eval_set *eval_set,
                               const be_eval_params *params, const be_runtime *runtime, boxeval_error *error);
void be_evaluation_free(be_evaluation *evaluation);

/* The matching of be_evaluate. `stores` has a zeroed element for each pass, and the caller frees them even on
 * failure. */
size_t be_get_pass_count(const be_eval_params *params);
[[nodiscard]] bool be_match_passes(be_match_store *stores, const be_eval_set *eval_set,
                                   const be_eval_params *params, const be_runtime *runtime,
                                   boxeval_error *error);

/* Evaluates what `filter` selects from the stores of `original`, without matching. The match parameters of
 * `params` are those of `original`, except for the max_dets of `filter` and possibly a lower
 * area_range_count. */
[[nodiscard]] bool be_evaluate_filtered(be_evaluation *evaluation, const be_evaluation *original,
                                        const be_eval_params *params, const be_match_filter *filter,
                                        boxeval_error *error);

/* `evaluation` itself at index 0, then its further types. NULL if `index` is out of range. */
static inline const be_evaluation *be_get_type_evaluation(const be_evaluation *evaluation, size_t index) {
    return !index                                    ? evaluation
           : index <= evaluation->further_type_count ? evaluation->further_types[index - 1]
                                                     : NULL;
}

/* If `*name` starts with one of the run's IoU types, as "segm.mAP" does, advances it past the dot and returns
 * that type's evaluation. Otherwise returns `evaluation`. */
const be_evaluation *be_split_metric_name(const be_evaluation *evaluation, const char **name);

/* NULL if there is no metric of that name. */
const be_summary_metric *be_find_metric(const be_evaluation *evaluation, const char *name);
/* NaN if there is no metric of that name. */
double be_get_metric_value(const be_evaluation *evaluation, const char *name);
/* The metric with the id, IoU threshold, area range and detection limit of `spec`, whatever its name. NULL if
 * it is unlisted or undefined. */
const be_summary_metric *be_find_metric_by_spec(const be_evaluation *evaluation, const be_metric_spec *spec);
/* NaN if undefined for the class. */
double be_get_class_metric(const be_evaluation *evaluation, size_t class_index,
                           const be_summary_metric *metric);

static inline const be_class_counts *be_get_class_counts(const be_evaluation *evaluation,
                                                         size_t class_index) {
    return &evaluation->passes[0].matches.classes[class_index];
}

/* The overall metrics in the form of one class: counts are totals, and rates are class means. */
be_class_metrics be_get_overall_metrics(const be_evaluation *evaluation);

static inline uint32_t be_get_object_count(const be_evaluation *evaluation, size_t class_index) {
    return be_get_class_counts(evaluation, class_index)->object_counts[BE_AREA_ALL];
}

static inline bool be_metric_includes_class(const be_summary_metric *metric, const be_class *category) {
    return !metric->spec.frequency || metric->spec.frequency == category->frequency;
}

/* The weight of a class in the mean of a metric. */
static inline double be_get_class_weight(const be_evaluation *evaluation, size_t class_index,
                                         be_metric_id id) {
    return be_is_weighted_metric(&evaluation->params, id)
               ? be_get_class_counts(evaluation, class_index)->image_count
               : 1;
}

/* Whether the class adds an AP of 0 to mAP. */
static inline bool be_is_scored_empty_class(const be_eval_params *params, const be_class *category,
                                            const be_class_counts *counts) {
    return params->scores_empty_classes && !category->is_supercategory && !counts->object_counts[BE_AREA_ALL];
}

/* The count of classes without objects that the mean of `metric` includes, with a value of 0. */
static inline size_t be_count_zero_terms(const be_eval_params *params, const be_summary_metric *metric) {
    return metric->spec.id == BE_METRIC_AP && metric->area_range == BE_AREA_ALL ? params->empty_class_count
                                                                                : 0;
}

/* The minimum score at the operating point; -INFINITY if no confidence could be selected. */
static inline double be_get_operating_confidence(const be_evaluation *evaluation) {
    return isnan(evaluation->confidence) ? -INFINITY : evaluation->confidence;
}

/* At the operating IoU, over all areas. `matched_object` of the results refers to the same lane. */
static inline be_sweep be_start_operating_sweep(const be_evaluation *evaluation, size_t class_index) {
    be_sweep sweep =
        be_sweep_start(&evaluation->passes[0], class_index, (unsigned)evaluation->params.operating_threshold);
    sweep.bitmap = be_get_operating_bitmap(&evaluation->passes[0], class_index);
    return sweep;
}

#endif
