/* A metric list that no protocol has, from the summary to the gate and the report.
 *
 * Each image has one medium and one large object. Both models predict the large one exactly, with the higher
 * score. The baseline also predicts the medium one exactly; the candidate has IoU 0.62 there, which passes 3
 * of the 10 IoU thresholds. */
#include <criterion/criterion.h>

#include "analysis/gate/config.h"
#include "analysis/gate/gate.h"
#include "api/handles.h"
#include "support/keypoint_metrics.h"
#include "support/test_utils.h"

constexpr size_t IMAGE_COUNT = 12;
constexpr double HALF_RECALL_AP = 51.0 / 101; /* precision 1 at the recall points 0 to 0.5 */

static const struct {
    const char *name;
    double value;
} expected_metrics[] = {
    {"mAP", 0.3 + 0.7 * HALF_RECALL_AP},
    {"mAP50", 1},
    {"mAP75", HALF_RECALL_AP},
    {"mAP_medium", 0.3},
    {"mAP_large", 1},
    {"AR", 0.65},
    {"AR50", 1},
    {"AR75", 0.5},
    {"AR_medium", 0.3},
    {"AR_large", 1},
};

typedef struct test_model {
    boxeval_data *data;
    boxeval_evaluation *evaluation;
} test_model;

static test_model baseline, candidate;
static boxeval_error error;

static test_model evaluate_model(double medium_width) {
    static const double medium_box[] = {300, 300, 50, 50}, large_box[] = {10, 10, 200, 200};
    int64_t image_list[IMAGE_COUNT], image_ids[2 * IMAGE_COUNT], class_ids[2 * IMAGE_COUNT];
    double objects[2 * IMAGE_COUNT][4], predictions[2 * IMAGE_COUNT][4], scores[2 * IMAGE_COUNT];
    for (size_t row = 0; row < 2 * IMAGE_COUNT; row++) {
        const bool is_medium = row % 2;
        image_list[row / 2] = image_ids[row] = (int64_t)row / 2 + 1;
        class_ids[row] = 1;
        memcpy(objects[row], is_medium ? medium_box : large_box, sizeof *objects);
        memcpy(predictions[row], objects[row], sizeof *objects);
        if (is_medium)
            predictions[row][2] = medium_width;
        scores[row] = is_medium ? 0.8 : 0.9;
    }
    const boxeval_arrays ground_truth_arrays = {.count = 2 * IMAGE_COUNT,
                                                .image_ids.numbers = image_ids,
                                                .class_ids.numbers = class_ids,
                                                .boxes = (double *)objects,
                                                .images = {.count = IMAGE_COUNT, .ids.numbers = image_list}};
    const boxeval_arrays prediction_arrays = {.count = 2 * IMAGE_COUNT,
                                              .image_ids.numbers = image_ids,
                                              .class_ids.numbers = class_ids,
                                              .boxes = (double *)predictions,
                                              .scores = scores};
    test_model model = {};
    model.data = boxeval_load_inputs(&(boxeval_input){.arrays = &ground_truth_arrays},
                                     &(boxeval_input){.arrays = &prediction_arrays}, NULL, &error);
    cr_assert(model.data, "%s", error.message);
    model.evaluation = boxeval_evaluate(model.data, NULL, &error);
    cr_assert(model.evaluation, "%s", error.message);

    be_evaluation *core = &model.evaluation->core;
    be_evaluation original = *core;
    set_keypoint_metrics(&original.params);
    be_evaluation_free(core);
    cr_assert(be_evaluate(core, original.eval_set, &original.params, &original.runtime, &error));
    return model;
}

static void evaluate_models(void) {
    baseline = evaluate_model(50);
    candidate = evaluate_model(31);
}

static void free_models(void) {
    boxeval_evaluation_free(baseline.evaluation);
    boxeval_evaluation_free(candidate.evaluation);
    boxeval_data_free(baseline.data);
    boxeval_data_free(candidate.data);
}

TestSuite(registry, .init = evaluate_models, .fini = free_models);

Test(registry, the_summary_has_the_listed_metrics_in_order) {
    for (size_t i = 0; i < BE_COUNT(expected_metrics); i++) {
        cr_assert_str_eq(boxeval_metric_name(candidate.evaluation, i), expected_metrics[i].name);
        cr_assert_float_eq(boxeval_metric(candidate.evaluation, expected_metrics[i].name),
                           expected_metrics[i].value, 1e-12, "%s", expected_metrics[i].name);
    }
    cr_assert_str_eq(boxeval_metric_name(candidate.evaluation, BE_COUNT(expected_metrics)), "confidence");
}

Test(registry, the_public_summary_describes_the_list) {
    boxeval_summary_metric metric;
    cr_assert(boxeval_get_summary_metric(candidate.evaluation, 7, &metric));
    cr_assert_str_eq(metric.name, "AR75");
    cr_assert_str_eq(metric.area_range, "all");
    cr_assert(metric.iou == 0.75 && metric.max_dets == 0);
    cr_assert(boxeval_get_summary_value(candidate.evaluation, 7, 0) == 0.5);
    cr_assert(boxeval_get_summary_value(candidate.evaluation, 7, 20) == 0.5);
    cr_assert(isnan(boxeval_get_summary_value(candidate.evaluation, 7, 5)));
    cr_assert_not(boxeval_get_summary_metric(candidate.evaluation, 10, &metric));
    cr_assert(isnan(boxeval_get_summary_value(candidate.evaluation, 10, 0)));
}

