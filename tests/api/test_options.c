/* Every function applies each option or fails with a usage error. */
#include <boxeval/boxeval.h>
#include <criterion/criterion.h>

#include "support/test_utils.h"

static const char *const predictions = "predictions";

static void write_dataset(void) {
    /* The header of a PNG image of 100 by 100 pixels. */
    static const char png[] = "\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x64\0\0\0\x64\x08\x02\0\0\0\0\0\0\0"
                              "\0\0\0\0IEND";
    /* A complete black BMP image of that size, so that only --image-dir gives thumbnails. */
    static const char bmp[54 + 3 * 100 * 100] =
        "BM\x66\x75\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0\x64\0\0\0\x64\0\0\0\x01\0\x18";
    enter_test_directory();
    write_binary_file("photos/a.bmp", bmp, sizeof bmp);
    write_binary_file("photos/b.bmp", bmp, sizeof bmp);
    write_text_file("data.yaml", "val: images/val\ntest: images/val\nnames: [cat, dog]\n");
    write_binary_file("images/val/a.png", png, sizeof png);
    write_binary_file("images/val/b.png", png, sizeof png);
    write_binary_file("images/val/c.png", png, sizeof png);
    write_text_file("labels/val/a.txt", "0 0.5 0.5 0.2 0.2\n1 0.2 0.2 0.2 0.2\n");
    write_text_file("labels/val/b.txt", "0 0.6 0.6 0.4 0.4\n");
    write_text_file("predictions/a.txt", "0 0.5 0.51 0.2 0.2 0.9\n1 0.2 0.21 0.2 0.2 0.3\n");
    write_text_file("predictions/b.txt", "0 0.6 0.65 0.4 0.4 0.8\n1 0.1 0.1 0.1 0.1 0.95\n");
    write_text_file("names.txt", "cat\ndog\n");
    write_text_file("verified.csv", "ImageID,LabelName,Confidence\nb,dog,0\n");
    write_text_file(
        "hierarchy.json",
        "{\"Subcategory\": [{\"LabelName\": \"cat\", \"Subcategory\": [{\"LabelName\": \"dog\"}]}]}");
    write_text_file("sizes.csv", "file_name,width,height\na.png,100,100\nb.png,100,100\n");
    write_text_file("groups.csv", "file_name,group\na.png,day\nb.png,night\nc.png,night\n");
}

TestSuite(options, .init = write_dataset, .fini = remove_test_directory);

/* A value that is not the default. */
static const char *get_sample_value(const char *name) {
    static const char *const samples[][2] = {
        {"protocol", "voc"},
        {"iou", "0.6"},
        {"max-dets", "7"},
        {"area-ranges", "10,20"},
        {"pred-area", "mask"},
        {"sigmas", "coco"},
        {"nms", "0.5"},
        {"merge", "pet=cat"},
        {"conf", "0.5"},
        {"iou-type", "bbox"},
        {"min-score", "0.5"},
        {"classes", "cat"},
        {"images", "a.png"},
        {"slice", "groups.csv"},
        {"class-agnostic", "true"},
        {"ignore-unknown", "true"},
        {"split", "test"},
        {"root", "."},
        {"image-size", "100x100"},
        {"image-sizes", "sizes.csv"},
        {"names", "names.txt"},
        {"image-labels", "verified.csv"},
        {"hierarchy", "hierarchy.json"},
        {"class-map", "index0"},
        {"frame-offset", "0"},
        {"gt-layout", "cxcywhn"},
        {"pred-layout", "cxcywhn"},
        {"score-column", "last"},
        {"resamples", "200"},
        {"group-by", "groups.csv"},
        {"seed", "7"},
        {"image-dir", "photos"},
        {"title", "Night run"},
        {"quiet", "true"},
        {"threads", "3"},
        {"cpu", "baseline"},
    };
    size_t index = 0;
    while (index < BE_COUNT(samples) && strcmp(samples[index][0], name) != 0)
        index++;
    cr_assert_lt(index, BE_COUNT(samples), "--%s needs a sample value", name);
    return samples[index][1];
}

static boxeval_options *make_options(const char *name, const char *value) {
    boxeval_error error;
    boxeval_options *options = boxeval_options_new(&error);
    cr_assert(options && boxeval_options_set(options, name, value, &error), "%s", error.message);
    return options;
}

