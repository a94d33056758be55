#include "fuzz/analyses.h"

#include <cJSON.h>
#include <math.h>

#include "api/handles.h"
#include "base/unicode.h"
#include "fuzz/harness.h"

/* A few bytes can declare millions of images or thousands of classes, which only make a run slow. */
constexpr size_t MAX_ANALYZED_COUNT = 1000;

/* Checks `run->error` after a failure. Returns `ok`. */
static bool check_status(const fuzz_run *run, bool ok) {
    if (!ok)
        fuzz_check_error(&run->error);
    return ok;
}

void fuzz_check_text(const fuzz_run *run, char *text) {
    if (!check_status(run, text))
        return;
    FUZZ_REQUIRE(be_is_utf8(text, strlen(text)));
    FUZZ_REQUIRE(run->format == BOXEVAL_FORMAT_COLOUR_TEXT || run->format == BOXEVAL_FORMAT_CSV ||
                 run->format == BOXEVAL_FORMAT_SLICE_CSV || !strchr(text, '\x1b'));
    if (run->format == BOXEVAL_FORMAT_JSON) {
        cJSON *parsed = cJSON_ParseWithOpts(text, NULL, true);
        FUZZ_REQUIRE(parsed);
        cJSON_Delete(parsed);
    }
    boxeval_text_free(text);
}

static void run_report(fuzz_run *run) {
    const char *name;
    for (size_t i = 0; (name = boxeval_metric_name(run->evaluation, i)); i++) {
        const double value = boxeval_metric(run->evaluation, name);
        FUZZ_REQUIRE(strcmp(name, "confidence") == 0 || !(value < 0 || value > 1 + 1e-9));
    }
    if (run->variant % 4 == 1)
        check_status(run, boxeval_add_intervals(run->evaluation, &run->error));
    if (run->variant % 4 == 2)
        boxeval_coco_arrays_free(boxeval_coco_arrays_new(run->evaluation, &run->error));
    fuzz_check_text(run, boxeval_render(run->evaluation, run->format, &run->error));
    check_status(run, !run->plots || boxeval_plot(run->evaluation, "plots", run->plots, &run->error));
}

static void run_error_analysis(fuzz_run *run) {
    boxeval_diagnosis *diagnosis = boxeval_diagnose(run->evaluation, &run->error);
    if (!check_status(run, diagnosis))
        return;
    fuzz_check_text(run, boxeval_diagnosis_render(diagnosis, run->format, run->variant, &run->error));
    run->format = BOXEVAL_FORMAT_CSV;
    fuzz_check_text(run, boxeval_diagnosis_classes(diagnosis, &run->error));
    fuzz_check_text(run, boxeval_diagnosis_hard_negatives(diagnosis, &run->error));
    check_status(run, !run->plots || boxeval_diagnosis_plot(diagnosis, "plots", run->plots, &run->error));
    boxeval_diagnosis_free(diagnosis);
}

static void run_thresholds(fuzz_run *run) {
    static const boxeval_goal objectives[] = {{.prevalence = "1e-9", .negatives = "1e15"},
                                              {.target = "precision=1"},
                                              {.target = "recall=0.5"},
                                              {.target = "fppi=0"},
                                              {.target = "image-fpr=0.5"},
                                              {.cost = "fp=1e15,fn=1e-9"},
                                              {.beta = "1e15"}};
    boxeval_thresholds *thresholds = boxeval_find_thresholds(
        run->evaluation, &objectives[run->variant % BE_COUNT(objectives)], NULL, &run->error);
    if (!check_status(run, thresholds))
        return;
    fuzz_check_text(run, boxeval_thresholds_render(thresholds, run->format, &run->error));
    check_status(run, !run->plots || boxeval_thresholds_plot(thresholds, "plots", run->plots, &run->error));
    boxeval_thresholds_free(thresholds);
}

static void run_comparison(fuzz_run *run) {
    boxeval_data *data = boxeval_load_beside(run->data, &run->other_predictions, 1, &run->error);
    boxeval_evaluation *other = data ? boxeval_evaluate(data, run->options, &run->error) : NULL;
    boxeval_comparison *comparison =
        other ? boxeval_compare((const boxeval_evaluation *[]){run->evaluation, other},
                                (const char *[]){"a\x1b", "\xff"}, 2, run->options, &run->error)
              : NULL;
    if (check_status(run, comparison)) {
        fuzz_check_text(run, boxeval_comparison_render(comparison, run->format, &run->error));
        check_status(run,
                     !run->plots || boxeval_comparison_plot(comparison, "plots", run->plots, &run->error));
    }
    boxeval_comparison_free(comparison);
    boxeval_evaluation_free(other);
    boxeval_data_free(data);
}

