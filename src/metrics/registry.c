#include "metrics/registry.h"

/* Defines a be_metric_formula. */
#define FORMULA(name, expression)                                                                            \
    static double name([[maybe_unused]] be_counts counts, [[maybe_unused]] double image_count,               \
                       [[maybe_unused]] const be_cost_params *params) {                                      \
        return expression;                                                                                   \
    }

/* Bayes' rule: recall and the false positive rate carry over to another prevalence; precision does not. */
static double project_precision(double recall, double fpr, double prevalence) {
    return be_divide_or_nan(prevalence * recall, prevalence * recall + (1 - prevalence) * fpr);
}

FORMULA(get_tp, counts.tp)
FORMULA(get_fp, counts.fp)
FORMULA(get_fn, counts.fn)
FORMULA(get_tn, counts.tn)
FORMULA(compute_accuracy,
        be_divide_or_nan(counts.tp + counts.tn, counts.tp + counts.fp + counts.fn + counts.tn))
FORMULA(compute_precision, be_compute_rates(counts.tp, counts.fp, counts.fn).precision)
FORMULA(compute_recall, be_compute_rates(counts.tp, counts.fp, counts.fn).recall)
FORMULA(compute_f1, be_compute_rates(counts.tp, counts.fp, counts.fn).f1)
FORMULA(compute_specificity, be_divide_or_nan(counts.tn, counts.fp + counts.tn))
FORMULA(compute_fpr, be_divide_or_nan(counts.fp, counts.fp + counts.tn))
FORMULA(compute_fnr, be_divide_or_nan(counts.fn, counts.tp + counts.fn))
FORMULA(compute_fdr, be_divide_or_nan(counts.fp, counts.tp + counts.fp))
FORMULA(compute_fppi, be_divide_or_nan(counts.fp, image_count))
FORMULA(compute_f_beta, be_compute_f_beta(counts, params->beta))
FORMULA(compute_cost, be_compute_cost(counts, params))
FORMULA(compute_projected_precision,
        project_precision(compute_recall(counts, image_count, params),
                          compute_fpr(counts, image_count, params), params->prevalence))
FORMULA(compute_expected_fp, be_divide_or_nan(params->negatives *counts.fp, counts.fp + counts.tn))

#define SCORE .higher_is_better = true, .is_fraction = true
#define ERROR_RATE .is_fraction = true
#define CURVE .counts_backgrounds = true, .inputs = BE_INPUT_CURVE

// clang-format off
const be_metric_info be_metric_infos[] = {
    [BE_METRIC_TP] = {"tp", "True positives", "TP", get_tp, .higher_is_better = true, .is_count = true},
    [BE_METRIC_FP] = {"fp", "False positives", "FP", get_fp, .is_count = true},
    [BE_METRIC_FN] = {"fn", "False negatives", "FN", get_fn, .is_count = true},
    [BE_METRIC_TN] = {"tn", "True negatives", "TN", get_tn, .higher_is_better = true, .is_count = true,
                      .counts_backgrounds = true},
    [BE_METRIC_ACCURACY] = {"accuracy", "Accuracy", "Accuracy", compute_accuracy, SCORE,
                            .counts_backgrounds = true},
    [BE_METRIC_PRECISION] = {"precision", "Precision", "Precision", compute_precision, SCORE},
    [BE_METRIC_RECALL] = {"recall", "Recall", "Recall", compute_recall, SCORE},
    [BE_METRIC_F1] = {"f1", "F1", "F1", compute_f1, SCORE},
    [BE_METRIC_SPECIFICITY] = {"specificity", "Specificity", "Specificity", compute_specificity, SCORE,
                               .counts_backgrounds = true},
    [BE_METRIC_FPR] = {"fpr", "False positive rate", "FPR", compute_fpr, ERROR_RATE,
                       .counts_backgrounds = true},
    [BE_METRIC_FNR] = {"fnr", "False negative rate", "FNR", compute_fnr, ERROR_RATE},
    [BE_METRIC_FDR] = {"fdr", "False discovery rate", "FDR", compute_fdr, ERROR_RATE},
    [BE_METRIC_FPPI] = {"fppi", "False positives per image", "FPPI", .compute = compute_fppi},
    [BE_METRIC_F_BETA] = {"f_beta", "F-beta", "F-beta", compute_f_beta, SCORE, .inputs = BE_INPUT_BETA},
    [BE_METRIC_COST] = {"cost", "Cost", "Cost", compute_cost, .inputs = BE_INPUT_COSTS},
    [BE_METRIC_PROJECTED_PRECISION] = {"precision_at_prevalence", "Projected precision", "Projected P",
                                       compute_projected_precision, SCORE, .inputs = BE_INPUT_PREVALENCE},
    [BE_METRIC_EXPECTED_FP] = {"expected_false_alarms", "Expected false positives", "Expected FP", compute_expected_fp,
                               .inputs = BE_INPUT_NEGATIVES},
    /* These three are integrals in analysis/thresholds/threshold_curve.c. */
    [BE_METRIC_ROC_AUC] = {"roc_auc", "ROC AUC", "AUC", SCORE, CURVE},
    [BE_METRIC_AVERAGE_PRECISION] = {"average_precision", "Average precision", "AP", SCORE, CURVE},
    [BE_METRIC_LOG_AVERAGE_MISS_RATE] = {"log_average_miss_rate", "Log-average miss rate", "LAMR", ERROR_RATE,
                                         CURVE},
    /* These three are means of the be_pr_arrays in metrics/summary.c. */
    [BE_METRIC_AP] = {"mAP", "Average Precision", "AP", SCORE},
    [BE_METRIC_AR] = {"AR", "Average Recall", "AR", SCORE},
    [BE_METRIC_MR2] = {"MR-2", "Miss rate", "MR-2", ERROR_RATE, .counts_backgrounds = true},
    [BE_METRIC_CONFIDENCE] = {"confidence", "Confidence", "Confidence", SCORE, .is_threshold = true},
};
// clang-format on

