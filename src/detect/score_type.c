#include "detect/score_type.h"

#include <float.h>

#include "detect/thresholds.h"

static bool is_near_total(be_value_range sums, double total) {
    return sums.min >= total * (1 - BE_PROBABILITY_SUM_TOLERANCE) &&
           sums.max <= total * (1 + BE_PROBABILITY_SUM_TOLERANCE);
}

be_score_type be_detect_class_score_type(const be_class_score_statistics *statistics) {
    if (statistics->hint == BE_SCORE_HINT_LOGIT)
        return BE_SCORE_TYPE_LOGITS;
    const be_value_range values = statistics->values, sums = statistics->sums;
    const bool is_binary = statistics->column_count == 2, is_nonnegative = values.min >= 0;
    const bool has_constant_sum =
        sums.max - sums.min <= BE_CONSTANT_SCORE_TOLERANCE * (values.max - values.min);
    const bool is_normalized =
        is_nonnegative
            ? has_constant_sum || is_near_total(sums, 1) || is_near_total(sums, 100)
            : (is_binary && has_constant_sum) || (values.max <= 0 && is_near_total(statistics->exp_sums, 1));
    const bool is_one_vs_rest =
        is_nonnegative && (statistics->hint != BE_SCORE_HINT_NONE || (!is_binary && values.max <= 1));
    if (is_normalized || is_one_vs_rest)
        return BE_SCORE_TYPE_RAW;
    if (statistics->difference_separates == statistics->column_separates)
        return BE_SCORE_TYPE_AUTO;
    return statistics->column_separates ? BE_SCORE_TYPE_RAW : BE_SCORE_TYPE_LOGITS;
}

/* The power of ten that represents probability 1; 0 if a score is negative. */
static double compute_scale(const be_score_statistics *statistics) {
    double scale = statistics->all.min >= 0 && statistics->all.max < DBL_MAX / 10;
    while (scale > 0 && scale * (1 + BE_CONSTANT_SCORE_TOLERANCE) < statistics->all.max)
        scale *= 10;
    return scale;
}

static bool reaches_scale(const be_score_statistics *statistics, double value) {
    const double scale = compute_scale(statistics);
    return scale > 0 && value >= scale * (1 - BE_CONFIDENCE_BOUND_TOLERANCE);
}

/* The class with the highest probability has at least 1 / class count. */
static bool fits_argmax_confidence(const be_score_statistics *statistics) {
    return reaches_scale(statistics, statistics->all.min * (double)statistics->label_count);
}

/* At threshold t, a predicted positive has a confidence of at least t, and a negative of at least 1 - t. */
static bool fits_confidence(const be_score_statistics *statistics) {
    return statistics->label_count > 2
               ? fits_argmax_confidence(statistics)
               : reaches_scale(statistics, statistics->positive.min + statistics->negative.min);
}

/* `upper` and `lower` are separated. Whether a confidence can have done that by chance, and would rank the
 * rows of `lower` differently. */
static bool may_be_confidence(const be_score_statistics *statistics, be_value_range upper,
                              be_value_range lower) {
    return fits_argmax_confidence(statistics) &&
           (upper.min == lower.max || (lower.count < BE_MIN_SEPARATED_ROWS && lower.min < lower.max));
}

/* `upper` and `lower` are separated. If the label of `upper` needs a probability p above a threshold past
 * 0.5, the scores of `lower` may be 1 - p for a p that is never far below 0.5. Rows are dense at the
 * threshold, so the correct type leaves only a narrow gap there; rounding can close the other type's gap too.
 */
static bool may_be_confidence_at_high_threshold(const be_score_statistics *statistics, be_value_range upper,
                                                be_value_range lower) {
    const double scale = compute_scale(statistics), rounding_error = BE_CONFIDENCE_BOUND_TOLERANCE * scale;
    const double raw_gap = fmax(upper.min - lower.max, rounding_error),
                 confidence_gap = upper.min - (scale - lower.min);
    if (statistics->label_count != 2 || scale == 0 || lower.min == lower.max ||
        confidence_gap < -BE_CONSTANT_SCORE_TOLERANCE * scale)
        return false;
    if (lower.max > scale / 2)
        return confidence_gap <= BE_SCORE_GAP_FACTOR * raw_gap;
    /* Raw scores at the default threshold fit too, so this needs more evidence than saturated scores give. */
    return lower.count >= BE_MIN_SEPARATED_ROWS && lower.min > rounding_error &&
           BE_SCORE_GAP_FACTOR * confidence_gap <= lower.max - lower.min;
}

