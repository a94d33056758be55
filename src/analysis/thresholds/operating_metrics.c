#include "analysis/thresholds/operating_metrics.h"

#include "base/error.h"

static void compute_level_metrics(be_operating_metrics *metrics, const be_detections *detections,
                                  be_level level, const be_cost_params *cost_params) {
    be_counts total = {};
    be_metric_means means = {};
    for (size_t c = 0; c < detections->evaluation->eval_set->class_count; c++) {
        const be_threshold_curve *curve = &detections->classes[c].by_level[level];
        const be_counts counts = be_count_at_threshold(curve, metrics->classes[c].confidence);
        metrics->classes[c].by_level[level] = be_compute_curve_metrics(curve, counts, cost_params);
        if (curve->positive_count > 0)
            be_add_to_means(&means, &metrics->classes[c].by_level[level], 1);
        if (level == BE_BOX_LEVEL || be_is_pooled_class(detections, c))
            total = be_add_counts(total, counts);
    }
    metrics->micro.by_level[level] =
        be_compute_curve_metrics(&detections->pooled.by_level[level], total, cost_params);
    metrics->macro.by_level[level] = be_compute_means(&means);
}

bool be_compute_operating_metrics_at(be_operating_metrics *metrics, const be_detections *detections,
                                     double confidence, const double *class_confidences,
                                     const be_cost_params *cost_params, boxeval_error *error) {
    const size_t class_count = detections->evaluation->eval_set->class_count;
    *metrics = (be_operating_metrics){.classes = be_alloc(class_count, sizeof *metrics->classes)};
    if (!metrics->classes)
        return be_fail_memory(error);
    metrics->micro.confidence = metrics->macro.confidence = class_confidences ? NAN : confidence;
    for (size_t c = 0; c < class_count; c++)
        metrics->classes[c].confidence = class_confidences ? class_confidences[c] : confidence;
    compute_level_metrics(metrics, detections, BE_BOX_LEVEL, cost_params);
    compute_level_metrics(metrics, detections, BE_IMAGE_LEVEL, cost_params);
    return true;
}

bool be_compute_operating_metrics(be_operating_metrics *metrics, const be_evaluation *evaluation,
                                  boxeval_error *error) {
    *metrics = (be_operating_metrics){};
    const double confidence = be_get_operating_confidence(evaluation);
    be_detections detections;
    const bool ok =
        be_compute_detection_curves(&detections, evaluation, error) &&
        be_compute_operating_metrics_at(metrics, &detections, confidence, NULL, &BE_NO_COST_PARAMS, error);
    be_detections_free(&detections);
    return ok;
}

void be_operating_metrics_free(be_operating_metrics *metrics) {
    free(metrics->classes);
    metrics->classes = NULL;
}
