#include <boxeval/boxeval.h>
#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#include "base/memory.h"

/* An image of 5 rows and 6 columns. The mask is rows 1 and 2 of columns 1 to 3. */
static const int64_t ids[] = {1};
static const double image_size[] = {6, 5}, scores[] = {0.9};
static const uint32_t runs[] = {6, 2, 3, 2, 3, 2, 12};
static const double polygon[] = {1, 1, 4, 1, 4, 3, 1, 3};
static const double two_parts[] = {1, 1, 2, 1, 2, 3, 1, 3, 2, 1, 4, 1, 4, 3, 2, 3};
static const size_t part_lengths[] = {8, 8};
static const uint8_t row_major[5][6] = {{}, {0, 1, 255, 1}, {0, 1, 1, 2}};
static const uint8_t column_major[6][5] = {{}, {0, 1, 1}, {0, 1, 1}, {0, 1, 1}};
static const uint8_t flipped[5][6] = {{}, {}, {0, 0, 1, 1, 1}, {0, 0, 1, 1, 1}};

static const boxeval_mask masks[] = {
    {BOXEVAL_MASK_COMPRESSED_RLE, "6230009", 7, .height = 5, .width = 6},
    {BOXEVAL_MASK_RUNS, runs, BE_COUNT(runs), .height = 5, .width = 6},
    {BOXEVAL_MASK_POLYGONS, polygon, .length = BE_COUNT(polygon)},
    {BOXEVAL_MASK_POLYGONS, two_parts, BE_COUNT(two_parts), .part_lengths = part_lengths, .part_count = 2},
    {BOXEVAL_MASK_BITMAP, row_major, .height = 5, .width = 6},
    {BOXEVAL_MASK_BITMAP, column_major, .height = 5, .width = 6, .row_stride = 1, .column_stride = 5},
    {BOXEVAL_MASK_BITMAP, (const uint8_t *)flipped + 29, .height = 5, .width = 6, .row_stride = -6,
     .column_stride = -1},
};

static boxeval_arrays make_arrays(const double *boxes) {
    return (boxeval_arrays){.count = 1,
                            .image_ids.numbers = ids,
                            .class_ids.numbers = ids,
                            .boxes = boxes,
                            .scores = scores,
                            .images = {.count = 1, .ids.numbers = ids, .sizes = image_size}};
}

/* Rounded, or NaN after an error. `settings` alternates between option names and values, and ends with NULL.
 */
static double compute_metric(boxeval_shape_input objects, boxeval_shape_input predictions,
                             const double *boxes, const char *metric, const char *const *settings,
                             boxeval_error *error) {
    const boxeval_arrays arrays = make_arrays(boxes);
    objects.input.arrays = predictions.input.arrays = &arrays;
    boxeval_options *options = boxeval_options_new(error);
    for (; settings && *settings; settings += 2)
        cr_assert(boxeval_options_set(options, settings[0], settings[1], error), "%s", error->message);
    boxeval_data *data = boxeval_load_shape_inputs(&objects, &predictions, options, error);
    boxeval_evaluation *evaluation = data ? boxeval_evaluate(data, options, error) : NULL;
    const double value = evaluation ? round(boxeval_metric(evaluation, metric) * 1e9) / 1e9 : NAN;
    boxeval_evaluation_free(evaluation);
    boxeval_data_free(data);
    boxeval_options_free(options);
    return value;
}

static boxeval_shape_input make_mask_input(const boxeval_mask *mask) {
    return (boxeval_shape_input){.masks = mask};
}

Test(shapes, every_mask_format_gives_the_same_pixels) {
    boxeval_error error = {};
    for (size_t i = 0; i < BE_COUNT(masks); i++) {
        const boxeval_shape_input input = make_mask_input(&masks[i]), reference = make_mask_input(masks);
        cr_assert_eq(compute_metric(reference, input, NULL, "mAP", NULL, &error), 1, "%zu: %s", i,
                     error.message);
        cr_assert_eq(
            compute_metric(input, reference, NULL, "mAP", (const char *[]){"iou-type", "bbox", NULL}, &error),
            1, "%zu: %s", i, error.message);
    }
}