/* Every row has the same prediction. Whether raw scores at a threshold of 0.5 would give another, or the
 * column's name suggests another type. */
static bool contradicts_predictions(const be_score_statistics *statistics) {
    const double scale = compute_scale(statistics);
    if (statistics->negative.count)
        return statistics->hint == BE_SCORE_HINT_CONFIDENCE || fits_argmax_confidence(statistics) ||
               (scale > 0 && statistics->all.max > scale / 2);
    return statistics->positive.count && statistics->label_count == 2 && scale == 1 &&
           statistics->all.max < scale / 2;
}

static be_score_type infer_from_agreement(const be_score_statistics *statistics) {
    const bool is_named = statistics->hint == BE_SCORE_HINT_CONFIDENCE;
    const double scale = compute_scale(statistics);
    /* A confidence also agrees with the predictions where most of them are positive. */
    const bool is_too_high = statistics->agreement > BE_MAX_CONFIDENCE_AGREEMENT;
    const bool may_be_margin = is_named ? scale != 1 : scale > 1 && !is_too_high;
    if (fits_confidence(statistics))
        return is_too_high ? BE_SCORE_TYPE_AUTO : BE_SCORE_TYPE_CONFIDENCE;
    if (statistics->agreement >= BE_MIN_RAW_AGREEMENT)
        return may_be_margin ? BE_SCORE_TYPE_AUTO : BE_SCORE_TYPE_RAW;
    return is_named && statistics->agreement > 1 - BE_MIN_RAW_AGREEMENT ? BE_SCORE_TYPE_CONFIDENCE
                                                                        : BE_SCORE_TYPE_AUTO;
}

static be_score_type_choice choose_unless_ambiguous(bool is_ambiguous, be_score_type type) {
    return (be_score_type_choice){.type = is_ambiguous ? BE_SCORE_TYPE_AUTO : type};
}

be_score_type_choice be_detect_score_type(const be_score_statistics *statistics) {
    const be_value_range positive = statistics->positive, negative = statistics->negative;
    if (!positive.count || !negative.count) {
        const bool is_declared = statistics->is_column_explicit && statistics->is_positive_explicit;
        return choose_unless_ambiguous(
            (!statistics->is_column_explicit && contradicts_predictions(statistics)) ||
                (!is_declared && statistics->has_ambiguous_direction),
            BE_SCORE_TYPE_RAW);
    }
    const bool is_increasing = be_is_separated(positive, negative);
    const bool is_decreasing =
        !is_increasing && statistics->label_count == 2 && be_is_separated(negative, positive);
    if (statistics->is_column_explicit)
        return choose_unless_ambiguous(is_decreasing, BE_SCORE_TYPE_RAW);
    if (is_increasing)
        return choose_unless_ambiguous(
            may_be_confidence(statistics, positive, negative) ||
                may_be_confidence_at_high_threshold(statistics, positive, negative),
            BE_SCORE_TYPE_RAW);
    if (is_decreasing)
        return choose_unless_ambiguous(
            may_be_confidence(statistics, negative, positive) ||
                may_be_confidence_at_high_threshold(statistics, negative, positive),
            BE_SCORE_TYPE_INVERTED);
    if (statistics->hint == BE_SCORE_HINT_CONFIDENCE && fits_confidence(statistics))
        return (be_score_type_choice){.type = BE_SCORE_TYPE_CONFIDENCE};
    return isnan(statistics->agreement) ? (be_score_type_choice){.needs_agreement = true}
                                        : (be_score_type_choice){.type = infer_from_agreement(statistics)};
}

double be_choose_score_offset(const be_score_statistics *statistics, be_score_type type) {
    return type == BE_SCORE_TYPE_INVERTED || fits_confidence(statistics) ? compute_scale(statistics)
                                                                         : 2 * fmin(statistics->all.min, 0);
}