static boxeval_data *load_data(const boxeval_options *options) {
    boxeval_error error;
    boxeval_data *data = boxeval_load("data.yaml", &predictions, 1, options, &error);
    cr_assert(data, "%s", error.message);
    return data;
}

static void assert_result(const void *result, const boxeval_error *error, bool is_accepted,
                          const char *name) {
    cr_assert_eq(result != NULL, is_accepted, "--%s: %s", name, result ? "accepted" : error->message);
    if (!result)
        cr_assert(error->status == BOXEVAL_ERROR_USAGE && strstr(error->message, name), "%s", error->message);
}

/* The report with intervals, in a format that shows the stage's options. NULL if boxeval_evaluate fails. */
static char *render_report(const boxeval_options *load_options, const boxeval_options *evaluate_options,
                           boxeval_option_stage stage, boxeval_error *error) {
    boxeval_data *data = load_data(load_options);
    boxeval_evaluation *evaluation = boxeval_evaluate(data, evaluate_options, error);
    char *report = NULL;
    if (evaluation) {
        cr_assert(boxeval_add_intervals(evaluation, error), "%s", error->message);
        report = boxeval_render(
            evaluation, stage == BOXEVAL_OPTION_HTML ? BOXEVAL_FORMAT_HTML : BOXEVAL_FORMAT_JSON, error);
        cr_assert(report, "%s", error->message);
    }
    boxeval_evaluation_free(evaluation);
    boxeval_data_free(data);
    return report;
}

Test(options, load_and_evaluate_apply_or_reject_every_option) {
    const boxeval_option_info *info;
    for (size_t i = 0; (info = boxeval_option_at(i)); i++) {
        boxeval_options *options = make_options(info->name, get_sample_value(info->name));
        boxeval_error error;
        char *unset = render_report(NULL, NULL, info->stage, &error),
             *at_both = render_report(options, options, info->stage, &error),
             *at_load = render_report(options, NULL, info->stage, &error),
             *at_evaluate = render_report(NULL, options, info->stage, &error);
        cr_assert(unset && at_both && at_load, "--%s: %s", info->name, error.message);
        const bool has_no_effect = info->stage == BOXEVAL_OPTION_RUNNING || strcmp(info->name, "root") == 0 ||
                                   strcmp(info->name, "sigmas") == 0 || strcmp(info->name, "pred-area") == 0;
        cr_assert_eq(strcmp(unset, at_both) == 0, has_no_effect, "--%s", info->name);
        cr_assert_str_eq(at_load, at_both, "--%s", info->name);
        assert_result(at_evaluate, &error, info->stage != BOXEVAL_OPTION_LOADING, info->name);
        if (at_evaluate)
            cr_assert_str_eq(at_evaluate, at_both, "--%s", info->name);
        char *const reports[] = {unset, at_both, at_load, at_evaluate};
        for (size_t r = 0; r < BE_COUNT(reports); r++)
            boxeval_text_free(reports[r]);
        boxeval_options_free(options);
    }
}

Test(options, evaluate_compares_values_and_overrides_defaults) {
    static const struct {
        const char *name, *load_value, *evaluate_value;
        const char *expected_text; /* in the report; NULL for an error */
    } cases[] = {
        {"min-score", "0.5", "0.50", "\"min_score\""},
        {"min-score", "0.5", "0.4", NULL},
        {"class-agnostic", "true", "false", NULL},
        {"class-agnostic", NULL, "false", "\"class_agnostic\""},
        {"classes", "cat", "dog", NULL},
        {"protocol", "voc", "yolov5", "\"yolov5\""},
        {"group-by", NULL, "video", NULL},
    };
    for (size_t i = 0; i < BE_COUNT(cases); i++) {
        boxeval_options *load_options =
            cases[i].load_value ? make_options(cases[i].name, cases[i].load_value) : NULL;
        boxeval_options *evaluate_options = make_options(cases[i].name, cases[i].evaluate_value);
        boxeval_error error;
        char *report = render_report(load_options, evaluate_options, BOXEVAL_OPTION_SCORING, &error);
        assert_result(report, &error, cases[i].expected_text, cases[i].name);
        cr_assert(!report || strstr(report, cases[i].expected_text));
        boxeval_text_free(report);
        boxeval_options_free(evaluate_options);
        boxeval_options_free(load_options);
    }
}