Test(shapes, boxes_and_masks_are_scored_separately) {
    /* Four of the six pixels: an IoU of 2/3 passes four of the ten thresholds. */
    const boxeval_mask part = {BOXEVAL_MASK_RUNS, (uint32_t[]){6, 2, 3, 2, 17}, 5, .height = 5, .width = 6};
    const boxeval_shape_input objects = make_mask_input(masks), predictions = make_mask_input(&part);
    const double box[] = {1, 1, 3, 2};
    boxeval_error error;
    cr_assert_eq(compute_metric(objects, predictions, box, "mAP", NULL, &error), 1);
    cr_assert_float_eq(compute_metric(objects, predictions, box, "segm.mAP", NULL, &error), 0.4, 1e-12);
}

Test(shapes, keypoints) {
    /* One point is exact, one is distant and one is unlabeled: an OKS of 0.5 passes one threshold. */
    const boxeval_shape_input objects = {
        .keypoints = (double[]){1, 1, 2, 5, 4, 1, 0, 0, 0}, .keypoint_count = 3, .values_per_keypoint = 3};
    const boxeval_shape_input predictions = {
        .keypoints = (double[]){1, 1, 2, 2, 3, 3}, .keypoint_count = 3, .values_per_keypoint = 2};
    boxeval_error error = {};
    cr_assert_float_eq(compute_metric(objects, predictions, NULL, "mAP",
                                      (const char *[]){"sigmas", "0.05,0.05,0.05", NULL}, &error),
                       0.1, 1e-12, "%s", error.message);
}

Test(shapes, rotated_boxes) {
    /* The long axis is (0.8, 0.6). */
    const boxeval_shape_input corners = {.rotated_boxes = (double[]){1.3, 0.4, 5.3, 3.4, 4.7, 4.2, 0.7, 1.2},
                                         .rotated_format = BOXEVAL_ROTATED_CORNERS};
    double numbers[] = {3, 2.3, 5, 1, atan2(3, 4)};
    boxeval_shape_input input = {.rotated_boxes = numbers, .rotated_format = BOXEVAL_ROTATED_RADIANS};
    boxeval_error error;
    cr_assert_eq(compute_metric(corners, input, NULL, "mAP", NULL, &error), 1);
    input.rotated_format = BOXEVAL_ROTATED_DEGREES;
    numbers[4] = 36.87;
    cr_assert_eq(compute_metric(corners, input, NULL, "mAP", NULL, &error), 1);
    numbers[4] = -36.87;
    cr_assert_eq(compute_metric(corners, input, NULL, "mAP", NULL, &error), 0);
}

