/* The metric registry. A be_metric_info defines a metric once; a be_metric_spec applies it at a level, an IoU
 * threshold, an area range and a detection limit. Every output is a list of specs or ids. */
#ifndef BE_METRICS_REGISTRY_H
#define BE_METRICS_REGISTRY_H

#include <stddef.h>
#include <stdint.h>

#include "metrics/rates.h"
#include "model/options.h"

typedef enum be_metric_id : uint8_t {
    BE_METRIC_TP,
    BE_METRIC_FP,
    BE_METRIC_FN,
    BE_METRIC_TN,
    BE_METRIC_ACCURACY,
    BE_METRIC_PRECISION,
    BE_METRIC_RECALL,
    BE_METRIC_F1,
    BE_METRIC_SPECIFICITY,
    BE_METRIC_FPR,
    BE_METRIC_FNR,
    BE_METRIC_FDR,
    BE_METRIC_FPPI,
    BE_METRIC_F_BETA,
    BE_METRIC_COST,
    BE_METRIC_PROJECTED_PRECISION,
    BE_METRIC_EXPECTED_FP,
    BE_METRIC_ROC_AUC,
    BE_METRIC_AVERAGE_PRECISION,
    BE_METRIC_LOG_AVERAGE_MISS_RATE,
    BE_BINARY_METRIC_COUNT, /* the ids above apply to any binary decision; those below to an evaluation */
    BE_METRIC_AP = BE_BINARY_METRIC_COUNT,
    BE_METRIC_AR,
    BE_METRIC_MR2,
    BE_METRIC_CONFIDENCE,
    BE_METRIC_COUNT
} be_metric_id;

/* Optional inputs of a metric, as bits. */
typedef enum be_metric_input : uint8_t {
    BE_INPUT_CURVE = 1 << 0, /* the counts at every confidence threshold */
    /* The fields of be_cost_params. */
    BE_INPUT_BETA = 1 << 1,
    BE_INPUT_COSTS = 1 << 2,
    BE_INPUT_PREVALENCE = 1 << 3,
    BE_INPUT_NEGATIVES = 1 << 4,
} be_metric_input;

/* `image_count` is 0 unless the counts are of boxes. The result is NaN where undefined. */
typedef double be_metric_formula(be_counts counts, double image_count, const be_cost_params *params);

typedef struct be_metric_info {
    const char *name;                /* in JSON and CSV */
    const char *title, *short_title; /* of a row and of a column */
    be_metric_formula *compute;      /* NULL unless the counts at one confidence determine the metric */
    bool higher_is_better;
    bool is_fraction; /* lies in 0..1 */
    bool is_count;    /* an integer, which has no class mean */
    bool is_threshold;
    bool counts_backgrounds; /* depends on the number of images without objects; fppi is rescaled instead */
    uint8_t inputs;          /* be_metric_input bits */
} be_metric_info;

extern const be_metric_info be_metric_infos[BE_METRIC_COUNT];

/* Whether the metric is taken at one confidence threshold. */
static inline bool be_depends_on_confidence(const be_metric_info *info) {
    return info->compute != NULL;
}

/* Reports show a row of AP metrics and a row of AR metrics. MR-2 is in the first. */
static inline be_metric_id be_get_metric_row(be_metric_id id) {
    return id == BE_METRIC_MR2 ? BE_METRIC_AP : id;
}

/* NaN for a metric that `rates` lacks. */
static inline double be_get_rate(const be_rates *rates, be_metric_id id) {
    return id == BE_METRIC_PRECISION ? rates->precision
           : id == BE_METRIC_RECALL  ? rates->recall
           : id == BE_METRIC_F1      ? rates->f1
                                     : NAN;
}

/* False if the metric needs a field that `params` leaves unset. */
bool be_is_metric_available(be_metric_id id, const be_cost_params *params);

typedef enum be_level : uint8_t {
    BE_BOX_LEVEL,
    /* For one class, an image is positive if it has a counted object, and its score is that of its best
     * prediction. It is excluded if it has only ignored objects, or is not annotated for the class. */
    BE_IMAGE_LEVEL,
    BE_LEVEL_COUNT
} be_level;

/* Every field but `id` may be zero. */
typedef struct be_metric_spec {
    const char *custom_name; /* NULL for the registry's; read it with be_get_metric_name */
    be_metric_id id;

    double iou;             /* AP and AR: 0 for the mean over all IoU thresholds */
    const char *area_range; /* AP and AR: a range's name; NULL for the first, "all" */
    uint32_t max_dets;      /* AR: 0 for the evaluation's own limit */
    char frequency;         /* restricts the mean to the classes with this LVIS frequency */

    bool is_micro; /* overall, it comes from the pooled counts and is not a class mean */
    be_level level;
    const char *custom_title; /* NULL for the registry's short title */
} be_metric_spec;

static inline const char *be_get_metric_name(const be_metric_spec *spec) {
    return spec->custom_name ? spec->custom_name : be_metric_infos[spec->id].name;
}

static inline const char *be_get_area_range_name(const be_metric_spec *spec) {
    return spec->area_range ? spec->area_range : BE_ALL_AREAS.name;
}

static inline const char *be_get_metric_title(const be_metric_spec *spec) {
    return spec->custom_title ? spec->custom_title : be_metric_infos[spec->id].short_title;
}

/* The metrics that every evaluation has, overall and for each class, as indices of be_class_metric_specs. */
enum {
    BE_CLASS_MAP,
    BE_CLASS_MAP50,
    BE_CLASS_MAP75,
    BE_CLASS_PRECISION,
    BE_CLASS_RECALL,
    BE_CLASS_F1,
    BE_CLASS_METRIC_COUNT
};
extern const be_metric_spec be_class_metric_specs[BE_CLASS_METRIC_COUNT];

static inline const char *be_get_class_metric_name(size_t index) {
    return be_get_metric_name(&be_class_metric_specs[index]);
}

/* A detector's metrics at a confidence threshold, in the order of the `thresholds` report. */
constexpr size_t BE_DETECTOR_METRIC_COUNT = 24;
extern const be_metric_spec be_detector_metrics[BE_DETECTOR_METRIC_COUNT];

/* NULL if there is none of that name. `compare` is strcmp or be_casecmp. */
const be_metric_spec *be_find_detector_metric(const char *name, int (*compare)(const char *, const char *));

/* In the order of the `classify` report. */
constexpr size_t BE_CLASSIFIER_METRIC_COUNT = 18;
extern const be_metric_id be_classifier_metrics[BE_CLASSIFIER_METRIC_COUNT];

#endif
