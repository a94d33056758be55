/* The analyses of an evaluation with boxes and masks. */
#include <boxeval/boxeval.h>
#include <criterion/criterion.h>
#include <string.h>

#include "support/test_utils.h"

TestSuite(iou_types, .init = enter_test_directory, .fini = remove_test_directory);

#define RECORD(members) "{\"image_id\":1,\"category_id\":1,\"bbox\":[0,0,40,40]," members "}"
#define MASK(right) "\"segmentation\":[[0,0," #right ",0," #right ",40,0,40]]"
#define GROUND_TRUTH(mask)                                                                                   \
    "{\"images\":[{\"id\":1,\"width\":64,\"height\":64}],\"categories\":[{\"id\":1,\"name\":\"a\"}],"        \
    "\"annotations\":[" RECORD(mask) "]}"

static const char exact[] = "[" RECORD("\"score\":0.9," MASK(40)) "]";
static const char narrow[] = "[" RECORD("\"score\":0.9," MASK(10)) "]"; /* mask IoU 0.25 */
static const char without_mask[] = "[" RECORD("\"score\":0.9") "]";

typedef struct model {
    boxeval_data *data;
    boxeval_evaluation *evaluation;
} model;

static model load_model(const char *ground_truth, const char *predictions) {
    boxeval_error error;
    boxeval_data *data = boxeval_load_inputs(
        &(boxeval_input){.json = ground_truth, .json_size = strlen(ground_truth)},
        &(boxeval_input){.json = predictions, .json_size = strlen(predictions)}, NULL, &error);
    boxeval_evaluation *evaluation = data ? boxeval_evaluate(data, NULL, &error) : NULL;
    cr_assert(evaluation, "%s", error.message);
    return (model){data, evaluation};
}

static void free_model(model instance) {
    boxeval_evaluation_free(instance.evaluation);
    boxeval_data_free(instance.data);
}

/* Frees `table`. */
static double take_first_number(boxeval_table *table, const char *column_name) {
    const boxeval_column *column = table ? boxeval_table_find_column(table, column_name) : NULL;
    cr_assert(column);
    const double value = *(const double *)column->values;
    boxeval_table_free(table);
    return value;
}

Test(iou_types, a_prefix_selects_the_type_of_a_table_or_metric) {
    boxeval_error error;
    const model first = load_model(GROUND_TRUTH(MASK(40)), exact),
                second = load_model(GROUND_TRUTH(MASK(40)), narrow);

    boxeval_diagnosis *diagnosis = boxeval_diagnose(second.evaluation, &error);
    cr_expect_eq(take_first_number(boxeval_diagnosis_get_table(diagnosis, "summary", &error), "mAP"), 1);
    cr_expect_eq(take_first_number(boxeval_diagnosis_get_table(diagnosis, "segm.summary", &error), "mAP"), 0);
    cr_expect_null(boxeval_diagnosis_get_table(diagnosis, "keypoints.summary", &error));
    boxeval_diagnosis_free(diagnosis);

    boxeval_thresholds *thresholds = boxeval_find_thresholds(second.evaluation, NULL, NULL, &error);
    cr_expect_eq(boxeval_thresholds_metric(thresholds, "bbox.fn"), 0);
    cr_expect_eq(boxeval_thresholds_class_metric(thresholds, 0, "segm.fn"), 1);
    boxeval_thresholds_free(thresholds);

    boxeval_comparison *comparison =
        boxeval_compare((const boxeval_evaluation *[]){first.evaluation, second.evaluation},
                        (const char *[]){"a", "b"}, 2, NULL, &error);
    cr_assert(comparison, "%s", error.message);
    cr_expect_eq(boxeval_comparison_change(comparison, 1, "mAP").delta, 0);
    cr_expect_float_eq(boxeval_comparison_change(comparison, 1, "segm.mAP").delta, -1, 1e-12);
    cr_expect_eq(take_first_number(boxeval_comparison_get_table(comparison, "segm.lost", &error), "score"),
                 0.9);
    boxeval_comparison_free(comparison);
    free_model(first);
    free_model(second);
}

Test(iou_types, models_with_different_ground_truth_masks_are_not_compared) {
    boxeval_error error;
    const model first = load_model(GROUND_TRUTH(MASK(40)), exact),
                second = load_model(GROUND_TRUTH(MASK(39)), exact);
    cr_expect_null(boxeval_compare((const boxeval_evaluation *[]){first.evaluation, second.evaluation},
                                   (const char *[]){"a", "b"}, 2, NULL, &error));
    cr_expect(strstr(error.message, "different objects"), "%s", error.message);
    free_model(first);
    free_model(second);
}

Test(iou_types, a_check_of_loaded_models_requires_the_masks_of_the_baseline) {
    static const struct {
        const char *predictions, *expected;
    } cases[] = {{exact, "pass"}, {narrow, "fail"}, {without_mask, "have no masks"}};
    boxeval_error error;
    const model baseline = load_model(GROUND_TRUTH(MASK(40)), exact);
    boxeval_gate *gate = boxeval_gate_new(&error);
    cr_assert(gate && boxeval_gate_set(gate, "max-drop", "recall=0", &error));
    for (size_t i = 0; i < 2 * BE_COUNT(cases); i++) {
        const model candidate = load_model(GROUND_TRUTH(MASK(40)), cases[i / 2].predictions);
        boxeval_check *check =
            i % 2 ? boxeval_check_data(gate, candidate.data, baseline.data, NULL, &error)
                  : boxeval_check_evaluation(gate, candidate.evaluation, baseline.evaluation, &error);
        const char *actual = !check ? error.message : boxeval_check_passed(check) ? "pass" : "fail";
        cr_expect(strstr(actual, cases[i / 2].expected), "case %zu: %s", i, actual);
        boxeval_check_free(check);
        free_model(candidate);
    }
    boxeval_gate_free(gate);
    free_model(baseline);
}