Test(shapes, invalid_shapes_name_their_record) {
    const struct {
        boxeval_shape_input input;
        const char *message;
    } cases[] = {
        {{.masks = &(boxeval_mask){BOXEVAL_MASK_RUNS, runs, 6, .height = 5, .width = 6}},
         "record 1: the runs"},
        {{.masks = &(boxeval_mask){BOXEVAL_MASK_RUNS, runs, 7, .height = 6, .width = 5}}, "swapped"},
        {{.masks = &(boxeval_mask){BOXEVAL_MASK_BITMAP, .height = 5, .width = 6}},
         "record 1: the mask lacks `data`"},
        {{.masks = &(boxeval_mask){BOXEVAL_MASK_BITMAP, row_major, .height = SIZE_MAX, .width = 6}},
         "limits"},
        {{.masks = &(boxeval_mask){BOXEVAL_MASK_POLYGONS, polygon, 8, .part_lengths = part_lengths,
                                   .part_count = 2}},
         "`part_lengths`"},
        {{.masks = &(boxeval_mask){BOXEVAL_MASK_POLYGONS, polygon, .length = 0}}, "no vertices"},
        {{.masks = &(boxeval_mask){}}, "record 1: the row has neither a box nor a mask"},
        {{.keypoints = (double[]){1, NAN}, .keypoint_count = 1, .values_per_keypoint = 2},
         "record 1: keypoint 1"},
        {{.keypoints = polygon, .keypoint_count = 1}, "`values_per_keypoint`"},
        {{.keypoints = polygon, .values_per_keypoint = 2}, "`keypoint_count`"},
        {{.rotated_boxes = polygon}, "`rotated_format`"},
        {{.rotated_boxes = (double[]){1, 1, -2, 2, 0}, .rotated_format = BOXEVAL_ROTATED_DEGREES},
         "negative"},
        {{}, "lack `boxes`"},
    };
    for (size_t i = 0; i < BE_COUNT(cases); i++) {
        boxeval_error error = {};
        cr_assert(isnan(compute_metric(make_mask_input(masks), cases[i].input, NULL, "mAP", NULL, &error)));
        cr_assert(strstr(error.message, cases[i].message), "%zu: %s", i, error.message);
    }
}

Test(shapes, other_entry_points) {
    const boxeval_arrays arrays = make_arrays(NULL);
    const boxeval_shape_input input = {.input.arrays = &arrays, .masks = masks};
    boxeval_error error = {};
    boxeval_data *first = boxeval_load_shape_inputs(&input, &input, NULL, &error);
    cr_assert(first, "%s", error.message);
    boxeval_data *second = boxeval_load_shape_input_beside(first, &input, &error);
    boxeval_lint *lint = boxeval_lint_shape_inputs(&input, &input, NULL, &error);
    cr_assert(second && lint, "%s", error.message);
    const boxeval_shape_input json = {.input = {.json = "[]", .json_size = 2}, .masks = masks};
    cr_assert(!boxeval_load_shape_input_beside(first, &json, &error) &&
              strstr(error.message, "need `arrays`"));
    boxeval_lint_free(lint);
    boxeval_data_free(second);
    boxeval_data_free(first);
}

Test(shapes, summaries_replace_masks_and_reject_corrupt_bytes) {
    /* Four of the six pixels: an IoU of 2/3 passes four of the ten thresholds. */
    static const uint8_t smaller[5][6] = {{}, {0, 1, 1}, {0, 1, 1}};
    const boxeval_mask prediction = {BOXEVAL_MASK_BITMAP, smaller, .height = 5, .width = 6};
    boxeval_error error = {};
    for (size_t i = 0; i < BE_COUNT(masks); i++) {
        const boxeval_image_masks image = {
            .objects = &masks[i], .predictions = &prediction, .object_count = 1, .prediction_count = 1};
        boxeval_mask *summaries = boxeval_summarize_masks(&image, NULL, &error);
        cr_assert(summaries, "%zu: %s", i, error.message);
        const boxeval_shape_input objects = make_mask_input(summaries),
                                  predictions = make_mask_input(summaries + 1);
        cr_assert_eq(compute_metric(objects, predictions, NULL, "mAP", NULL, &error), 0.4, "%zu: %s", i,
                     error.message);

        cr_assert(isnan(compute_metric(objects, make_mask_input(&prediction), NULL, "mAP", NULL, &error)));
        cr_assert(strstr(error.message, "both masks and mask summaries"), "%s", error.message);
        while (!i && summaries[1].length--) {
            cr_assert(isnan(compute_metric(objects, predictions, NULL, "mAP", NULL, &error)));
            cr_assert(strstr(error.message, "summary is corrupt"), "%s", error.message);
        }
        const boxeval_image_masks summarized = {.objects = summaries, .object_count = 1};
        cr_assert_null(boxeval_summarize_masks(&summarized, NULL, &error));
        cr_assert_eq(error.status, BOXEVAL_ERROR_USAGE);
        boxeval_mask_summaries_free(summaries);
    }
}