/* Of one model with itself. NULL if boxeval_compare fails. */
static char *render_comparison(const boxeval_options *load_options, const boxeval_options *compare_options,
                               boxeval_error *error) {
    boxeval_data *data = load_data(load_options);
    boxeval_evaluation *evaluation = boxeval_evaluate(data, NULL, error);
    cr_assert(evaluation, "%s", error->message);
    boxeval_comparison *comparison = boxeval_compare((const boxeval_evaluation *[]){evaluation, evaluation},
                                                     (const char *[]){"a", "b"}, 2, compare_options, error);
    char *report = comparison ? boxeval_comparison_render(comparison, BOXEVAL_FORMAT_JSON, error) : NULL;
    boxeval_comparison_free(comparison);
    boxeval_evaluation_free(evaluation);
    boxeval_data_free(data);
    return report;
}

Test(options, compare_applies_or_rejects_every_option) {
    const boxeval_option_info *info;
    for (size_t i = 0; (info = boxeval_option_at(i)); i++) {
        boxeval_options *options = make_options(info->name, get_sample_value(info->name));
        boxeval_error error;
        char *at_both = render_comparison(options, options, &error),
             *at_load = render_comparison(options, NULL, &error),
             *at_compare = render_comparison(NULL, options, &error);
        cr_assert(at_both && at_load, "--%s: %s", info->name, error.message);
        cr_assert_str_eq(at_load, at_both, "--%s", info->name);
        assert_result(at_compare, &error,
                      info->stage == BOXEVAL_OPTION_RESAMPLING || info->stage == BOXEVAL_OPTION_RUNNING,
                      info->name);
        if (at_compare)
            cr_assert_str_eq(at_compare, at_both, "--%s", info->name);
        boxeval_text_free(at_compare);
        boxeval_text_free(at_load);
        boxeval_text_free(at_both);
        boxeval_options_free(options);
    }
}

Test(options, lint_and_classify_reject_unused_options) {
    const boxeval_option_info *info;
    for (size_t i = 0; (info = boxeval_option_at(i)); i++) {
        boxeval_options *options = make_options(info->name, get_sample_value(info->name));
        boxeval_error error;
        boxeval_lint *lint = boxeval_lint_new("data.yaml", &predictions, 1, options, &error);
        assert_result(lint, &error,
                      info->stage != BOXEVAL_OPTION_RESAMPLING && info->stage != BOXEVAL_OPTION_HTML &&
                          strcmp(info->name, "slice") != 0,
                      info->name);
        boxeval_classification *classification =
            boxeval_classify(&(boxeval_classify_request){.counts = "1,2,3,4"}, options, &error);
        assert_result(classification, &error, info->stage == BOXEVAL_OPTION_RUNNING, info->name);
        boxeval_classification_free(classification);
        boxeval_lint_free(lint);
        boxeval_options_free(options);
    }
}

Test(options, check_rejects_unused_options) {
    boxeval_error error;
    boxeval_gate *gate = boxeval_gate_new(&error);
    cr_assert(gate && boxeval_gate_set(gate, "min", "mAP=0.1", &error));
    boxeval_data *default_data = load_data(NULL);
    const boxeval_option_info *info;
    for (size_t i = 0; (info = boxeval_option_at(i)); i++) {
        boxeval_options *options = make_options(info->name, get_sample_value(info->name));
        const bool is_html = info->stage == BOXEVAL_OPTION_HTML;
        boxeval_check *check = boxeval_check_new(gate, "data.yaml", &predictions, 1, options, &error);
        assert_result(check, &error,
                      !is_html && strcmp(info->name, "slice") != 0 && strcmp(info->name, "group-by") != 0,
                      info->name);
        boxeval_check_free(check);

        check = boxeval_check_data(gate, default_data, NULL, options, &error);
        assert_result(check, &error, !is_html && info->stage != BOXEVAL_OPTION_LOADING, info->name);
        boxeval_check_free(check);

        boxeval_data *data = load_data(options);
        check = boxeval_check_data(gate, data, NULL, options, &error);
        assert_result(check, &error, true, info->name);
        boxeval_check_free(check);
        boxeval_data_free(data);
        boxeval_options_free(options);
    }
    boxeval_data_free(default_data);
    boxeval_gate_free(gate);
}
