/* Accumulation from bitmaps, against pycocotools' definition applied to one prediction at a time. */
#include <criterion/criterion.h>
#include <float.h>

#include "metrics/accumulate.h"
#include "support/test_utils.h"

#define RESULT_COUNT (2 * (size_t)BE_UNMATCHED_RESULT_COUNT)
#define THRESHOLD_COUNT 16
#define RANGE_COUNT 4
#define POINT_COUNT 101
#define OPERATING_LANE 3

static const be_eval_params params = {
    .match = {.threshold_count = THRESHOLD_COUNT, .area_range_count = RANGE_COUNT},
    .ap_method = BE_AP_COCO,
    .extra_max_dets = {1, 10},
    .extra_max_dets_count = 2,
    .operating_threshold = OPERATING_LANE,
    .keep_scores = true};

static double get_score(size_t index) {
    return 1 / (double)(index + 1);
}

static double get_value(const be_value_run *runs, size_t column) {
    return be_get_run_value(&runs, column);
}

static void check_lane(const be_ranking *ranking, const be_pr_arrays *arrays, unsigned lane) {
    const size_t t = lane % THRESHOLD_COUNT, range = lane / THRESHOLD_COUNT;
    const double object_count = ranking->matches.classes->object_counts[range];
    double tp_count = 0, fp_count = 0, limited_counts[2] = {}, precisions[POINT_COUNT] = {},
           scores[POINT_COUNT] = {};
    size_t reached_count = 0;
    for (size_t i = 0; i < ranking->class_start[1]; i++) {
        const be_match_result *result = &ranking->matches.results[ranking->items[i].payload];
        const bool is_tp = be_is_true_positive(result, lane);
        tp_count += is_tp;
        fp_count += be_is_false_positive(result, lane);
        for (size_t limit = 0; limit < 2; limit++)
            limited_counts[limit] += is_tp && result->rank < params.extra_max_dets[limit];
        for (; reached_count < POINT_COUNT && (double)reached_count * 0.01 <= tp_count / object_count;
             reached_count++)
            scores[reached_count] = get_score(i);
        precisions[reached_count - 1] =
            fmax(precisions[reached_count - 1], tp_count / (fp_count + tp_count + DBL_EPSILON));
    }
    double max_precision = 0;
    for (size_t point = POINT_COUNT; point--;) {
        max_precision = fmax(max_precision, precisions[point]);
        cr_assert_eq(get_value(arrays->precision, t * POINT_COUNT + point), max_precision);
        cr_assert_eq(arrays->scores[t * POINT_COUNT + point], scores[point]);
    }
    for (size_t limit = 0; limit <= 2; limit++)
        cr_assert_eq(get_value(arrays->recall, limit * THRESHOLD_COUNT + t),
                     (limit < 2 ? limited_counts[limit] : tp_count) / object_count);
}

static void check_operating_sweep(const be_ranking *ranking, uint64_t *state) {
    be_sweep expected = be_sweep_start(ranking, 0, OPERATING_LANE), actual = expected;
    actual.bitmap = be_get_operating_bitmap(ranking, 0);
    for (size_t end = 1; expected.next < expected.end; end += generate_random_index(state, 200)) {
        while (expected.next < expected.end && (size_t)(expected.next - expected.first) < end)
            be_sweep_step(&expected);
        be_sweep_advance_to(&actual, get_score(end - 1));
        cr_assert(actual.next == expected.next && actual.tp_count == expected.tp_count &&
                  actual.fp_count == expected.fp_count);
    }
}

/* `tp_sparsity` ANDs that many random words, so a high one leaves few true positives. */
static void fill_results(be_match_result results[RESULT_COUNT], unsigned tp_sparsity, uint64_t *state) {
    for (size_t i = 0; i < RESULT_COUNT; i++) {
        results[i] = (be_match_result){.matched_object = BE_NONE};
        for (size_t range = 0; i < BE_UNMATCHED_RESULT_COUNT && range < RANGE_COUNT; range++)
            results[i].ignored |= (i >> range & 1) * be_mask_low_bits(THRESHOLD_COUNT)
                                  << range * THRESHOLD_COUNT;
        if (i < BE_UNMATCHED_RESULT_COUNT)
            continue;
        uint64_t tp = UINT64_MAX;
        for (unsigned k = 0; k < tp_sparsity; k++)
            tp &= generate_random_bits(state);
        results[i] = (be_match_result){tp, generate_random_bits(state) & ~tp,
                                       (uint32_t)generate_random_index(state, 20), BE_NONE};
    }
}

typedef struct class_case {
    uint32_t count;
    unsigned matched_percent, tp_sparsity, thread_count;
} class_case;

static void check_class(class_case sample, be_isa isa, unsigned lane_step) {
    const uint32_t count = sample.count;
    uint64_t state = count;
    be_match_result results[RESULT_COUNT];
    fill_results(results, sample.tp_sparsity, &state);
    /* With a multiple of 100 objects, a recall often equals a point. */
    be_class_counts counts = {
        .object_counts = {count + 1, count + 2, (count / 100 + 1) * 100, 2 * count + 1}};
    be_ranking ranking = {.matches = {.results = results, .classes = &counts},
                          .items = be_alloc(count, sizeof(be_sort_item)),
                          .class_start = (uint32_t[]){0, count},
                          .operating_bitmaps = be_alloc(be_count_words(count), sizeof(be_match_bits))};
    for (uint32_t i = 0; i < count; i++) {
        const bool is_matched = generate_random_index(&state, 100) < sample.matched_percent;
        const size_t result = (is_matched ? BE_UNMATCHED_RESULT_COUNT : 0) +
                              generate_random_index(&state, BE_UNMATCHED_RESULT_COUNT);
        ranking.items[i] = (be_sort_item){be_make_descending_key(get_score(i)), i, (uint32_t)result};
    }
    be_accumulator accumulators[] = {{.isa = isa}, {.isa = isa}};
    be_pr_arrays arrays[RANGE_COUNT];
    cr_assert(be_accumulate(accumulators, sample.thread_count, &ranking, &params, 0, RANGE_COUNT, arrays));
    for (unsigned lane = 0; lane < THRESHOLD_COUNT * RANGE_COUNT; lane += lane_step)
        check_lane(&ranking, &arrays[lane / THRESHOLD_COUNT], lane);
    check_operating_sweep(&ranking, &state);
    for (size_t i = 0; i < BE_COUNT(accumulators); i++)
        be_accumulator_free(&accumulators[i]);
    free(ranking.items);
    free(ranking.operating_bitmaps);
}

Test(accumulate, every_lane_has_the_curve_of_its_results) {
    static const class_case cases[] = {{0, 50, 1, 1},   {1, 100, 1, 1},  {63, 50, 1, 1},
                                       {64, 100, 0, 1}, {65, 100, 1, 1}, {128, 0, 1, 1},
                                       {700, 5, 1, 1},  {700, 90, 5, 1}, {18000, 60, 1, 2}};
    for (size_t i = 0; i < BE_COUNT(cases); i++)
        for (be_isa isa = BE_ISA_BASELINE; isa <= be_detect_isa(); isa++)
            check_class(cases[i], isa, 1);
}

/* At 16 bytes for each matched prediction, the bitmaps of all four ranges exceed 7 MiB. */
Test(accumulate, a_class_too_large_for_one_pass_has_every_range) {
    check_class((class_case){460'000, 100, 1, 2}, be_detect_isa(), 21);
}
