/* Sampling, and the thresholds of box format and image key detection. */
#include "detect/boundary.h"
#include "detect/box_format_rules.h"
#include "detect/box_formats.h"
#include "detect/image_keys.h"

#define BOXES(...) ((be_box_statistics){__VA_ARGS__})
#define RESULT(...) ((be_overlap_comparison){__VA_ARGS__})

constexpr size_t MAX_ROWS = 1000;
static const be_box object = {300, 200, 50, 60};

/* `count` images of 640 by 480 pixels, each with `object` and with one prediction. */
typedef struct fixture {
    be_image images[MAX_ROWS];
    be_box objects[MAX_ROWS], predictions[MAX_ROWS];
    be_instances object_rows;
    double scores[MAX_ROWS];
    uint32_t indices[MAX_ROWS];
} fixture;

static be_overlap_sample make_sample(fixture *data, size_t count, be_box prediction) {
    data->object_rows = (be_instances){.box = data->objects};
    be_overlap_sample sample = {
        .path = "shard",
        .images = data->images,
        .image_count = count,
        .image_map = data->indices,
        .rows = {{.count = count, .box = data->objects, .image = data->indices},
                 {.count = count, .box = data->predictions, .score = data->scores, .image = data->indices}},
        .objects = &data->object_rows,
        .prediction_rows = {data->indices}};
    for (uint32_t i = 0; i < count; i++) {
        data->images[i] = (be_image){.width = 640, .height = 480};
        data->objects[i] = object;
        data->predictions[i] = prediction;
        data->scores[i] = 0.5;
        data->indices[i] = i;
        if (be_add_sampled_image(&sample, i, 1, 1))
            sample.object_rows[i] = i;
    }
    return sample;
}

static be_box_statistics measure_boxes(size_t count, be_box prediction) {
    fixture data;
    const be_overlap_sample sample = make_sample(&data, count, prediction);
    return be_compute_box_statistics(&sample, BE_INPUT_PRED, (be_box_format){.layout = BE_LAYOUT_XYWH});
}

static bool has_capacity(size_t object_count, size_t pair_count) {
    return be_add_sampled_image(
        &(be_overlap_sample){.image_count = 1, .object_count = object_count, .pair_count = pair_count}, 0, 1,
        1);
}

Test(sample, size_limits) {
    cr_expect_eq(measure_boxes(1000, object).row_count, 512);
    EXPECT_BOUNDARY(511, 512, has_capacity(n, 0));
    EXPECT_BOUNDARY(49999, 50000, has_capacity(100, n));
    EXPECT_BOUNDARY(31, 32, has_capacity(n, 50000));
    be_overlap_sample sample = {.image_count = 1000};
    cr_assert(be_add_sampled_image(&sample, 0, 100, 1000));
    cr_expect(sample.object_count == 16 && sample.prediction_count == 202);
    cr_expect(be_count_checked_shards(1) == 0 && be_count_checked_shards(300) == 256);
}

Test(sample, box_statistics) {
    EXPECT_BOUNDARY(1.501, 1.5, measure_boxes(1, (be_box){0, 0, n, 1}).large_count);
    EXPECT_BOUNDARY(-2.01, -2.0, measure_boxes(1, (be_box){n, 0, 0, 1}).out_of_bounds_count);
    EXPECT_BOUNDARY(552.01, 552.0, measure_boxes(1, (be_box){n, 0, 100, 1}).out_of_bounds_count);
}

static be_overlap_comparison compare_ious(double iou, double alternative_iou) {
    return be_compare_overlap(&(be_overlap_statistics){.matches = {{.iou = iou}}, .count = 1},
                              &(be_overlap_statistics){.matches = {{.iou = alternative_iou}}, .count = 1});
}

