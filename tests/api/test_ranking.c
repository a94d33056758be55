/* The life cycle of a ranking. tests/analysis/test_rank.py checks its values. */
#include <boxeval/boxeval.h>
#include <criterion/criterion.h>
#include <string.h>

static const int64_t ids[] = {1, 2, 3};
static const double boxes[] = {1, 2, 30, 40, 5, 6, 30, 40, 7, 8, 30, 40}, scores[] = {0.9, 0.5, 0.05};
static const boxeval_arrays objects = {.count = 3,
                                       .image_ids.numbers = ids,
                                       .class_ids.numbers = ids,
                                       .boxes = boxes,
                                       .images = {.count = 3, .ids.numbers = ids}};
static const boxeval_shape_input ground_truth = {.input.arrays = &objects};
static boxeval_error error;

/* The run detects the first `count` objects. */
static bool add_run(boxeval_ranking *ranking, const char *label, size_t count) {
    const boxeval_arrays predictions = {
        .count = count, .image_ids.numbers = ids, .class_ids.numbers = ids, .boxes = boxes, .scores = scores};
    return boxeval_ranking_add_run(ranking, label, &(boxeval_shape_input){.input.arrays = &predictions},
                                   &error);
}

Test(ranking_api, results_exist_only_after_finish) {
    boxeval_ranking *ranking = boxeval_ranking_new(&ground_truth, NULL, NULL, &error);
    cr_assert(ranking && add_run(ranking, "run", 0) && add_run(ranking, "run", 3) &&
                  add_run(ranking, "run", 2),
              "%s", error.message);
    cr_expect_null(boxeval_ranking_get_label(ranking, 0));
    cr_expect_null(boxeval_ranking_render(ranking, BOXEVAL_FORMAT_JSON, &error));
    cr_assert(boxeval_ranking_finish(ranking, &error), "%s", error.message);
    cr_expect(!add_run(ranking, "late", 3) && error.status == BOXEVAL_ERROR_USAGE);
    const char *const expected_labels[] = {"run (2)", "run (3)", "run"};
    for (size_t i = 0; i < 3; i++)
        cr_expect_str_eq(boxeval_ranking_get_label(ranking, i), expected_labels[i]);
    cr_expect_null(boxeval_ranking_get_label(ranking, 3));
    boxeval_table *table = boxeval_ranking_get_table(ranking, "runs", &error);
    const double *values = boxeval_table_find_column(table, "mAP")->values;
    cr_expect_float_eq(values[1], 2.0 / 3, 1e-12);
    boxeval_table_free(table);
    boxeval_ranking_free(ranking);
}

Test(ranking_api, a_failed_run_fails_the_ranking) {
    boxeval_ranking *ranking = boxeval_ranking_new(&ground_truth, NULL, NULL, &error);
    cr_assert(ranking && add_run(ranking, "valid", 3), "%s", error.message);
    cr_expect_not(boxeval_ranking_add_run(ranking, "invalid", &(boxeval_shape_input){}, &error));
    cr_expect_not(boxeval_ranking_finish(ranking, &error));
    cr_expect_not_null(strstr(error.message, "an earlier call failed"));
    boxeval_ranking_free(ranking);
}