/* A saved report must load as a baseline, and its own predictions must pass against it. */
static void run_self_check(fuzz_run *run) {
    char *saved = boxeval_render(run->evaluation, BOXEVAL_FORMAT_FULL_JSON, &run->error);
    boxeval_gate *gate = boxeval_gate_new(&run->error);
    FUZZ_REQUIRE(saved && gate &&
                 boxeval_gate_set(gate, "baseline", fuzz_write_text("saved.json", saved), &run->error) &&
                 boxeval_gate_set(gate, "max-drop", "0", &run->error));
    boxeval_check *check =
        boxeval_check_new(gate, run->ground_truth, &run->predictions, 1, run->options, &run->error);
    if (check_status(run, check)) {
        FUZZ_REQUIRE(boxeval_check_passed(check) || isnan(boxeval_metric(run->evaluation, "mAP")));
        fuzz_check_text(run, boxeval_check_render(check, run->format, &run->error));
    }
    boxeval_check_free(check);
    boxeval_gate_free(gate);
    boxeval_text_free(saved);
}

static void run_lint(fuzz_run *run) {
    boxeval_lint *result =
        boxeval_lint_new(run->ground_truth, &run->predictions, 1, run->options, &run->error);
    if (check_status(run, result))
        fuzz_check_text(run, boxeval_lint_render(result, run->format, &run->error));
    boxeval_lint_free(result);
}

static boxeval_shape_input make_path_input(const char *const *path) {
    return (boxeval_shape_input){.input = {.paths = path, .path_count = 1}};
}

static void run_conversion(fuzz_run *run) {
    static const char *const formats[] = {"coco", "csv", "yolo", "voc"};
    const boxeval_shape_input ground_truth = make_path_input(&run->ground_truth),
                              predictions = make_path_input(&run->predictions);
    boxeval_conversion *conversion = boxeval_conversion_new(run->variant & 4 ? &predictions : &ground_truth,
                                                            (run->variant & 12) == 12 ? &ground_truth : NULL,
                                                            BOXEVAL_CONTENT_AUTO, run->options, &run->error);
    check_status(run, conversion && boxeval_conversion_write(conversion, formats[run->variant % 4],
                                                             "converted", &run->error));
    boxeval_conversion_free(conversion);
    fuzz_remove_tree("converted");
}

static void run_ranking(fuzz_run *run) {
    const boxeval_shape_input ground_truth = make_path_input(&run->ground_truth),
                              other = make_path_input(&run->other_predictions);
    boxeval_ranking *ranking =
        boxeval_ranking_new(&ground_truth, run->variant % 2 ? "fppi" : NULL, run->options, &run->error);
    if (check_status(run, ranking && boxeval_ranking_add_run(ranking, "a\x1b", &other, &run->error) &&
                              boxeval_ranking_add_evaluation(ranking, "\xff", run->evaluation, &run->error) &&
                              boxeval_ranking_finish(ranking, &run->error))) {
        fuzz_check_text(run, boxeval_ranking_render(ranking, run->format, &run->error));
        check_status(run, !run->plots || boxeval_ranking_plot(ranking, "plots", run->plots, &run->error));
    }
    boxeval_ranking_free(ranking);
}

/* boxeval_load_and_evaluate packs and frees columns, which must not change the report. */
static void compare_with_metrics_only(const fuzz_run *run) {
    boxeval_error error;
    boxeval_evaluation *evaluation =
        boxeval_load_and_evaluate(run->ground_truth, &run->predictions, 1, run->options, &error);
    FUZZ_REQUIRE(!evaluation == !run->evaluation);
    if (!evaluation)
        return;
    char *actual = boxeval_render(evaluation, BOXEVAL_FORMAT_JSON, &error),
         *expected = boxeval_render(run->evaluation, BOXEVAL_FORMAT_JSON, &error);
    FUZZ_REQUIRE(actual && expected && strcmp(actual, expected) == 0);
    boxeval_text_free(actual);
    boxeval_text_free(expected);
    boxeval_evaluation_free(evaluation);
}

void fuzz_run_analysis(fuzz_run *run) {
    static void (*const analyses[])(fuzz_run *) = {run_report,     run_error_analysis, run_thresholds,
                                                   run_comparison, run_self_check,     run_lint,
                                                   run_conversion, run_ranking};
    static const boxeval_plot_options plots[] = {{.format = BOXEVAL_PLOT_SVG},
                                                 {.width = 200, .height = 200, .font_size = 30}};
    void (*run_analysis)(fuzz_run *) = analyses[run->analysis % BE_COUNT(analyses)];
    run->plots = run->variant >= 256 - BE_COUNT(plots) ? &plots[run->variant % BE_COUNT(plots)] : NULL;
    run->data = boxeval_load(run->ground_truth, &run->predictions, 1, run->options, &run->error);
    if (!run->data ||
        BE_MAX(run->data->eval_set.image_count, run->data->eval_set.class_count) <= MAX_ANALYZED_COUNT) {
        run->evaluation = run->data ? boxeval_evaluate(run->data, run->options, &run->error) : NULL;
        if (run_analysis == run_report)
            compare_with_metrics_only(run);
        if (check_status(run, run->evaluation) || run_analysis == run_lint)
            run_analysis(run);
    }
    boxeval_evaluation_free(run->evaluation);
    boxeval_data_free(run->data);
}