Test(sample, overlap_statistics) {
    EXPECT_BOUNDARY(0.5, 0.499, compare_ious(n, 0).wins);
    EXPECT_BOUNDARY(0.5, 0.499, compare_ious(0, n).losses);
    EXPECT_BOUNDARY(0.75, 0.749, compare_ious(n, 0).close_wins);
    EXPECT_BOUNDARY(0.95, 0.949, compare_ious(n, 0).exact_wins);
    EXPECT_BOUNDARY(0.8201, 0.8199, compare_ious(n, 0.8).wins);
    EXPECT_BOUNDARY(100, 99,
                    be_exceeds_chance(&(be_overlap_statistics){.close_count = n, .findable_count = 1000}));
}

Test(box_formats, units_and_sizes) {
    EXPECT_BOUNDARY(
        200, 201,
        be_has_normalized_values(BOXES(.row_count = 10000, .large_count = n, .fractional_count = 1)));
    EXPECT_BOUNDARY(501, 500, be_has_pixel_values(BOXES(.row_count = 1000, .large_count = n)));
    EXPECT_BOUNDARY(100, 101, be_has_valid_sizes(BOXES(.row_count = 2000, .negative_count = n)));
    EXPECT_BOUNDARY(10, 9, be_has_inverted_sizes(BOXES(.row_count = 10, .negative_count = n)));
    EXPECT_BOUNDARY(501, 500, be_has_inverted_sizes(BOXES(.row_count = 1000, .negative_count = n)));
}

Test(box_formats, undeclared_format) {
    EXPECT_BOUNDARY(7, 8, be_is_format_plausible(BOXES(.row_count = 10, .out_of_bounds_count = n), 2));
    EXPECT_BOUNDARY(101, 102, be_is_format_plausible(BOXES(.row_count = 2000, .out_of_bounds_count = n), 0));
    EXPECT_BOUNDARY(8, 7, be_supports_xyxy(BOXES(.offset_count = n)));
    EXPECT_BOUNDARY(3, 2, be_overlaps_better(RESULT(.wins = n, .findable_count = 100)));
    EXPECT_BOUNDARY(51, 50, be_overlaps_better(RESULT(.wins = n, .losses = 10)));
}

Test(box_formats, rejection_by_coordinates) {
    EXPECT_BOUNDARY(20, 19, be_has_ordered_values(BOXES(.row_count = n, .max_x = 1)));
    EXPECT_BOUNDARY(201, 200, be_has_ordered_values(BOXES(.row_count = 100, .max_x = n, .min_width = 100)));
    EXPECT_BOUNDARY(500, 499, be_is_spread_in_bounds(BOXES(.row_count = 1000, .offset_count = n)));
    EXPECT_BOUNDARY(200, 199, be_is_often_out_of_bounds(BOXES(.row_count = 1000, .out_of_bounds_count = n)));
    EXPECT_BOUNDARY(20, 19, be_fixes_object_bounds(BOXES(), false, BOXES(.out_of_bounds_count = n)));
    EXPECT_BOUNDARY(100, 101,
                    be_fixes_object_bounds(BOXES(.row_count = 10000, .zero_size_count = n), true, BOXES()));
    EXPECT_BOUNDARY(3, 2, be_improves_bounds(BOXES(), BOXES(.out_of_bounds_count = n)));
    EXPECT_BOUNDARY(100, 101,
                    be_improves_bounds(BOXES(.out_of_bounds_count = n), BOXES(.out_of_bounds_count = 400)));
}

Test(box_formats, rejection_by_overlap) {
    EXPECT_BOUNDARY(3, 2, be_exceeds_rejection_threshold(RESULT(.wins = n), true));
    EXPECT_BOUNDARY(100, 99, be_exceeds_rejection_threshold(RESULT(.wins = n, .losses = 10), true));
    EXPECT_BOUNDARY(10, 9, be_exceeds_rejection_threshold(RESULT(.wins = 10, .close_wins = n), false));
    EXPECT_BOUNDARY(
        3, 2, be_exceeds_rejection_threshold(RESULT(.wins = 3, .close_wins = 3, .exact_wins = n), false));
    EXPECT_BOUNDARY(
        100, 99,
        be_exceeds_rejection_threshold(RESULT(.wins = 100, .close_wins = n, .findable_count = 400), false));
    EXPECT_BOUNDARY(20, 19, be_exceeds_rejection_threshold(RESULT(.wins = n), false));
    EXPECT_BOUNDARY(100, 99, be_exceeds_rejection_threshold(RESULT(.wins = n, .findable_count = 300), false));
}

