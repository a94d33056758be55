#include "detect/boundary.h"
#include "detect/export_errors.h"

constexpr size_t MAX_ROWS = 2000;

/* Every image is square, and has the same objects, which all have the box {0, 0, 200, 200}. */
typedef struct image_group {
    size_t image_count;
    double side; /* of the predicted boxes, which are squares at the origin */
    double score, image_side;
} image_group;

#define GROUPS(...) ((image_group[]){__VA_ARGS__, {}})

/* The result is valid until the next call. */
static be_eval_set *make_eval_set(uint32_t objects_per_image, uint32_t predictions_per_image,
                                  const image_group *groups) {
    static be_eval_set set;
    static be_image images[MAX_ROWS];
    static be_span object_rows[MAX_ROWS], prediction_rows[MAX_ROWS];
    static be_box objects[MAX_ROWS], predictions[MAX_ROWS];
    static double scores[MAX_ROWS];
    static uint32_t image_indices[MAX_ROWS], classes[MAX_ROWS];
    set = (be_eval_set){
        .images = images,
        .object_rows = object_rows,
        .prediction_rows = prediction_rows,
        .objects = {.count = objects_per_image, .box = objects, .class_index = classes},
        .predictions = {.box = predictions, .score = scores, .image = image_indices, .class_index = classes}};
    for (size_t row = 0; row < objects_per_image; row++)
        objects[row] = (be_box){0, 0, 200, 200};
    for (const image_group *group = groups; group->image_count; group++)
        for (size_t end = set.image_count + group->image_count; set.image_count < end; set.image_count++) {
            images[set.image_count] = (be_image){.width = group->image_side, .height = group->image_side};
            object_rows[set.image_count] = (be_span){0, objects_per_image};
            prediction_rows[set.image_count] =
                (be_span){(uint32_t)set.predictions.count, predictions_per_image};
            for (size_t i = 0; i < predictions_per_image; i++) {
                predictions[set.predictions.count] = (be_box){0, 0, group->side, group->side};
                scores[set.predictions.count] = group->score;
                image_indices[set.predictions.count++] = (uint32_t)set.image_count;
            }
        }
    return &set;
}

/* The boxes are exact in a 640-pixel input, and have this IoU as they are. */
static image_group make_resized(size_t image_count, double iou) {
    return (image_group){image_count, 200 * sqrt(iou), 0.5, 640 / sqrt(iou)};
}

static image_group make_missed(size_t image_count) {
    return (image_group){.image_count = image_count, .side = 1};
}

static bool has_overlap_kind(int kind, const image_group *groups) {
    return be_detect_missing_overlap(make_eval_set(1, 1, groups)).kind == kind;
}

Test(export_errors, sample_size) {
    cr_expect_eq(
        be_detect_missing_overlap(make_eval_set(1, 1, GROUPS(make_resized(1000, 0.25)))).sample_count, 256);
    cr_expect_eq(
        be_detect_missing_overlap(make_eval_set(20, 20, GROUPS(make_resized(10, 0.25)))).sample_count, 80);
    be_eval_set *dense = make_eval_set(100, 1, GROUPS(make_resized(300, 0.25)));
    cr_expect_eq(be_detect_missing_overlap(dense).sample_count, 200);
    dense->object_rows[0].count--;
    cr_expect_eq(be_detect_missing_overlap(dense).sample_count, 201);
}

Test(export_errors, missing_overlap) {
    EXPECT_BOUNDARY(10, 9, has_overlap_kind(BE_OVERLAP_MISSING, GROUPS(make_missed(n))));
    EXPECT_BOUNDARY(99, 100,
                    has_overlap_kind(BE_OVERLAP_MISSING, GROUPS({n, .side = 200}, make_missed(2000 - n))));
    /* Whether the sample alone decides. */
    EXPECT_BOUNDARY(
        100, 99,
        !be_detect_missing_overlap(make_eval_set(1, 1, GROUPS({n, .side = 200}, make_missed(100))))
             .sample_count);
}

Test(export_errors, resized_input) {
    EXPECT_BOUNDARY(6, 5, has_overlap_kind(BE_OVERLAP_RESIZED, GROUPS(make_resized(n, 0.25))));
    EXPECT_BOUNDARY(
        80, 79, has_overlap_kind(BE_OVERLAP_RESIZED, GROUPS(make_resized(n, 0.25), make_missed(240 - n))));
    EXPECT_BOUNDARY(0.899, 0.901,
                    has_overlap_kind(BE_OVERLAP_RESIZED, GROUPS(make_resized(10, n), make_missed(10))));
    EXPECT_BOUNDARY(160, 161,
                    has_overlap_kind(BE_OVERLAP_RESIZED, GROUPS(make_resized(n, 0.8), make_missed(240 - n))));
}

static image_group make_copies(size_t image_count, double iou) {
    return (image_group){image_count, 200 * sqrt(iou), .score = 1};
}

static size_t count_copies(size_t object_count, const image_group *groups) {
    be_eval_set *set = make_eval_set(1, 1, groups);
    set->objects.count = object_count;
    return be_detect_copied_labels(set);
}

Test(export_errors, copied_labels) {
    EXPECT_BOUNDARY(0.991, 0.989, count_copies(10, GROUPS(make_copies(10, n), make_missed(10))));
    EXPECT_BOUNDARY(5, 4, count_copies(5, GROUPS(make_copies(n, 1), make_missed(10))));
    EXPECT_BOUNDARY(5, 4, count_copies(5, GROUPS(make_copies(10, 1), make_missed(n))));
    EXPECT_BOUNDARY(200, 201, count_copies(n, GROUPS(make_copies(100, 1), make_missed(100))));
    EXPECT_BOUNDARY(100, 99, count_copies(400, GROUPS(make_copies(400, 1), make_missed(n))));
    /* A sample of 128 takes every tenth row, and 65 of those are copies. */
    cr_expect_eq(count_copies(645, GROUPS(make_copies(645, 1), make_copies(635, 0.5), make_missed(200))),
                 650);
}

static be_score_findings check_scores(size_t count, size_t distinct_count, double min_score) {
    double scores[MAX_ROWS];
    for (size_t i = 0; i < count; i++)
        scores[i] = min_score + (double)(i % distinct_count) / 10000;
    return be_detect_score_errors(&(be_instances){.count = count, .score = scores}, min_score, NAN);
}

Test(export_errors, scores_and_coverage) {
    cr_expect_eq(check_scores(2000, 10, 0).sample_count, 1024);
    EXPECT_BOUNDARY(20, 19, check_scores(n, 1, 0).has_ties);
    EXPECT_BOUNDARY(100, 101, check_scores(800, n, 0).has_ties);
    EXPECT_BOUNDARY(0.1, 0.0999, check_scores(100, 100, n).is_truncated);
    EXPECT_BOUNDARY(300, 301, be_has_low_coverage(n, 400));
}
