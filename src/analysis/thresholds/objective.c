#include "analysis/thresholds/objective.h"

#include <string.h>

#include "base/sort.h"
#include "base/string_buffer.h"

/* A target's title is its text within a sentence. */
static const be_metric_spec objective_metrics[BE_OBJECTIVE_COUNT] = {
    [BE_OBJECTIVE_F1] = {.id = BE_METRIC_F1},
    [BE_OBJECTIVE_F_BETA] = {.id = BE_METRIC_F_BETA},
    [BE_OBJECTIVE_COST] = {.id = BE_METRIC_COST},
    [BE_OBJECTIVE_PRECISION] = {.id = BE_METRIC_PRECISION, .custom_title = "precision"},
    [BE_OBJECTIVE_RECALL] = {.id = BE_METRIC_RECALL, .custom_title = "recall"},
    [BE_OBJECTIVE_FPPI] = {.id = BE_METRIC_FPPI},
    [BE_OBJECTIVE_IMAGE_FPR] = {"image_fpr", BE_METRIC_FPR, .custom_title = "image-level FPR"},
    [BE_OBJECTIVE_FPR] = {.id = BE_METRIC_FPR},
};

const char *be_get_objective_name(be_objective_kind kind) {
    return be_get_metric_name(&objective_metrics[kind]);
}

static bool is_minimized(const be_objective *objective) {
    return !be_metric_infos[objective_metrics[objective->kind].id].higher_is_better;
}

be_objective_kind be_find_objective_kind(const char *name, size_t length) {
    char normalized[16] = "";
    for (size_t i = 0; length < sizeof normalized && i < length; i++)
        normalized[i] = (char)(name[i] == '-' || name[i] == '_' ? '_' : name[i] | 0x20);
    be_objective_kind kind = 0;
    while (kind < BE_OBJECTIVE_COUNT && strcmp(be_get_objective_name(kind), normalized) != 0)
        kind++;
    return kind;
}

static bool is_within_bound(const be_objective *objective, double value) {
    return is_minimized(objective) ? value <= objective->bound : value >= objective->bound;
}

be_target_status be_check_target(const be_objective *objective, const be_binary_metrics *metrics) {
    const be_metric_spec *spec = &objective_metrics[objective->kind];
    if (!be_has_target(objective) ||
        isnan(metrics->values[is_minimized(objective) ? spec->id : BE_METRIC_RECALL]))
        return BE_TARGET_NOT_APPLICABLE;
    return is_within_bound(objective, metrics->values[spec->id]) ? BE_TARGET_REACHED : BE_TARGET_MISSED;
}

double be_compute_utility(const be_threshold_curve *curve, const be_objective *objective, be_counts counts) {
    switch (objective->kind) {
    case BE_OBJECTIVE_F1:
        return be_compute_f_beta(counts, 1);
    case BE_OBJECTIVE_F_BETA:
        return be_compute_f_beta(counts, objective->cost_params.beta);
    case BE_OBJECTIVE_COST:
        return -be_compute_cost(counts, &objective->cost_params);
    case BE_OBJECTIVE_PRECISION: {
        const double precision = be_divide_or_nan(counts.tp, counts.tp + counts.fp);
        return is_within_bound(objective, precision) ? 1 + counts.tp : precision;
    }
    case BE_OBJECTIVE_RECALL:
        return is_within_bound(objective, be_divide_or_nan(counts.tp, curve->positive_count)) ? INFINITY
                                                                                              : counts.tp;
    default: {
        const double rate = be_divide_or_nan(
            counts.fp, objective->kind == BE_OBJECTIVE_FPPI ? curve->image_count : curve->negative_count);
        return is_within_bound(objective, rate) ? counts.tp : -INFINITY;
    }
    }
}

/* An integer greater than every score. */
static double get_reject_all_threshold(const be_threshold_curve *curve) {
    return fmax(floor(curve->max_score) + 1, nextafter(curve->max_score, INFINITY));
}

double be_choose_threshold(const be_threshold_curve *curve, const be_objective *objective) {
    double threshold = NAN, best = -INFINITY;
    if (is_minimized(objective)) {
        best = be_compute_utility(curve, objective, be_get_step_counts(curve, &(be_threshold_step){}));
        threshold = best > -INFINITY ? get_reject_all_threshold(curve) : NAN;
    }
    for (const be_threshold_step *step = curve->steps; step < curve->steps + curve->step_count; step++) {
        const double value = be_compute_utility(curve, objective, be_get_step_counts(curve, step));
        /* With a precision target, a tie goes to the higher recall. */
        if (value > best || (value == best && objective->kind == BE_OBJECTIVE_PRECISION)) {
            best = value;
            threshold = step->score;
        }
    }
    return threshold;
}

static bool is_limit_met(const be_threshold_curve *curve, const be_objective *objective, double threshold) {
    return be_compute_utility(curve, objective, be_count_at_threshold(curve, threshold)) > -INFINITY;
}

double be_choose_lowest_threshold(const be_threshold_curve *curve, const be_threshold_curve *candidates,
                                  const be_objective *objective) {
    if (isnan(candidates->max_score) || !is_limit_met(curve, objective, candidates->max_score))
        return nextafter(candidates->max_score, INFINITY);
    /* Bisects the sort keys, which avoids sorting the scores. */
    uint64_t low = be_make_descending_key(candidates->max_score),
             high = be_make_descending_key(candidates->last.score);
    while (low < high) {
        const uint64_t middle = high - (high - low) / 2;
        if (is_limit_met(curve, objective, be_get_key_value(middle)))
            low = middle;
        else
            high = middle - 1;
    }
    double threshold = candidates->max_score;
    for (const be_binary_samples *part = candidates->parts; part < candidates->parts + candidates->part_count;
         part++)
        for (size_t i = 0; i < part->negative.count; i++)
            if (part->negative.values[i] >= be_get_key_value(low))
                threshold = fmin(threshold, part->negative.values[i]);
    return threshold;
}

be_objective_title be_describe_objective(const be_objective *objective) {
    be_objective_title title;
    const be_metric_spec *spec = &objective_metrics[objective->kind];
    const be_cost_params *cost_params = &objective->cost_params;
    if (be_has_target(objective))
        be_format(title.text, sizeof title.text, "%s of at %s %s", be_get_metric_title(spec),
                  is_minimized(objective) ? "most" : "least", be_format_double(objective->bound).text);
    else if (objective->kind == BE_OBJECTIVE_COST)
        be_format(title.text, sizeof title.text, "the minimum cost (%s per FP, %s per FN)",
                  be_format_double(cost_params->fp_cost).text, be_format_double(cost_params->fn_cost).text);
    else
        be_format(title.text, sizeof title.text, "the best F%s",
                  be_format_double(objective->kind == BE_OBJECTIVE_F1 ? 1 : cost_params->beta).text);
    return title;
}