static bool is_trusted(size_t object_count, size_t close_count, size_t out_of_bounds_count,
                       size_t offset_count) {
    return be_is_format_trusted(
        &(be_overlap_statistics){.count = object_count, .close_count = close_count},
        BOXES(.row_count = 1000, .out_of_bounds_count = out_of_bounds_count, .offset_count = offset_count));
}

Test(box_formats, trusted_format) {
    EXPECT_BOUNDARY(100, 99, is_trusted(n, 99, 0, 1000));
    EXPECT_BOUNDARY(100, 99, is_trusted(300, n, 0, 1000));
    EXPECT_BOUNDARY(99, 100, is_trusted(300, 300, n, 1000));
    EXPECT_BOUNDARY(251, 250, is_trusted(300, 300, 0, n));
}

/* One shard is correct in xywh; the other has `count` rows with these values. */
static bool has_shard_finding(be_format_finding_kind kind, size_t count, be_box values) {
    fixture correct, other;
    const be_overlap_sample samples[] = {make_sample(&correct, 20, object), make_sample(&correct, 20, object),
                                         make_sample(&other, count, values)};
    const be_format_declaration xywh = {.format.layout = BE_LAYOUT_XYWH, .is_layout_explicit = true};
    const be_format_decision decision =
        be_detect_box_formats((be_format_declaration[]){xywh, xywh}, samples, 2);
    return decision.finding_count == 1 && decision.findings[0].kind == kind;
}

Test(box_formats, shards) {
    EXPECT_BOUNDARY(3, 2, has_shard_finding(BE_FORMAT_SHARD_LAYOUTS, n, (be_box){300, 200, 350, 260}));
    EXPECT_BOUNDARY(10, 9, has_shard_finding(BE_FORMAT_SHARD_UNITS, n, (be_box){0.1, 0.1, 0.1, 0.1}));
}

static bool has_image_key(be_image_key key, size_t known_stem_count, be_overlap_comparison stems) {
    return be_choose_image_key((be_image_key_statistics){100, known_stem_count, 1}, stems) == key;
}

Test(image_keys, ids_or_stems) {
    EXPECT_BOUNDARY(500, 499, be_may_ids_be_stems((be_image_key_statistics){1000, n, 1}));
    EXPECT_BOUNDARY(101, 100, has_image_key(BE_IMAGE_KEY_ID, 101, RESULT(.wins = 10, .losses = n)));
    EXPECT_BOUNDARY(21, 20, has_image_key(BE_IMAGE_KEY_AMBIGUOUS, 100, RESULT(.wins = n, .losses = 10)));
    EXPECT_BOUNDARY(100, 99, has_image_key(BE_IMAGE_KEY_STEM, 100, RESULT(.wins = n, .findable_count = 500)));
    EXPECT_BOUNDARY(2, 1, has_image_key(BE_IMAGE_KEY_STEM, 100, RESULT(.wins = n)));
    EXPECT_BOUNDARY(10, 9, has_image_key(BE_IMAGE_KEY_STEM, 99, RESULT(.wins = n)));
}

Test(image_keys, unknown_images) {
    EXPECT_BOUNDARY(99, 100, be_is_image_superset(1000, n, 200));
    EXPECT_BOUNDARY(100, 101, be_is_image_superset(300, n, 1000));
    EXPECT_BOUNDARY(100, 99, be_are_background_images(n, 300));
}
