#include <boxeval/boxeval.h>
#include <criterion/criterion.h>
#include <math.h>

static const boxeval_coco_params params = {.threshold_count = 1,
                                           .range_count = 1,
                                           .recall_count = 2,
                                           .max_dets_count = 2,
                                           .thresholds = (const double[]){0.5},
                                           .ranges = (const double[]){0, 1e10},
                                           .recalls = (const double[]){0, 1},
                                           .max_dets = (const uint32_t[]){1, 10}};

/* One object. By descending score: an excluded copy of it, a NaN box, and a copy. */
static const boxeval_coco_batch batch = {
    .image_count = 1,
    .class_count = 1,
    .objects = {1, (const int64_t[]){0}, (const int64_t[]){0}, (const double[]){0, 0, 4, 4},
                .areas = (const double[]){16}},
    .predictions = {3, (const int64_t[]){0, 0, -1}, (const int64_t[]){0, 0, 0},
                    (const double[]){0, 0, 4, 4, 0, 0, NAN, 4, 0, 0, 4, 4}, (const double[]){16, NAN, 16},
                    .scores = (const double[]){0.1, 0.5, 0.9}}};

/* The true positive follows a false positive, so it is beyond max_dets 1 and has a precision of 1 / 2. */
static void assert_arrays(boxeval_coco_arrays *arrays) {
    cr_assert_not_null(arrays);
    cr_assert_arr_eq(arrays->recall, ((const double[]){0, 1}), 2 * sizeof(double));
    cr_assert_arr_eq(arrays->precision, ((const double[]){0, 0.5, 0, 0.5}), 4 * sizeof(double));
    boxeval_coco_arrays_free(arrays);
}

Test(coco_batch, exported_matches_accumulate_like_the_batch) {
    boxeval_error error;
    assert_arrays(boxeval_evaluate_coco_batch(&batch, &params, NULL, &error));

    int64_t ranks[3], objects[3], prediction;
    uint8_t is_ignored[3], is_object_ignored;
    const boxeval_coco_matches matches = {ranks, objects, &prediction, is_ignored, &is_object_ignored};
    cr_assert(boxeval_match_coco_batch(&batch, &params, &matches, &error));
    cr_assert_arr_eq(ranks, ((const int64_t[]){1, 0, -1}), sizeof ranks);
    cr_assert_arr_eq(objects, ((const int64_t[]){0, -1, -1}), sizeof objects);
    cr_assert(prediction == 0 && !is_object_ignored);
    assert_arrays(
        boxeval_accumulate_coco_matches(&batch, &params, (const uint8_t[]){1, 0, 0}, is_ignored, &error));
}

Test(coco_batch, indices_out_of_range_are_usage_errors) {
    boxeval_coco_batch no_classes = batch, unknown_object = batch;
    no_classes.class_count = 0;
    unknown_object.pair_count = 1;
    unknown_object.pair_predictions = unknown_object.pair_objects = (const int64_t[]){1};
    unknown_object.overlaps = (const double[]){1};
    boxeval_error class_error, pair_error;
    cr_assert_null(boxeval_evaluate_coco_batch(&no_classes, &params, NULL, &class_error));
    cr_assert_null(boxeval_evaluate_coco_batch(&unknown_object, &params, NULL, &pair_error));
    cr_assert(class_error.status == BOXEVAL_ERROR_USAGE && pair_error.status == BOXEVAL_ERROR_USAGE);
}