bool be_is_metric_available(be_metric_id id, const be_cost_params *params) {
    const unsigned missing = (isnan(params->beta) ? BE_INPUT_BETA : 0) |
                             (isnan(params->fp_cost) ? BE_INPUT_COSTS : 0) |
                             (isnan(params->prevalence) ? BE_INPUT_PREVALENCE : 0) |
                             (isnan(params->negatives) ? BE_INPUT_NEGATIVES : 0);
    return !(be_metric_infos[id].inputs & missing);
}

const be_metric_spec be_class_metric_specs[] = {
    [BE_CLASS_MAP] = {.id = BE_METRIC_AP},
    [BE_CLASS_MAP50] = {"mAP50", BE_METRIC_AP, .iou = 0.5},
    [BE_CLASS_MAP75] = {"mAP75", BE_METRIC_AP, .iou = 0.75},
    [BE_CLASS_PRECISION] = {.id = BE_METRIC_PRECISION},
    [BE_CLASS_RECALL] = {.id = BE_METRIC_RECALL},
    [BE_CLASS_F1] = {.id = BE_METRIC_F1},
};

#define BOX(metric) .id = BE_METRIC_##metric, .is_micro = true, .level = BE_BOX_LEVEL
#define IMAGE(metric) .id = BE_METRIC_##metric, .is_micro = true, .level = BE_IMAGE_LEVEL

const be_metric_spec be_detector_metrics[] = {
    {BOX(TP)},
    {BOX(FP)},
    {BOX(FN)},
    {BOX(PRECISION), .custom_title = "P"},
    {BOX(RECALL), .custom_title = "R"},
    {BOX(F1)},
    {BOX(F_BETA)},
    {BOX(FDR)},
    {"miss_rate", BOX(FNR), .custom_title = "Miss"},
    {BOX(FPPI)},
    {BOX(LOG_AVERAGE_MISS_RATE)},
    {BOX(COST)},

    {"image_tp", IMAGE(TP)},
    {"image_fp", IMAGE(FP)},
    {"image_fn", IMAGE(FN)},
    {"image_tn", IMAGE(TN)},
    {"image_precision", IMAGE(PRECISION), .custom_title = "P"},
    {"image_recall", IMAGE(RECALL), .custom_title = "R"},
    {"image_fpr", IMAGE(FPR)},
    {"image_specificity", IMAGE(SPECIFICITY)},
    {"image_accuracy", IMAGE(ACCURACY)},
    {"image_roc_auc", IMAGE(ROC_AUC)},
    {IMAGE(PROJECTED_PRECISION)},
    {IMAGE(EXPECTED_FP)},
};

const be_metric_spec *be_find_detector_metric(const char *name, int (*compare)(const char *, const char *)) {
    for (size_t i = 0; i < BE_DETECTOR_METRIC_COUNT; i++)
        if (compare(be_get_metric_name(&be_detector_metrics[i]), name) == 0)
            return &be_detector_metrics[i];
    return NULL;
}

const be_metric_id be_classifier_metrics[] = {
    BE_METRIC_TP,
    BE_METRIC_FN,
    BE_METRIC_FP,
    BE_METRIC_TN,
    BE_METRIC_ACCURACY,
    BE_METRIC_PRECISION,
    BE_METRIC_RECALL,
    BE_METRIC_F1,
    BE_METRIC_F_BETA,
    BE_METRIC_SPECIFICITY,
    BE_METRIC_FPR,
    BE_METRIC_FNR,
    BE_METRIC_FDR,
    BE_METRIC_ROC_AUC,
    BE_METRIC_AVERAGE_PRECISION,
    BE_METRIC_COST,
    BE_METRIC_PROJECTED_PRECISION,
    BE_METRIC_EXPECTED_FP,
};
