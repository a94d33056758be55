#include <boxeval/boxeval.h>
#include <criterion/criterion.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>

#include "base/source.h"
#include "base/string_buffer.h"
#include "support/test_utils.h"

#define IMAGE_COUNT 200
#define ROW_COUNT 20000 /* more rows than one task copies */

TestSuite(inputs, .init = enter_test_directory, .fini = remove_test_directory);

/* One input as arrays, and the same as a COCO file. */
typedef struct test_input {
    int64_t images[ROW_COUNT], classes[ROW_COUNT];
    double boxes[4 * ROW_COUNT], values[ROW_COUNT];
    bool crowd[ROW_COUNT], ignore[ROW_COUNT];
    boxeval_arrays arrays;
    be_string_buffer json;
} test_input;

typedef struct sample {
    int64_t image_ids[IMAGE_COUNT];
    test_input ground_truth, predictions;
} sample;

static const int64_t class_ids[] = {7, -1, INT64_MAX};
static const char *const class_names[] = {"cat", "dog", "bird"};

static void write_rows(test_input *rows, const char *value_key) {
    for (size_t i = 0; i < rows->arrays.count; i++) {
        const double *box = rows->boxes + 4 * i;
        be_string_appendf(&rows->json,
                          "%s{\"image_id\":%lld,\"category_id\":%lld,\"bbox\":[%g,%g,%g,%g],\"%s\":%g,"
                          "\"iscrowd\":%d,\"ignore\":%d}",
                          i ? "," : "[", (long long)rows->images[i], (long long)rows->classes[i], box[0],
                          box[1], box[2], box[3], value_key, rows->values[i], rows->crowd[i],
                          rows->ignore[i]);
    }
    be_string_append(&rows->json, "]");
}

static void write_ground_truth(sample *data) {
    be_string_buffer *json = &data->ground_truth.json;
    for (size_t i = 0; i < IMAGE_COUNT; i++)
        be_string_appendf(json, "%s{\"id\":%lld}", i ? "," : "{\"images\":[", (long long)data->image_ids[i]);
    for (size_t i = 0; i < BE_COUNT(class_ids); i++)
        be_string_appendf(json, "%s{\"id\":%lld,\"name\":\"%s\"}", i ? "," : "],\"categories\":[",
                          (long long)class_ids[i], class_names[i]);
    be_string_append(json, "],\"annotations\":");
    write_rows(&data->ground_truth, "area");
    be_string_append(json, "}");
}

static boxeval_arrays make_arrays(const test_input *rows, size_t count) {
    return (boxeval_arrays){.count = count,
                            .image_ids.numbers = rows->images,
                            .class_ids.numbers = rows->classes,
                            .boxes = rows->boxes};
}

/* Predictions lie near objects, in no order, with many equal scores. */
static sample *make_sample(uint64_t seed) {
    const size_t object_count = 1000;
    sample *data = calloc(1, sizeof *data);
    cr_assert(data);
    test_input *ground_truth = &data->ground_truth, *predictions = &data->predictions;
    for (size_t i = 0; i < IMAGE_COUNT; i++)
        data->image_ids[i] = (int64_t)generate_random_bits(&seed);
    for (size_t i = 0; i < object_count; i++) {
        ground_truth->images[i] = data->image_ids[generate_random_index(&seed, IMAGE_COUNT)];
        ground_truth->classes[i] = class_ids[generate_random_index(&seed, BE_COUNT(class_ids))];
        for (size_t k = 0; k < 4; k++)
            ground_truth->boxes[4 * i + k] = 10.5 + (double)generate_random_index(&seed, k < 2 ? 400 : 150);
        ground_truth->values[i] = 1 + (double)generate_random_index(&seed, 20000);
        ground_truth->crowd[i] = !generate_random_index(&seed, 20);
        ground_truth->ignore[i] = !generate_random_index(&seed, 20);
    }
    for (size_t i = 0; i < ROW_COUNT; i++) {
        const size_t object = generate_random_index(&seed, object_count);
        predictions->images[i] = ground_truth->images[object];
        predictions->classes[i] = ground_truth->classes[object];
        for (size_t k = 0; k < 4; k++)
            predictions->boxes[4 * i + k] =
                ground_truth->boxes[4 * object + k] + (double)generate_random_index(&seed, 12);
        predictions->values[i] = (double)generate_random_index(&seed, 100) / 100;
    }
    ground_truth->arrays = make_arrays(ground_truth, object_count);
    ground_truth->arrays.areas = ground_truth->values;
    ground_truth->arrays.crowd = ground_truth->crowd;
    ground_truth->arrays.ignore = ground_truth->ignore;
    ground_truth->arrays.images = (boxeval_list){.count = IMAGE_COUNT, .ids.numbers = data->image_ids};
    ground_truth->arrays.classes =
        (boxeval_list){BE_COUNT(class_ids), {.numbers = class_ids}, .names = class_names};
    predictions->arrays = make_arrays(predictions, ROW_COUNT);
    predictions->arrays.scores = predictions->values;
    write_ground_truth(data);
    write_rows(predictions, "score");
    return data;
}

