#include "analysis/errors/calibration.h"

static bool has_out_of_range_scores(const be_evaluation *evaluation) {
    for (size_t c = 0; c < evaluation->eval_set->class_count; c++) {
        const be_sweep sweep = be_start_operating_sweep(evaluation, c);
        if (sweep.first < sweep.end &&
            (be_get_key_value(sweep.first->key) > 1 || be_get_key_value(sweep.end[-1].key) < 0))
            return true;
    }
    return false;
}

/* Accumulates sums in each bin's `mean_score` and `precision`; the caller divides them by `count`. */
static void add_class(be_calibration *result, be_sweep sweep) {
    for (be_calibration_bin *bin = result->bins + BE_CALIBRATION_BIN_COUNT; bin-- > result->bins;) {
        const uint64_t last_key = be_make_descending_key(bin->low);
        double score_sum = 0, min_score = INFINITY;
        sweep.tp_count = sweep.fp_count = 0;
        while (sweep.next < sweep.end && sweep.next->key <= last_key) {
            const uint32_t previous_count = sweep.tp_count + sweep.fp_count;
            be_sweep_step(&sweep);
            if (sweep.tp_count + sweep.fp_count != previous_count) {
                min_score = be_get_key_value(sweep.next[-1].key);
                score_sum += min_score;
            }
        }
        bin->count += sweep.tp_count + sweep.fp_count;
        bin->precision += sweep.tp_count;
        bin->mean_score += score_sum;
        if (min_score < INFINITY)
            result->min_score = fmin(result->min_score, min_score);
    }
}

be_calibration be_compute_calibration(const be_evaluation *evaluation) {
    be_calibration result = {.mce = NAN, .min_score = NAN, .iou = be_get_operating_iou(&evaluation->params)};
    for (size_t i = 0; i < BE_CALIBRATION_BIN_COUNT; i++)
        result.bins[i] = (be_calibration_bin){.low = (double)i / BE_CALIBRATION_BIN_COUNT,
                                              .high = (double)(i + 1) / BE_CALIBRATION_BIN_COUNT};
    const size_t class_count = has_out_of_range_scores(evaluation) ? 0 : evaluation->eval_set->class_count;
    for (size_t c = 0; c < class_count; c++)
        add_class(&result, be_start_operating_sweep(evaluation, c));
    double weighted_gap_sum = 0;
    for (be_calibration_bin *bin = result.bins; bin < result.bins + BE_CALIBRATION_BIN_COUNT; bin++) {
        weighted_gap_sum += fabs(bin->precision - bin->mean_score);
        bin->precision = be_divide_or_nan(bin->precision, (double)bin->count);
        bin->mean_score = be_divide_or_nan(bin->mean_score, (double)bin->count);
        result.mce = fmax(result.mce, fabs(bin->precision - bin->mean_score));
        result.count += bin->count;
    }
    result.ece = be_divide_or_nan(weighted_gap_sum, (double)result.count);
    return result;
}
