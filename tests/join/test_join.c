/* The invariants of an evaluation set, and what lint needs. The command's tests cover the rest. */
#include <criterion/criterion.h>
#include <math.h>

#include "join/join.h"

enum {
    IMAGES = 7,
    CLASSES = 3,
    ROWS = 300
};

static boxeval_error error;

static uint32_t get_random(uint64_t *state, uint32_t limit) {
    return (uint32_t)(be_mix_bits(++*state) % limit);
}

/* Ids count down, so that the evaluation set's order is the reverse of the dataset's. */
static be_dataset make_dataset(bool objects, uint32_t images) {
    be_dataset data = {.path = "file",
                       .format = "arrays",
                       .instances.is_ground_truth = objects,
                       .layout = BE_LAYOUT_XYWH,
                       .class_id_kind = BE_CLASS_ID_COCO,
                       .classes_declared = objects};
    for (uint32_t i = 0; i < images; i++) {
        const char id = (char)('9' - i);
        cr_assert_eq(be_dataset_intern_image(&data, &id, 1, &error), i);
        data.images[i] = (be_image){.id = data.image_keys.items[i].bytes, .is_declared = objects};
        if (i < CLASSES) {
            cr_assert_eq(be_dataset_intern_class(&data, &id, 1, &error), i);
            data.classes[i] = (be_class){.id = data.class_keys.items[i].bytes, .is_declared = objects};
        }
    }
    return data;
}

static be_box make_box(size_t row) {
    return (be_box){(double)row + 0.1, 0.3, 20.7, (double)row / 3 + 5};
}

typedef struct input_row {
    uint32_t image, class_index;
    double value;
} input_row;

static void add_rows(be_dataset *data, input_row *rows, bool is_grouped, uint64_t *state) {
    for (uint32_t row = 0; row < ROWS; row++) {
        const uint32_t image = is_grouped ? row * IMAGES / ROWS * 3 % IMAGES : get_random(state, IMAGES);
        rows[row] = (input_row){image, get_random(state, CLASSES), 1 + get_random(state, 9)};
        cr_assert(be_instances_add(&data->instances, image, rows[row].class_index, make_box(row),
                                   rows[row].value, 0, &error));
    }
}

/* Checks an image's rows against the input, and returns their count. */
static size_t check_rows(const be_instances *boxes, be_span span, uint32_t image, const input_row *input) {
    for (size_t row = span.first; row < span.first + span.count; row++) {
        const uint32_t source_index = be_get_source_index(boxes, row);
        const be_box expected = make_box(source_index), box = boxes->box[row];
        cr_assert(box.x == expected.x && box.y == expected.y && box.w == expected.w && box.h == expected.h);
        cr_assert(boxes->image[row] == image && image == IMAGES - 1 - input[source_index].image);
        cr_assert_eq(boxes->class_index[row], CLASSES - 1 - input[source_index].class_index);
        cr_assert_eq(boxes->score[row], input[source_index].value);
        if (row == span.first)
            continue;
        const double step = boxes->is_ground_truth
                                ? (double)boxes->class_index[row] - boxes->class_index[row - 1]
                                : boxes->score[row - 1] - boxes->score[row];
        cr_assert(step > 0 || (step == 0 && source_index > be_get_source_index(boxes, row - 1)));
    }
    return span.count;
}

Test(join, rows_are_ordered_and_traceable) {
    for (uint64_t seed = 0; seed < 24; seed++) {
        uint64_t state = seed << 32;
        input_row objects[ROWS], predicted[ROWS];
        be_dataset gt_dataset = make_dataset(true, IMAGES), predictions = make_dataset(false, IMAGES);
        add_rows(&gt_dataset, objects, seed & 1, &state);
        add_rows(&predictions, predicted, seed & 2, &state);
        const be_options options = {.runtime.threads = 1 + seed % 3, .min_score = seed & 4 ? 4 : NAN};
        be_eval_set eval_set = {};
        be_ground_truth gt;
        cr_assert(be_prepare_ground_truth(&gt, &gt_dataset, &options, &error));
        cr_assert(be_join_predictions(&eval_set, &gt, &predictions, NULL, &options, &error), "%s",
                  error.message);

        size_t expected_count = 0, object_rows = 0, prediction_rows = 0;
        for (size_t row = 0; row < ROWS; row++)
            expected_count += !(predicted[row].value < options.min_score);
        for (uint32_t image = 0; image < IMAGES; image++) {
            object_rows +=
                check_rows(&eval_set.objects, be_get_object_rows(&eval_set, image), image, objects);
            prediction_rows +=
                check_rows(&eval_set.predictions, be_get_prediction_rows(&eval_set, image), image, predicted);
        }
        cr_assert(object_rows == ROWS && prediction_rows == expected_count &&
                  eval_set.predictions.count == expected_count);
        be_eval_set_free(&eval_set);
        be_ground_truth_free(&gt);
        be_dataset_free(&gt_dataset);
        be_dataset_free(&predictions);
    }
}

/* Predicts the first `count` of `make_dataset`'s images. The first image has the size `width`, unless it is
 * 0. */
static be_dataset make_predictions(uint32_t count, double width) {
    be_dataset predictions = make_dataset(false, count);
    predictions.images[0].width = predictions.images[0].height = width;
    for (uint32_t image = 0; image < count; image++)
        cr_assert(be_instances_add(&predictions.instances, image, 0, (be_box){0.25, 0.25, 0.5, 0.5}, 0.5, 0,
                                   &error));
    return predictions;
}