static void free_sample(sample *data) {
    be_string_free(&data->ground_truth.json);
    be_string_free(&data->predictions.json);
    free(data);
}

static boxeval_input make_array_input(const test_input *rows) {
    return (boxeval_input){.arrays = &rows->arrays};
}

static boxeval_input make_json_input(const test_input *rows) {
    return (boxeval_input){.json = rows->json.bytes, .json_size = rows->json.length};
}

static char *render_report(boxeval_input ground_truth, boxeval_input predictions, boxeval_format format,
                           boxeval_error *error) {
    boxeval_data *data = boxeval_load_inputs(&ground_truth, &predictions, NULL, error);
    boxeval_evaluation *evaluation = data ? boxeval_evaluate(data, NULL, error) : NULL;
    char *report = evaluation ? boxeval_render(evaluation, format, error) : NULL;
    boxeval_evaluation_free(evaluation);
    boxeval_data_free(data);
    return report;
}

static void expect_equal_text(char *actual, const char *expected) {
    cr_expect(actual && expected && strcmp(actual, expected) == 0, "%s\nis not\n%s", actual, expected);
    boxeval_text_free(actual);
}

static void expect_error(boxeval_input ground_truth, boxeval_input predictions,
                         const char *expected_message) {
    boxeval_error error = {};
    cr_expect(!render_report(ground_truth, predictions, BOXEVAL_FORMAT_CSV, &error));
    cr_expect(strstr(error.message, expected_message), "\"%s\" lacks \"%s\"", error.message,
              expected_message);
}

Test(inputs, every_input_combination_gives_the_metrics_of_files) {
    sample *data = make_sample(1);
    const char *paths[] = {write_text_file("gt.json", data->ground_truth.json.bytes),
                           write_text_file("pred.json", data->predictions.json.bytes)};
    const boxeval_input ground_truths[] = {{.paths = &paths[0], .path_count = 1},
                                           make_json_input(&data->ground_truth),
                                           make_array_input(&data->ground_truth)};
    const boxeval_input predictions[] = {{.paths = &paths[1], .path_count = 1},
                                         make_json_input(&data->predictions),
                                         make_array_input(&data->predictions)};
    boxeval_error error;
    char *expected = render_report(ground_truths[0], predictions[0], BOXEVAL_FORMAT_CSV, &error);
    cr_assert(expected, "%s", error.message);
    for (size_t i = 1; i < 9; i++)
        expect_equal_text(render_report(ground_truths[i / 3], predictions[i % 3], BOXEVAL_FORMAT_CSV, &error),
                          expected);
    boxeval_text_free(expected);
    free_sample(data);
}

