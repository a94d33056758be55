/* The gate on data and evaluations in memory. */
#include <boxeval/boxeval.h>
#include <criterion/criterion.h>

#include "support/test_utils.h"

TestSuite(check, .init = enter_test_directory, .fini = remove_test_directory);

static const int64_t image_ids[] = {1, 2, 3, 4}, class_ids[] = {1, 1, 1, 1};
static const double boxes[] = {0, 0, 50, 50, 0, 0, 50, 50, 0, 0, 50, 50, 0, 0, 50, 50};
static const double scores[] = {0.9, 0.8, 0.7, 0.6};

typedef struct model {
    boxeval_data *data;
    boxeval_evaluation *evaluation;
} model;

/* Four objects, of which the first `detected_count` are predicted exactly. `name` is an option, or NULL. */
static model make_model(size_t detected_count, const char *name, const char *value, boxeval_error *error) {
    const boxeval_arrays ground_truth = {.images = {.count = 4, .ids.numbers = image_ids},
                                         .count = 4,
                                         .image_ids.numbers = image_ids,
                                         .class_ids.numbers = class_ids,
                                         .boxes = boxes};
    const boxeval_arrays predictions = {.count = detected_count,
                                        .image_ids.numbers = image_ids,
                                        .class_ids.numbers = class_ids,
                                        .boxes = boxes,
                                        .scores = scores};
    boxeval_options *options = boxeval_options_new(error);
    cr_assert(options && (!name || boxeval_options_set(options, name, value, error)));
    boxeval_data *data = boxeval_load_inputs(&(boxeval_input){.arrays = &ground_truth},
                                             &(boxeval_input){.arrays = &predictions}, options, error);
    boxeval_options_free(options);
    return (model){data, data ? boxeval_evaluate(data, NULL, error) : NULL};
}

static void free_model(model instance) {
    boxeval_evaluation_free(instance.evaluation);
    boxeval_data_free(instance.data);
}

static void save_report(model instance) {
    boxeval_error error;
    char *report = boxeval_render(instance.evaluation, BOXEVAL_FORMAT_JSON, &error);
    write_text_file("baseline.json", report);
    boxeval_text_free(report);
    free_model(instance);
}

/* `gate_options` has names and values in turn. `expected` is "pass", "fail" or part of the error message.
 * Asserts that the check of the data and that of the evaluations agree. */
static void assert_check(const char *const *gate_options, model candidate, model baseline,
                         const char *expected) {
    boxeval_error error;
    boxeval_gate *gate = boxeval_gate_new(&error);
    for (; *gate_options; gate_options += 2)
        cr_assert(boxeval_gate_set(gate, gate_options[0], gate_options[1], &error), "%s", error.message);
    char *reports[2] = {};
    for (size_t i = 0; i < BE_COUNT(reports); i++) {
        boxeval_check *check =
            i ? boxeval_check_evaluation(gate, candidate.evaluation, baseline.evaluation, &error)
              : boxeval_check_data(gate, candidate.data, baseline.data, NULL, &error);
        const char *actual = !check ? error.message : boxeval_check_passed(check) ? "pass" : "fail";
        cr_assert(check ? strcmp(actual, expected) == 0 : strlen(expected) > 4 && strstr(actual, expected),
                  "expected %s: %s", expected, actual);
        reports[i] = check ? boxeval_check_render(check, BOXEVAL_FORMAT_JSON, &error) : NULL;
        boxeval_check_free(check);
    }
    if (reports[0])
        cr_assert_str_eq(reports[0], reports[1]);
    boxeval_text_free(reports[0]);
    boxeval_text_free(reports[1]);
    boxeval_gate_free(gate);
}

#define GATE(...) ((const char *const[]){__VA_ARGS__, NULL})

Test(check, applies_rules_to_arrays) {
    boxeval_error error;
    const model candidate = make_model(3, NULL, NULL, &error), baseline = make_model(4, NULL, NULL, &error);
    assert_check(GATE("min", "recall=0.75"), candidate, (model){}, "pass");
    assert_check(GATE("min", "recall=0.76"), candidate, (model){}, "fail");
    assert_check(GATE("max-drop", "recall=0.25"), candidate, baseline, "pass");
    assert_check(GATE("max-drop", "recall=0.24"), candidate, baseline, "fail");
    assert_check(GATE("max-drop", "1:AR=0.24"), candidate, baseline, "fail"); /* only in a full report */
    assert_check(GATE("max-drop", "0", "significant", "true"), baseline, baseline, "pass");
    assert_check(GATE("max-drop", "0"), candidate, (model){}, "a drop needs a baseline");
    assert_check(GATE("max-drop", "0", "baseline-predictions", "main.json"), candidate, (model){},
                 "--baseline-predictions does not apply");
    free_model(baseline);
    free_model(candidate);
}

Test(check, inherits_scoring_options_without_modifying_the_evaluation) {
    boxeval_error error;
    save_report(make_model(4, "conf", "0.75", &error)); /* recall 0.5 */
    const model candidate = make_model(3, NULL, NULL, &error);
    assert_check(GATE("baseline", "baseline.json", "max-drop", "recall=0"), candidate, (model){}, "pass");
    assert_check(GATE("baseline", "baseline.json", "min", "recall=0.6"), candidate, (model){}, "fail");
    cr_assert_eq(boxeval_metric(candidate.evaluation, "recall"), 0.75);
    free_model(candidate);
}

Test(check, rejects_other_loading_and_scoring_options) {
    boxeval_error error;
    save_report(make_model(4, "min-score", "0.65", &error));
    const model candidate = make_model(4, NULL, NULL, &error), baseline = make_model(4, "iou", "0.9", &error);
    assert_check(GATE("baseline", "baseline.json", "max-drop", "0"), candidate, (model){},
                 "--min-score is not set but was 0.65");
    assert_check(GATE("max-drop", "0"), candidate, baseline, "but was 0.9");
    free_model(baseline);
    free_model(candidate);
}

Test(check, rejects_custom_recall_points_against_a_baseline) {
    boxeval_error error;
    const model baseline = make_model(4, NULL, NULL, &error);
    boxeval_evaluation *evaluation =
        boxeval_evaluate_at_recalls(baseline.data, NULL, (double[]){0, 0.5}, 2, &error);
    boxeval_gate *gate = boxeval_gate_new(&error);
    cr_assert(evaluation && boxeval_gate_set(gate, "max-drop", "0", &error));
    cr_assert_null(boxeval_check_evaluation(gate, evaluation, baseline.evaluation, &error));
    cr_assert(strstr(error.message, "custom recall points"), "%s", error.message);
    boxeval_gate_free(gate);
    boxeval_evaluation_free(evaluation);
    free_model(baseline);
}

Test(check, arrays_reject_options_that_need_files) {
    static const char *const options[][2] = {{"split", "val"}, {"root", "."}, {"score-column", "last"}};
    for (size_t i = 0; i < BE_COUNT(options); i++) {
        boxeval_error error;
        cr_assert_null(make_model(4, options[i][0], options[i][1], &error).data);
        cr_assert(error.status == BOXEVAL_ERROR_USAGE && strstr(error.message, options[i][0]), "%s",
                  error.message);
    }
}