/* Two models on a ground truth of three images, each with the object {0.25, 0.25, 0.5, 0.5}. */
typedef struct two_models {
    be_dataset dataset, predictions[2];
    be_ground_truth gt;
    be_eval_set sets[2];
} two_models;

static void join_two_models(two_models *models, be_options options) {
    options.runtime.threads = 1;
    options.min_score = NAN;
    options.gt_layout = options.pred_layout;
    models->dataset = make_dataset(true, 3);
    models->dataset.omits_backgrounds = true;
    for (uint32_t image = 0; image < 3; image++)
        cr_assert(be_instances_add(&models->dataset.instances, image, image, (be_box){0.25, 0.25, 0.5, 0.5},
                                   NAN, 0, &error));
    cr_assert(be_prepare_ground_truth(&models->gt, &models->dataset, &options, &error));
    for (size_t i = 0; i < 2; i++)
        cr_assert(be_join_predictions(&models->sets[i], &models->gt, &models->predictions[i],
                                      i ? models->sets : NULL, &options, &error),
                  "%s", error.message);
}

static void free_two_models(two_models *models) {
    for (size_t i = 0; i < 2; i++) {
        be_eval_set_free(&models->sets[i]);
        be_dataset_free(&models->predictions[i]);
    }
    be_ground_truth_free(&models->gt);
    be_dataset_free(&models->dataset);
}

Test(join, models_share_the_ground_truth_arrays) {
    two_models models = {.predictions = {make_predictions(3, 0), make_predictions(2, 0)}};
    join_two_models(&models, (be_options){.pred_layout = BE_LAYOUT_XYWH});
    cr_assert_null(models.dataset.instances.box);
    for (const be_eval_set *set = models.sets; set < models.sets + 2; set++)
        cr_assert(set->objects.box == models.gt.rows.box && set->objects.area == models.gt.rows.area &&
                  set->images == models.gt.images);
    free_two_models(&models);
}

Test(join, converted_and_filtered_objects_are_shared_despite_background_images) {
    two_models models = {.predictions = {make_predictions(3, 0), make_predictions(5, 0)}};
    join_two_models(&models, (be_options){.pred_layout = BE_LAYOUT_XYXY, .classes = "9,8"});
    const be_eval_set *first = &models.sets[0], *second = &models.sets[1];
    cr_assert(second->objects.box == first->objects.box && second->objects.count == 2);
    cr_assert(second->objects.box[0].w == 0.25 && second->objects.area[0] == 0.0625);
    cr_assert(first->image_count == 3 && second->image_count == 5 && second->object_rows[4].count == 0);
    cr_assert(models.gt.image_count == 3 && models.gt.rows.box[0].w == 0.5);
    free_two_models(&models);
}

Test(join, each_model_scales_the_objects_by_its_own_image_sizes) {
    two_models models = {.predictions = {make_predictions(3, 100), make_predictions(3, 200)}};
    join_two_models(&models, (be_options){.pred_layout = BE_LAYOUT_XYWHN});
    cr_assert(models.sets[0].objects.box[2].w == 50 && models.sets[1].objects.box[2].w == 100);
    cr_assert_eq(models.gt.images[2].width, 0);
    free_two_models(&models);
}

Test(join, lint_collects_errors_and_continues) {
    be_dataset gt_dataset = make_dataset(true, 2), predictions = make_dataset(false, 3);
    cr_assert(be_instances_add(&gt_dataset.instances, 0, 0, (be_box){30, 30, -5, 5}, NAN, 0, &error));
    const uint32_t indices[][2] = {{0, 0}, {2, 0}, {0, 1}, {0, 2}}; /* image and class */
    for (size_t i = 0; i < BE_COUNT(indices); i++)
        cr_assert(be_instances_add(&predictions.instances, indices[i][0], indices[i][1], make_box(i), 0.5, 0,
                                   &error));
    be_error_list error_list = {};
    const be_options options = {.runtime.threads = 1, .min_score = NAN, .error_list = &error_list};
    be_eval_set eval_set = {};
    be_ground_truth gt;
    cr_assert(be_prepare_ground_truth(&gt, &gt_dataset, &options, &error));
    cr_assert(be_join_predictions(&eval_set, &gt, &predictions, NULL, &options, &error), "%s", error.message);

    const be_note_code codes[] = {BE_CODE_UNKNOWN_IMAGES, BE_CODE_UNKNOWN_CLASSES, BE_CODE_NEGATIVE_SIZE};
    cr_assert_eq(error_list.count, BE_COUNT(codes));
    for (size_t i = 0; i < BE_COUNT(codes); i++)
        cr_assert_eq(error_list.items[i].code, codes[i]);
    cr_assert_eq(eval_set.predictions.count, 2);
    be_eval_set_free(&eval_set);
    be_ground_truth_free(&gt);
    be_error_list_free(&error_list);
    be_dataset_free(&gt_dataset);
    be_dataset_free(&predictions);
}

Test(join, lint_joins_two_empty_inputs) {
    be_dataset gt_dataset = make_dataset(true, 0), predictions = {};
    be_error_list error_list = {};
    const be_options options = {.runtime.threads = 2, .min_score = NAN, .error_list = &error_list};
    be_eval_set eval_set = {};
    be_ground_truth gt;
    cr_assert(be_prepare_ground_truth(&gt, &gt_dataset, &options, &error));
    cr_assert(be_join_predictions(&eval_set, &gt, &predictions, NULL, &options, &error), "%s", error.message);
    cr_assert(error_list.count == 1 && error_list.items[0].code == BE_CODE_NO_OBJECTS);
    be_eval_set_free(&eval_set);
    be_ground_truth_free(&gt);
    be_error_list_free(&error_list);
    be_dataset_free(&gt_dataset);
}
