/* The oracle is one matching pass over an evaluation set that has exactly the selected images. */
#include <criterion/criterion.h>

#include "match/match.h"
#include "metrics/evaluation.h"
#include "support/eval_sets.h"
#include "support/test_utils.h"

constexpr size_t IMAGE_COUNT = 30;

constexpr size_t SUBSET_SIZE = 10;
static const be_runtime runtime = {.threads = 1};

static be_eval_set select_images(const be_eval_set *source, const uint32_t *images, size_t image_count) {
    be_eval_set subset = make_empty_eval_set(image_count);
    for (uint32_t i = 0; i < image_count; i++)
        copy_image(&subset, i, source, images[i]);
    return subset;
}

static void shuffle_images(uint32_t images[IMAGE_COUNT], uint64_t seed) {
    for (uint32_t i = 0; i < IMAGE_COUNT; i++) {
        const size_t other = generate_random_index(&seed, i + 1);
        images[i] = i;
        images[i] = images[other];
        images[other] = i;
    }
}

static be_evaluation run_evaluation(const be_eval_set *eval_set, const be_eval_params *params) {
    be_evaluation evaluation;
    boxeval_error error;
    cr_assert(be_evaluate(&evaluation, eval_set, params, &runtime, &error));
    return evaluation;
}

/* Odd seeds have 20 thresholds, which take two passes with four area ranges. */
static be_eval_params choose_params(uint64_t seed) {
    be_eval_params params = get_test_params(seed / 2 % TEST_PROTOCOL_COUNT);
    params.match.max_dets = 11;
    if (seed % 2)
        for (params.match.threshold_count = 0; params.match.threshold_count < 20;
             params.match.threshold_count++)
            params.match.thresholds[params.match.threshold_count] =
                0.5 + (double)params.match.threshold_count / 50;
    return params;
}

static bool are_identical(double a, double b) {
    return a == b || (isnan(a) && isnan(b));
}

static void assert_equal_evaluations(const be_evaluation *actual, const be_evaluation *expected) {
    const char *protocol = expected->params.name;
    cr_assert_gt(be_get_metric_value(expected, "mAP"), 0);
    cr_assert_eq(actual->metric_count, expected->metric_count);
    for (size_t i = 0; i < expected->metric_count; i++)
        cr_assert(are_identical(actual->metrics[i].value, expected->metrics[i].value), "%s, metric %zu",
                  protocol, i);
    const be_match_store *store = &actual->passes[0].matches, *expected_store = &expected->passes[0].matches;
    cr_assert_eq(store->image_count, expected_store->image_count);
    cr_assert_eq(store->prediction_count, expected->eval_set->predictions.count);
    cr_assert_eq(store->truncated_count, expected_store->truncated_count);
    cr_assert_arr_eq(store->classes, expected_store->classes, TEST_CLASS_COUNT * sizeof(be_class_counts));
}

Test(match_store, filtering_equals_matching_the_subset) {
    for (uint64_t seed = 0; seed < 4 * TEST_PROTOCOL_COUNT; seed++) {
        be_eval_set eval_set = generate_eval_set(seed, IMAGE_COUNT, 4);
        be_eval_params params = choose_params(seed);
        be_evaluation original = run_evaluation(&eval_set, &params), filtered;
        uint32_t images[IMAGE_COUNT];
        shuffle_images(images, seed);
        if (seed >= 2 * TEST_PROTOCOL_COUNT) {
            params.match.max_dets = 2;
            params.extra_max_dets_count = 0;
        }
        const be_match_filter filter = {seed % 3 ? images : NULL, SUBSET_SIZE, params.match.max_dets};
        boxeval_error error;
        cr_assert(be_evaluate_filtered(&filtered, &original, &params, &filter, &error));
        be_eval_set subset = select_images(&eval_set, images, SUBSET_SIZE);
        be_evaluation expected = run_evaluation(filter.images ? &subset : &eval_set, &params);
        assert_equal_evaluations(&filtered, &expected);
        be_evaluation_free(&expected);
        be_evaluation_free(&filtered);
        be_evaluation_free(&original);
        be_eval_set_free(&subset);
        be_eval_set_free(&eval_set);
    }
}

Test(match_store, a_filter_cannot_raise_max_dets) {
    be_eval_set eval_set = generate_eval_set(1, 2, 4);
    be_match_params params = get_test_params(0).match;
    be_match_store store, result;
    boxeval_error error;
    cr_assert(be_match_instances(&store, &eval_set, &params, &runtime, &error));
    cr_assert_not(be_filter_matches(&result, &store, &(be_match_filter){.max_dets = 101}, &error));
    cr_assert(strstr(error.message, "matched with max_dets 100"));
    be_match_store_free(&result);

    be_match_store_free(&store);
    be_eval_set_free(&eval_set);
}
