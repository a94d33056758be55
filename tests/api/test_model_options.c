/* Two models that were loaded or evaluated with different options cannot be compared silently. */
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
static const boxeval_arrays predictions = {.count = 3,
                                           .image_ids.numbers = ids,
                                           .class_ids.numbers = ids,
                                           .boxes = boxes,
                                           .layout = "xywh",
                                           .scores = scores};
static boxeval_error error;

/* `name` may be NULL. */
static boxeval_data *load_with_option(const char *name, const char *value) {
    boxeval_options *options = boxeval_options_new(&error);
    cr_assert(options && (!name || boxeval_options_set(options, name, value, &error)));
    cr_assert(boxeval_options_set(options, "gt-layout", "xywh", &error));
    boxeval_data *data = boxeval_load_inputs(&(boxeval_input){.arrays = &objects},
                                             &(boxeval_input){.arrays = &predictions}, options, &error);
    cr_assert(data, "%s", error.message);
    boxeval_options_free(options);
    return data;
}

static bool compare_data(const boxeval_data *first, const boxeval_data *second) {
    boxeval_evaluation *evaluations[] = {boxeval_evaluate(first, NULL, &error),
                                         boxeval_evaluate(second, NULL, &error)};
    cr_assert(evaluations[0] && evaluations[1], "%s", error.message);
    boxeval_comparison *comparison = boxeval_compare((const boxeval_evaluation *const *)evaluations,
                                                     (const char *[]){"a", "b"}, 2, NULL, &error);
    const bool ok = comparison;
    boxeval_comparison_free(comparison);
    boxeval_evaluation_free(evaluations[0]);
    boxeval_evaluation_free(evaluations[1]);
    return ok;
}

static bool check_data(const boxeval_data *candidate, const boxeval_data *baseline) {
    boxeval_gate *gate = boxeval_gate_new(&error);
    cr_assert(gate && boxeval_gate_set(gate, "max-drop", "0", &error) &&
              boxeval_gate_set(gate, "significant", "true", &error));
    boxeval_check *check = boxeval_check_data(gate, candidate, baseline, NULL, &error);
    const bool ok = check;
    boxeval_check_free(check);
    boxeval_gate_free(gate);
    return ok;
}

Test(model_options, an_option_of_only_one_model_is_a_usage_error) {
    const char *const options[][2] = {{"conf", "0.8"}, {"seed", "7"}, {"group-by", "id"}};
    boxeval_data *plain = load_with_option(NULL, NULL);
    for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
        boxeval_data *data = load_with_option(options[i][0], options[i][1]);
        cr_expect(compare_data(data, data), "%s", error.message);
        cr_expect(!compare_data(plain, data) && strstr(error.message, options[i][0]));
        cr_expect(check_data(data, data), "%s", error.message);
        if (i)
            cr_expect(!check_data(plain, data) && strstr(error.message, options[i][0]));
        boxeval_data_free(data);
    }
    boxeval_data_free(plain);
}

Test(model_options, sequences_of_only_one_ground_truth_are_a_usage_error) {
    const char json[] =
        "{\"images\":[{\"id\":1,\"video_id\":1},{\"id\":2,\"video_id\":1},{\"id\":3,\"video_id\":2}],"
        "\"categories\":[{\"id\":1},{\"id\":2},{\"id\":3}],\"annotations\":["
        "{\"image_id\":1,\"category_id\":1,\"bbox\":[1,2,30,40]},"
        "{\"image_id\":2,\"category_id\":2,\"bbox\":[5,6,30,40]},"
        "{\"image_id\":3,\"category_id\":3,\"bbox\":[7,8,30,40]}]}";
    boxeval_data *plain = load_with_option(NULL, NULL);
    boxeval_data *video = boxeval_load_inputs(&(boxeval_input){.json = json, .json_size = strlen(json)},
                                              &(boxeval_input){.arrays = &predictions}, NULL, &error);
    cr_assert(video, "%s", error.message);
    cr_expect(!check_data(video, plain) && strstr(error.message, "group the images differently"), "%s",
              error.message);
    boxeval_data_free(video);
    boxeval_data_free(plain);
}

Test(model_options, the_layout_of_the_first_model_does_not_override_that_of_arrays) {
    boxeval_data *first = load_with_option("pred-layout", "xyxy");
    cr_expect(!boxeval_load_input_beside(first, &(boxeval_input){.arrays = &predictions}, &error) &&
              strstr(error.message, "--pred-layout xyxy"));
    boxeval_data_free(first);
}
