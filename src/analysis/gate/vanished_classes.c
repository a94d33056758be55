#include "analysis/gate/vanished_classes.h"

#define AP_TOLERANCE 1e-9

/* A report has true positives only at its confidence. Below that, an AP above the maximum for fewer true
 * positives implies at least BE_VANISHED_MIN_TP. */
static bool ap_implies_min_tp(const be_baseline_class *saved, be_ap_method ap_method) {
    static const uint32_t no_false_positives[BE_VANISHED_MIN_TP] = {};
    const be_tp_curve fewer_tp = {no_false_positives, BE_VANISHED_MIN_TP - 1, 0, (size_t)saved->object_count};
    const double ap =
        fmax(be_get_saved_metric(&saved->metrics, "mAP50"), be_get_saved_metric(&saved->metrics, "mAP"));
    return ap > be_compute_average_precision(&fewer_tp, ap_method) + AP_TOLERANCE;
}

bool be_has_class_vanished(const be_baseline *baseline, const be_baseline_class *saved,
                           const be_evaluation *candidate, uint32_t class_index) {
    const be_class_metrics *metrics = &candidate->classes[class_index];
    if (metrics->tp || saved->object_count < BE_VANISHED_MIN_TP)
        return false;
    const bool has_other_confidence =
        !isnan(candidate->params.confidence) && candidate->confidence != baseline->confidence;
    if (!has_other_confidence && be_get_saved_metric(&saved->metrics, "tp") >= BE_VANISHED_MIN_TP)
        return true;
    be_sweep sweep = be_start_operating_sweep(candidate, class_index);
    be_sweep_advance_to(&sweep, -INFINITY);
    return !sweep.tp_count && ap_implies_min_tp(saved, candidate->params.ap_method);
}
