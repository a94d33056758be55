/* boxeval_load_and_evaluate packs boxes and frees them, and must give the report that keeping them gives. */
#include <boxeval/boxeval.h>
#include <criterion/criterion.h>

#include "base/string_buffer.h"
#include "support/test_utils.h"

constexpr size_t IMAGE_COUNT = 100;
constexpr size_t PREDICTION_COUNT = 4000; /* more than one chunk of text */

typedef enum number_form {
    DECIMALS,
    FLOATS,
    DOUBLES,
    LARGE,
    DECIMALS_THEN_DOUBLES,
    FORM_COUNT
} number_form;

static boxeval_error error;
static const char *const prediction_path = "pred.json";

TestSuite(metrics_only, .init = enter_test_directory, .fini = remove_test_directory);

static void append_box(be_string_buffer *text, number_form form, double offset, uint64_t *seed) {
    for (size_t i = 0; i < 4; i++) {
        const double value = 30 + 9 * generate_random_fraction(seed) + (i ? 0 : offset);
        be_string_append(text, i ? "," : "\"bbox\":[");
        if (form == FLOATS || form == DOUBLES)
            be_string_appendf(text, "%.17g", form == FLOATS ? (float)value : value);
        else
            be_string_appendf(text, "%.3f", value);
    }
    be_string_append(text, "]");
}

static void write_inputs(number_form gt_form, number_form form, bool is_shuffled) {
    const double offset = form == LARGE ? 30000 : 0;
    uint64_t seed = 1;
    be_string_buffer text = {};
    for (size_t i = 0; i < IMAGE_COUNT; i++)
        be_string_appendf(&text, "%s{\"id\":%zu,\"width\":40000,\"height\":200}", i ? "," : "{\"images\":[",
                          i);
    for (size_t i = 0; i < IMAGE_COUNT; i++) {
        be_string_appendf(&text, "%s{\"image_id\":%zu,\"category_id\":1,", i ? "}," : "],\"annotations\":[",
                          i);
        append_box(&text, gt_form, offset, &seed);
    }
    be_string_append(&text, "},{\"image_id\":1,\"category_id\":1,\"ignore_region\":1,\"bbox\":[0,0,50,50]");
    be_string_append(&text, "}],\"categories\":[{\"id\":1,\"name\":\"cat\"},{\"id\":2,\"name\":\"dog\"}]}");
    write_text_file("gt.json", text.bytes);
    text.length = 0;
    for (size_t i = 0; i < PREDICTION_COUNT; i++) {
        be_string_appendf(&text, "%s{\"image_id\":%zu,\"category_id\":1,\"score\":%.5f,", i ? "}," : "[",
                          is_shuffled ? generate_random_index(&seed, IMAGE_COUNT)
                                      : i * IMAGE_COUNT / PREDICTION_COUNT,
                          generate_random_fraction(&seed));
        append_box(&text, form == DECIMALS_THEN_DOUBLES && i > PREDICTION_COUNT - 50 ? DOUBLES : form, offset,
                   &seed);
    }
    be_string_append(&text, "},{\"image_id\":99,\"category_id\":1,\"score\":0,\"bbox\":[1,1,0,5]}]");
    write_text_file(prediction_path, text.bytes);
    be_string_free(&text);
}

static char *render_and_free(boxeval_evaluation *evaluation) {
    cr_assert(evaluation, "%s", error.message);
    cr_expect_gt(boxeval_metric(evaluation, "mAP"), 0);
    char *report = boxeval_render(evaluation, BOXEVAL_FORMAT_JSON, &error);
    boxeval_evaluation_free(evaluation);
    return report;
}

/* `name` may be NULL. */
static void expect_same_report(const char *name, const char *value) {
    boxeval_options *options = boxeval_options_new(&error);
    cr_assert(options && (!name || boxeval_options_set(options, name, value, &error)));
    cr_assert(boxeval_options_set(options, "gt-layout",
                                  name && strcmp(name, "pred-layout") == 0 ? value : "xywh", &error));
    boxeval_data *data = boxeval_load("gt.json", &prediction_path, 1, options, &error);
    cr_assert(data, "%s", error.message);
    char *expected = render_and_free(boxeval_evaluate(data, options, &error)),
         *actual =
             render_and_free(boxeval_load_and_evaluate("gt.json", &prediction_path, 1, options, &error));
    cr_expect_str_eq(actual, expected, "%s", name ? name : "default");
    free(actual);
    free(expected);
    boxeval_data_free(data);
    boxeval_options_free(options);
}