Test(registry, the_coco_summary_prints_the_list) {
    char *text = boxeval_render(candidate.evaluation, BOXEVAL_FORMAT_COCO_SUMMARY, &error);
    cr_assert_str_eq(text,
                     " Average Precision  (AP) @[ IoU=0.50:0.95 | area=   all | maxDets= 20 ] = 0.653\n"
                     " Average Precision  (AP) @[ IoU=0.50      | area=   all | maxDets= 20 ] = 1.000\n"
                     " Average Precision  (AP) @[ IoU=0.75      | area=   all | maxDets= 20 ] = 0.505\n"
                     " Average Precision  (AP) @[ IoU=0.50:0.95 | area=medium | maxDets= 20 ] = 0.300\n"
                     " Average Precision  (AP) @[ IoU=0.50:0.95 | area= large | maxDets= 20 ] = 1.000\n"
                     " Average Recall     (AR) @[ IoU=0.50:0.95 | area=   all | maxDets= 20 ] = 0.650\n"
                     " Average Recall     (AR) @[ IoU=0.50      | area=   all | maxDets= 20 ] = 1.000\n"
                     " Average Recall     (AR) @[ IoU=0.75      | area=   all | maxDets= 20 ] = 0.500\n"
                     " Average Recall     (AR) @[ IoU=0.50:0.95 | area=medium | maxDets= 20 ] = 0.300\n"
                     " Average Recall     (AR) @[ IoU=0.50:0.95 | area= large | maxDets= 20 ] = 1.000\n");
    boxeval_text_free(text);
}

Test(registry, reports_have_the_listed_metrics_and_no_others) {
    static const boxeval_format formats[] = {BOXEVAL_FORMAT_TEXT, BOXEVAL_FORMAT_JSON,
                                             BOXEVAL_FORMAT_FULL_JSON};
    for (size_t i = 0; i < BE_COUNT(formats); i++) {
        char *text = boxeval_render(candidate.evaluation, formats[i], &error);
        cr_assert(text, "%s", error.message);
        for (size_t m = 0; m < BE_COUNT(expected_metrics); m++) {
            const char *name = expected_metrics[m].name;
            cr_assert(strstr(text, name), "%s", name);
        }
        cr_assert(!strstr(text, "small") && !strstr(text, "AR1"));
        boxeval_text_free(text);
    }
}

/* All images are identical, so every resample has the same change. */
Test(registry, the_bootstrap_resamples_the_listed_metrics) {
    const be_evaluation *evaluations[] = {&baseline.evaluation->core, &candidate.evaluation->core};
    const be_options options = {.runtime.threads = 1, .resamples = 128, .seed = 1};
    be_bootstrap bootstrap;
    cr_assert(be_run_bootstrap(&bootstrap, evaluations, 2, &options, &error), "%s", error.message);
    for (size_t i = 0; i < BE_COUNT(expected_metrics); i++) {
        const be_change *change = &bootstrap.models[1].metrics[i].change;
        cr_assert_float_eq(change->low, expected_metrics[i].value - 1, 1e-12, "%s", expected_metrics[i].name);
        cr_assert_float_eq(change->high, expected_metrics[i].value - 1, 1e-12, "%s",
                           expected_metrics[i].name);
    }
    be_bootstrap_free(&bootstrap);
}

/* Applies one rule to the candidate, against the baseline's saved report. BE_STATUS_COUNT if it is rejected.
 */
static be_rule_status apply_rule(const char *option, const char *value) {
    char *report = boxeval_render(baseline.evaluation, BOXEVAL_FORMAT_FULL_JSON, &error);
    be_gate_config config = {};
    cr_assert(be_set_gate_option(&config, "baseline", write_text_file("baseline.json", report), &error) &&
                  be_set_gate_option(&config, option, value, &error),
              "%s", error.message);
    be_gate gate = {.rules = &config.rules,
                    .evaluation = &candidate.evaluation->core,
                    .notes = &(be_notes){},
                    .baseline = &config.baseline};
    const be_rule_status status = be_apply_gate(&gate, &error) ? gate.results[0].status : BE_STATUS_COUNT;
    be_gate_free(&gate);
    be_gate_config_free(&config);
    boxeval_text_free(report);
    return status;
}

Test(registry, the_gate_accepts_the_listed_metrics_and_no_others) {
    enter_test_directory();
    cr_assert_eq(apply_rule("min", "AR50=1"), BE_STATUS_PASSED);
    cr_assert_eq(apply_rule("min", "ar75=0.51"), BE_STATUS_FAILED);
    cr_assert_eq(apply_rule("max-drop", "AR75=0.51"), BE_STATUS_PASSED);
    cr_assert_eq(apply_rule("max-drop", "AR75=0.49"), BE_STATUS_FAILED);
    cr_assert_eq(apply_rule("class-max-drop", "mAP_large=0"), BE_STATUS_PASSED);
    cr_assert_eq(apply_rule("class-max-drop", "mAP_medium=0.69"), BE_STATUS_FAILED);
    cr_assert_eq(apply_rule("min", "mAP_small=0.1"), BE_STATUS_COUNT);
    cr_assert(strstr(error.message, "mAP_large, AR, AR50, AR75"), "%s", error.message);
    remove_test_directory();
}
