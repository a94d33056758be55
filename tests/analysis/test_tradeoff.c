#include <criterion/criterion.h>

#include "analysis/thresholds/threshold_curve.h"
#include "support/test_utils.h"

static double random_score(uint64_t *state, int kind) {
    static const double extremes[] = {-1e308, -1, -0.0, 0, 5e-324, 0.5, 1, 1e308};
    if (kind == 0)
        return extremes[generate_random_index(state, BE_COUNT(extremes))];
    if (kind == 1)
        return (double)generate_random_index(state, 300) / 100 - 1;
    return 1 / (1 + exp(60 * (generate_random_fraction(state) - 0.7))); /* crowded against 1 */
}

static void check_steps(const be_threshold_curve *curve) {
    for (const be_threshold_step *step = curve->steps; step < curve->steps + curve->step_count; step++) {
        const be_counts at = be_count_at_threshold(curve, step->score);
        const be_counts above = be_count_at_threshold(curve, nextafter(step->score, INFINITY));
        cr_assert(step->tp == at.tp && step->fp == at.fp && step->fp_above == above.fp);
        cr_assert(above.tp == (step == curve->steps ? 0 : step[-1].tp));
    }
    const be_counts all = be_count_at_threshold(curve, curve->last.score);
    const be_counts none = be_count_at_threshold(curve, nextafter(curve->max_score, INFINITY));
    cr_assert(all.tp == curve->last.tp && all.fp == curve->last.fp && none.tp + none.fp == 0);
    cr_assert_eq(curve->last.tp, curve->step_count ? curve->steps[curve->step_count - 1].tp : 0);
}

static void check_random_curve(uint64_t *state, size_t positives, size_t negatives, int kind) {
    double *scores = be_alloc(positives + negatives, sizeof *scores);
    cr_assert(scores);
    for (size_t i = 0; i < positives + negatives; i++)
        scores[i] = random_score(state, kind);
    const size_t cut = negatives / 3;
    const be_binary_samples parts[] = {
        {{scores, positives}, {scores + positives, cut}, (double)positives, (double)cut},
        {{scores, 0}, {scores + positives + cut, negatives - cut}, 0, (double)(negatives - cut)},
    };
    be_threshold_curve curve = {.parts = parts, .part_count = BE_COUNT(parts)};
    cr_assert(be_compute_threshold_curve(&curve, 3));
    check_steps(&curve);
    be_threshold_curve_free(&curve);
    free(scores);
}

Test(tradeoff, steps_agree_with_counting_at_each_score) {
    uint64_t state = 1;
    for (int kind = 0; kind < 3; kind++) {
        for (size_t size = 0; size < 100; size++)
            check_random_curve(&state, size % 10, size / 10, kind);
        check_random_curve(&state, 1500, 2000, kind);
        check_random_curve(&state, 30, 100000, kind); /* enough for several threads */
    }
}