Test(metrics_only, every_number_form_and_order_gives_the_same_report) {
    for (number_form form = 0; form < FORM_COUNT; form++)
        for (int is_shuffled = 0; is_shuffled < 2; is_shuffled++) {
            write_inputs(is_shuffled ? form : DECIMALS, form, is_shuffled);
            expect_same_report(NULL, NULL);
        }
}

Test(metrics_only, options_that_read_or_move_boxes_give_the_same_report) {
    static const char *const options[][2] = {{"min-score", "0.3"},        {"nms", "0.8"},
                                             {"protocol", "all"},         {"protocol", "visdrone"},
                                             {"iou-type", "bbox,obb"},    {"pred-layout", "cxcywh"},
                                             {"class-agnostic", "true"},  {"classes", "cat"},
                                             {"merge", "pet=cat,dog"},    {"protocol", "voc"},
                                             {"protocol", "ultralytics"}, {"protocol", "crowdhuman"},
                                             {"protocol", "lvis"},        {"protocol", "open-images"},
                                             {"iou", "0.1:0.95:0.05"}};
    write_inputs(DECIMALS, DECIMALS, false);
    for (size_t i = 0; i < BE_COUNT(options); i++)
        expect_same_report(options[i][0], options[i][1]);
}

/* The first `count` predictions are rotated boxes. Every 100th has no size. */
static void write_rotated_inputs(number_form form, size_t count) {
    write_inputs(DECIMALS, DECIMALS, false);
    uint64_t seed = 2;
    be_string_buffer text = {};
    for (size_t i = 0; i < PREDICTION_COUNT; i++) {
        be_string_appendf(&text, "%s{\"image_id\":%zu,\"category_id\":1,\"score\":%.5f,", i ? "}," : "[",
                          generate_random_index(&seed, IMAGE_COUNT), generate_random_fraction(&seed));
        if (i >= count) {
            append_box(&text, DECIMALS, 0, &seed);
            continue;
        }
        const double sizes[] = {50, 50, i % 100 ? 35 : 0, i % 100 ? 35 : 0, 1};
        for (size_t j = 0; j < BE_COUNT(sizes); j++) {
            const double value = sizes[j] * (0.9 + 0.2 * generate_random_fraction(&seed));
            be_string_append(&text, j ? "," : "\"obb\":[");
            be_string_appendf(&text, form == DECIMALS ? "%.3f" : "%.17g",
                              form == FLOATS ? (float)value : value);
        }
        be_string_append(&text, "]");
    }
    be_string_append(&text, "}]");
    write_text_file(prediction_path, text.bytes);
    be_string_free(&text);
}

Test(metrics_only, rotated_boxes_without_stored_bounds_give_the_same_report) {
    static const char *const options[][2] = {{"iou-type", "bbox"},
                                             {"iou-type", "obb,bbox"},
                                             {"min-score", "0.3"},
                                             {"nms", "0.8"},
                                             {"protocol", "ultralytics"}};
    write_rotated_inputs(DECIMALS, PREDICTION_COUNT);
    for (size_t i = 0; i < BE_COUNT(options); i++)
        expect_same_report(options[i][0], options[i][1]);
    for (number_form form = DECIMALS; form <= DOUBLES; form++) {
        write_rotated_inputs(form, form == DECIMALS ? PREDICTION_COUNT - 50 : PREDICTION_COUNT);
        expect_same_report("iou-type", "obb");
    }
}

static void expect_usage_error(bool is_successful) {
    cr_expect(!is_successful && error.status == BOXEVAL_ERROR_USAGE, "%s", error.message);
    error = (boxeval_error){};
}

Test(metrics_only, analyses_that_need_boxes_fail) {
    write_inputs(DECIMALS, DECIMALS, false);
    boxeval_evaluation *evaluation = boxeval_load_and_evaluate("gt.json", &prediction_path, 1, NULL, &error);
    cr_assert(evaluation, "%s", error.message);
    expect_usage_error(boxeval_diagnose(evaluation, &error));
    expect_usage_error(boxeval_add_intervals(evaluation, &error));
    expect_usage_error(boxeval_compute_intervals(evaluation, NULL, &error));
    expect_usage_error(boxeval_plot(evaluation, "plots", NULL, &error));
    expect_usage_error(boxeval_render(evaluation, BOXEVAL_FORMAT_HTML, &error));
    expect_usage_error(boxeval_render(evaluation, BOXEVAL_FORMAT_FULL_JSON, &error));
    expect_usage_error(boxeval_find_thresholds(evaluation, NULL, NULL, &error));
    expect_usage_error(boxeval_evaluation_get_table(evaluation, "matches", &error));
    expect_usage_error(boxeval_compare((const boxeval_evaluation *[]){evaluation, evaluation},
                                       (const char *[]){"a", "b"}, 2, NULL, &error));
    boxeval_evaluation_free(evaluation);
}