Test(inputs, invalid_records_are_rejected_with_their_index) {
    sample *data = make_sample(2);
    const boxeval_input ground_truth = make_array_input(&data->ground_truth),
                        predictions = make_array_input(&data->predictions);
    /* Each error is detected before the previous one. */
    data->ground_truth.boxes[4 * 2 + 2] = -1;
    expect_error(ground_truth, predictions, "ground truth: record 3: an object on image");
    data->predictions.classes[9] = 1234;
    expect_error(ground_truth, predictions, "1234");
    data->predictions.images[4] = 42;
    expect_error(ground_truth, predictions, "predictions: record 5: 1 prediction is on 1 image");
    data->predictions.values[ROW_COUNT - 1] = -INFINITY;
    expect_error(ground_truth, predictions, "predictions: record 20000: image ");
    expect_error(ground_truth, predictions, "\"score\" is -Infinity, which is not a finite number");
    data->predictions.boxes[4 * 5 + 3] = NAN;
    expect_error(ground_truth, predictions, "predictions: record 6: ");
    expect_error(ground_truth, predictions, "\"bbox\" contains NaN, which is not a finite number");
    data->ground_truth.boxes[0] = 1e16;
    expect_error(ground_truth, predictions, "\"bbox\" contains 1e+16, and the limit is 1e+15");
    free_sample(data);
}

Test(inputs, invalid_arguments_are_rejected) {
    sample *data = make_sample(4);
    const boxeval_input ground_truth = make_array_input(&data->ground_truth),
                        predictions = make_array_input(&data->predictions);
    boxeval_arrays *arrays = &data->predictions.arrays;
    expect_error(ground_truth, (boxeval_input){}, "set exactly one of `paths`, `json` and `arrays`");
    expect_error((boxeval_input){.json = "{", .json_size = 1, .name = "mine"}, predictions, "mine:1:");
    arrays->class_ids = (boxeval_ids){arrays->class_ids.numbers, class_names, BE_COUNT(class_names)};
    expect_error(ground_truth, predictions, "but there are 3 texts");
    arrays->scores = NULL;
    expect_error(ground_truth, predictions, "lack `scores`");
    arrays->layout = "corners";
    expect_error(ground_truth, predictions, "layout corners: choose from");
    data->ground_truth.arrays.images = (boxeval_list){};
    expect_error(ground_truth, predictions, "lack `images.ids`");
    free_sample(data);
}

/* A 50 by 40 object on a 200 by 100 image, found by its file name and its class's name. */
Test(inputs, text_ids_names_and_sizes) {
    const int64_t zero[] = {0}, one[] = {1};
    const char *const texts[] = {"a", "b"}, *const files[] = {"b.jpg"};
    const boxeval_arrays ground_truth = {
        .count = 1,
        .image_ids = {one, texts, 2},
        .class_ids = {.numbers = one},
        .boxes = (double[]){0.5, 0.5, 0.25, 0.4},
        .layout = "cxcywhn",
        .images = {1, {one, texts, 2}, files, (double[]){200, 100}},
        .classes = {1, {.numbers = one}, .names = class_names},
    };
    const boxeval_arrays predictions = {
        .count = 1,
        .image_ids = {.numbers = zero},
        .class_ids = {.numbers = zero},
        .boxes = (double[]){75, 30, 125, 70},
        .layout = "xyxy",
        .scores = (double[]){0.5},
        .images = {1, {.numbers = zero}, .names = files},
        .classes = {1, {.numbers = zero}, .names = class_names},
    };
    boxeval_error error;
    boxeval_data *data = boxeval_load_inputs(&(boxeval_input){.arrays = &ground_truth},
                                             &(boxeval_input){.arrays = &predictions}, NULL, &error);
    cr_assert(data, "%s", error.message);
    boxeval_evaluation *evaluation = boxeval_evaluate(data, NULL, &error);
    cr_expect(boxeval_metric(evaluation, "AR_medium") == 1);
    boxeval_evaluation_free(evaluation);
    cr_expect(!boxeval_evaluate_at_recalls(data, NULL, (double[]){0.5, 0.2}, 2, &error));
    boxeval_data_free(data);
}

