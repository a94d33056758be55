/* All parameters of an evaluation. A protocol sets them, and the user's options override them. */
#ifndef BE_METRICS_PARAMS_H
#define BE_METRICS_PARAMS_H

#include "geometry/iou_type.h"
#include "match/match_params.h"
#include "metrics/precision.h"
#include "metrics/registry.h"

constexpr size_t BE_AREA_ALL = 0; /* the index of the range "all"; other ranges are found by name */
constexpr size_t BE_MAX_PROTOCOL_METRICS = 24;
/* TIDE: a prediction that overlaps no object this much is on background. No analysis reads lower overlaps. */
constexpr double BE_BACKGROUND_IOU = 0.1;

/* A confusion matrix with a separate, class-agnostic matching. All zero to reuse the evaluation's matches. */
typedef struct be_confusion_params {
    double iou, confidence; /* exclusive lower bounds, compared in single precision */
    bool iou_inclusive;     /* an IoU equal to `iou` also pairs */
    /* A prediction considers only its highest-overlap object, which keeps its highest-overlap prediction.
     * Otherwise each prediction matches the best unmatched object, in descending score order. */
    bool by_overlap;
    /* Images whose unpaired predictions are not counted. */
    bool skips_unpaired_images; /* with objects, but no pair */
    bool skips_empty_images;    /* without objects */
} be_confusion_params;

/* Rules that change or exclude instances before they are matched. Ranks need match.limits_per_image. */
typedef struct be_preprocess_params {
    uint32_t max_class_dets;        /* of each class over all images; 0 for no limit */
    bool excludes_in_regions;       /* the boxes that lie at least half in the union of the ignore regions */
    bool ranks_in_file_order;       /* max_dets keeps an image's first rows, whatever their scores */
    bool clips_boxes;               /* to their image */
    bool orders_images_by_position; /* for equal scores */
} be_preprocess_params;

typedef struct be_release_range {
    const char *before, *after;
} be_release_range;

typedef struct be_eval_params {
    char name[48]; /* the protocol as requested, such as "ultralytics" */
    /* What `name` resolved to, such as "ultralytics@8.4.255": a protocol name whose meaning never changes. */
    const char *rule_set;
    /* Set if `name` is an untested release between two that differ. It gets the rules of the earlier. */
    be_release_range unverified_range;
    const be_iou_type *iou_type;
    be_geometry_params geometry;
    be_pred_area pred_area; /* the default of that option */
    be_preprocess_params preprocess;
    /* Here the thresholds and ranges may make more than BE_MAX_LANES lanes; they then take several passes. */
    be_match_params match;
    be_ap_method ap_method;
    /* A class's AP is the running sum of each sample over the sample count, and mAP the mean of a running sum
     * of those. Otherwise both are NumPy's pairwise means of the samples. */
    bool sums_sequentially;
    /* With sums_sequentially: a class without counted objects adds an AP of 0 to mAP over all areas, instead
     * of being excluded. be_evaluate counts these classes; slices and resamples keep that count. */
    bool scores_empty_classes;
    size_t empty_class_count;
    bool
        weights_classes_by_images; /* in the means of AP and AR: by the count of images that have the class */
    bool has_miss_rate;            /* `metrics` lists BE_METRIC_MR2 */
    /* Set by preprocessing: recall at extra_max_dets is from separate matchings, which are not stored. */
    bool rematches_limits;
    const double *recalls; /* ascending; if set, replaces the recall points of `ap_method` */
    size_t recall_count;
    uint32_t extra_max_dets[BE_MAX_DETS_VALUES +
                            2]; /* ascending, below match.max_dets; recall is also reported at these */
    size_t extra_max_dets_count;
    /* The AP and AR metrics, in the order of the report. Those that the params cannot provide are undefined.
     */
    const be_metric_spec *metrics;
    size_t metric_count; /* at most BE_MAX_PROTOCOL_METRICS, before the ranges below are applied */
    /* The user's names of the area ranges after "all". Their metrics replace the list's metrics by area. */
    const be_range_name *range_names;
    size_t range_name_count;

    size_t operating_threshold; /* the index of the IoU at which precision, recall and F1 are taken */
    double confidence;          /* of the operating point; NaN for the best F1 */
    /* Ultralytics: precision and recall are linearly interpolated between predictions, and the best F1 is
     * that of a smoothed curve. Otherwise they are ratios of counts. */
    bool interpolate_operating_point;
    bool keep_scores;   /* the score at each recall point */
    bool skips_metrics; /* the evaluation has its match stores, but no ranking and no metrics */
    be_confusion_params confusion;
} be_eval_params;

static inline double be_get_operating_iou(const be_eval_params *params) {
    return params->match.thresholds[params->operating_threshold];
}

static inline bool be_is_weighted_metric(const be_eval_params *params, be_metric_id id) {
    return params->weights_classes_by_images && (id == BE_METRIC_AP || id == BE_METRIC_AR);
}

/* The count of precision values for each class, area range and threshold. */
static inline size_t be_get_point_count(const be_eval_params *params) {
    return params->recalls ? params->recall_count : be_get_sample_count(params->ap_method);
}

/* The index of an IoU threshold, or threshold_count if it is not in use. */
static inline size_t be_find_threshold(const be_match_params *params, double iou) {
    size_t index = 0;
    while (index < params->threshold_count && params->thresholds[index] != iou)
        index++;
    return index;
}

#endif
