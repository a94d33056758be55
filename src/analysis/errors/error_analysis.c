#include "analysis/errors/error_analysis.h"

bool be_analyze_errors(be_error_analysis *analysis, const be_evaluation *evaluation, boxeval_error *error) {
    *analysis =
        (be_error_analysis){.evaluation = evaluation, .calibration = be_compute_calibration(evaluation)};
    be_arena *arena = &analysis->arena;
    be_report_progress(&evaluation->runtime, "Classifying errors", 0, 1);
    return be_compute_tide(&analysis->tide, evaluation, arena, error) &&
           be_count_confusion(&analysis->confusion, evaluation, arena, error) &&
           be_classify_errors(&analysis->labels, evaluation, be_get_operating_confidence(evaluation),
                              error) &&
           be_find_label_issues(&analysis->label_issues, evaluation, &analysis->labels, arena, error) &&
           be_analyze_keypoints(&analysis->keypoint_errors, evaluation, arena, error);
}

void be_error_analysis_free(be_error_analysis *analysis) {
    be_error_labels_free(&analysis->labels);
    be_arena_free(&analysis->arena);
}