Test(inputs, members_are_those_of_the_outer_object) {
    const char text[] = "\xef\xbb\xbf {\"info\": {\"images\": 1}, \"images\" : [2, \"]\"] }";
    boxeval_input input = {.json = text, .json_size = strlen(text)};
    boxeval_error error;
    expect_equal_text(boxeval_json_member(&input, "images", &error), "[2, \"]\"]");
    expect_equal_text(boxeval_json_member(&input, "categories", &error), "");
    input.json_size--;
    cr_expect(!boxeval_json_member(&input, "images", &error));
    cr_expect(!boxeval_json_member(&(boxeval_input){.json = "[]", .json_size = 2}, "images", &error));
}

typedef struct job {
    sample *data;
    char *report;
} job;

static void *run_job(void *context) {
    job *task = context;
    boxeval_error error;
    task->report = render_report(make_json_input(&task->data->ground_truth),
                                 make_json_input(&task->data->predictions), BOXEVAL_FORMAT_JSON, &error);
    return NULL;
}

Test(inputs, two_evaluations_run_in_two_threads) {
    job sequential[2] = {{.data = make_sample(5)}, {.data = make_sample(6)}};
    for (size_t i = 0; i < 2; i++)
        run_job(&sequential[i]);
    cr_assert(strcmp(sequential[0].report, sequential[1].report) != 0);
    for (int iteration = 0; iteration < 5; iteration++) {
        job concurrent[2] = {{.data = sequential[0].data}, {.data = sequential[1].data}};
        pthread_t thread;
        cr_assert(pthread_create(&thread, NULL, run_job, &concurrent[1]) == 0);
        run_job(&concurrent[0]);
        pthread_join(thread, NULL);
        for (size_t i = 0; i < 2; i++)
            expect_equal_text(concurrent[i].report, sequential[i].report);
    }
    for (size_t i = 0; i < 2; i++) {
        boxeval_text_free(sequential[i].report);
        free_sample(sequential[i].data);
    }
}

/* Concatenates every report, a plot and its points. */
static char *render_all_output(const sample *data) {
    boxeval_error error;
    const boxeval_input ground_truth = make_json_input(&data->ground_truth),
                        predictions = make_json_input(&data->predictions);
    boxeval_options *options = boxeval_options_new(&error);
    cr_assert(boxeval_options_set(options, "iou", "0.5,0.6250000000000000000000000001", &error));
    boxeval_data *loaded_data = boxeval_load_inputs(&ground_truth, &predictions, options, &error);
    boxeval_evaluation *evaluation = boxeval_evaluate(loaded_data, options, &error);
    cr_assert(boxeval_plot(evaluation, "plots", &(boxeval_plot_options){.format = BOXEVAL_PLOT_SVG}, &error));
    be_string_buffer output = {};
    for (boxeval_format format = BOXEVAL_FORMAT_TEXT; format <= BOXEVAL_FORMAT_COCO_SUMMARY; format++) {
        char *report = boxeval_render(evaluation, format, &error);
        be_string_append(&output, report);
        boxeval_text_free(report);
    }
    be_window file = {};
    for (size_t i = 0; i < 2; i++) {
        cr_assert(be_read_file(&file, i ? "plots/BoxPR_curve.csv" : "plots/BoxPR_curve.svg", &error), "%s",
                  error.message);
        be_string_append(&output, file.bytes);
    }
    be_window_free(&file);
    boxeval_evaluation_free(evaluation);
    boxeval_data_free(loaded_data);
    boxeval_options_free(options);
    return be_string_release(&output, &error);
}

Test(inputs, decimal_commas_in_the_locale_change_no_byte) {
    sample *data = make_sample(7);
    char *expected = render_all_output(data);
    cr_assert(setlocale(LC_ALL, "de_DE.UTF-8"), "this test needs the de_DE.UTF-8 locale");
    cr_assert(*localeconv()->decimal_point == ',');
    expect_equal_text(render_all_output(data), expected);
    cr_expect(*localeconv()->decimal_point == ',', "the program keeps its locale");
    cr_assert(setlocale(LC_ALL, "C"));
    boxeval_text_free(expected);
    free_sample(data);
}
