#include <criterion/criterion.h>

#include "detect/runs/content.h"

constexpr size_t MAX_ROWS = 64;

typedef struct row_buffer {
    be_box boxes[MAX_ROWS];
    double scores[MAX_ROWS];
    uint32_t classes[MAX_ROWS];
} row_buffer;

static be_instances make_instances(row_buffer *rows) {
    return (be_instances){.box = rows->boxes, .score = rows->scores, .class_index = rows->classes};
}

static bool is_shifted_row_copy(be_box box, double shift, double tolerance) {
    row_buffer rows = {.boxes = {box, {box.x + shift, box.y, box.w, box.h}}};
    const be_instances instances = make_instances(&rows);
    return be_is_near_copy(&(be_row_view){.instances = &instances, .layout = BE_LAYOUT_XYWH}, (be_span){0, 1},
                           (be_span){1, 1}, tolerance);
}

Test(detect_runs, copy_tolerance_is_relative_to_the_size) {
    /* The right edge at 2048 allows 2 pixels of rounding; 0.5% and 5% of the width are 1 and 10 pixels. */
    const be_box box = {1848, 0, 200, 1000};
    cr_expect(is_shifted_row_copy(box, -2.99, BE_COPY_TOLERANCE));
    cr_expect_not(is_shifted_row_copy(box, -3.01, BE_COPY_TOLERANCE));
    cr_expect(is_shifted_row_copy(box, -11.98, BE_SHARD_COPY_TOLERANCE));
    cr_expect_not(is_shifted_row_copy(box, -12.01, BE_SHARD_COPY_TOLERANCE));
}

Test(detect_runs, rounding_is_limited_by_the_iou) {
    /* A shift of 1 gives IoU (7 - 1) / (7 + 1) = 0.75. */
    const be_box box = {4000, 0, 7, 7};
    cr_expect(is_shifted_row_copy(box, 0.99, BE_COPY_TOLERANCE));
    cr_expect_not(is_shifted_row_copy(box, 1.01, BE_COPY_TOLERANCE));
}

/* Bit i of `equal_mask` makes row i of both blocks equal. */
static bool is_block_copy(uint32_t original_count, uint32_t copy_count, uint32_t equal_mask) {
    row_buffer rows = {};
    for (uint32_t i = 0; i < BE_MAX(original_count, copy_count); i++)
        if (!(equal_mask >> i & 1)) {
            rows.classes[i] = 1;
            rows.classes[MAX_ROWS / 2 + i] = 2;
        }
    const be_instances instances = make_instances(&rows);
    return be_is_near_copy(&(be_row_view){.instances = &instances, .layout = BE_LAYOUT_XYWH},
                           (be_span){0, original_count}, (be_span){MAX_ROWS / 2, copy_count},
                           BE_COPY_TOLERANCE);
}

Test(detect_runs, copy_is_under_twice_as_long) {
    cr_expect(is_block_copy(5, 9, UINT32_MAX));
    cr_expect_not(is_block_copy(5, 10, UINT32_MAX));
}

Test(detect_runs, copy_matches_most_of_the_first_16_rows) {
    cr_expect(is_block_copy(20, 20, 0x1ff));
    cr_expect_not(is_block_copy(20, 20, 0xff));
    cr_expect_not(is_block_copy(20, 20, 0xf00ff));
}

/* One image of 100 with each row twice in succession, after other images whose copies are certain. */
static bool is_doubled_image_copy(uint32_t distinct_count, size_t certain_count) {
    be_copy_statistics statistics = {.image_count = 100};
    const be_image_copies copies = {.factor = 2, .distinct_count = distinct_count, .is_interleaved = true};
    for (size_t i = 0; i < 10; i++)
        be_add_image_copies(&statistics, &copies);
    for (size_t i = 0; i < certain_count; i++)
        be_add_image_copies(&statistics, &(be_image_copies){.factor = 2, .distinct_count = 2});
    return be_is_copy(&statistics, &copies);
}

Test(detect_runs, doubled_rows) {
    cr_expect(is_doubled_image_copy(5, 0));
    cr_expect_not(is_doubled_image_copy(4, 0));
    cr_expect(is_doubled_image_copy(1, 3));
    cr_expect_not(is_doubled_image_copy(1, 2));
}

Test(detect_runs, padding) {
    cr_expect(be_may_be_padded_blocks(10, 31));
    cr_expect_not(be_may_be_padded_blocks(10, 30));
    cr_expect(be_may_be_padded_shards(5, 10, 2));
    cr_expect_not(be_may_be_padded_shards(6, 10, 2));
    cr_expect(be_may_be_padded_shards(6, 10, 7));
}

Test(detect_runs, relabeled_run) {
    cr_expect(be_is_relabeled_run(3, 5));
    cr_expect_not(be_is_relabeled_run(3, 6));
    cr_expect_not(be_is_relabeled_run(2, 2));
}

static be_pass_evidence detect_passes(size_t image_count, size_t revisit_count, size_t pass_count,
                                      size_t ascending_count, size_t extra_rows) {
    const size_t block_count = image_count + revisit_count;
    return be_detect_second_pass(&(be_pass_statistics){block_count + extra_rows, image_count, block_count,
                                                       revisit_count, pass_count, ascending_count});
}

Test(detect_runs, second_pass) {
    cr_expect_eq(detect_passes(100, 3, 2, 0, 500), BE_PASS_GROUPED_ROWS);
    cr_expect_eq(detect_passes(100, 2, 2, 0, 500), BE_PASS_NONE);
    cr_expect_eq(detect_passes(100, 100, 8, 99, 0), BE_PASS_REPLAYED_ORDER);
    cr_expect_eq(detect_passes(100, 100, 9, 99, 0), BE_PASS_NONE);
    cr_expect_eq(detect_passes(101, 101, 2, 90, 0), BE_PASS_REPLAYED_ORDER);
    cr_expect_eq(detect_passes(101, 101, 2, 89, 0), BE_PASS_NONE);
    cr_expect_eq(detect_passes(10, 10, 2, 0, 20), BE_PASS_GROUPED_ROWS);
    cr_expect_eq(detect_passes(10, 10, 2, 0, 19), BE_PASS_NONE);
}

static void add_dumps(be_dump_statistics *statistics, size_t count, size_t step_count, size_t restart_count) {
    for (size_t i = 0; i < count; i++)
        be_add_dump(statistics, step_count + 1, (be_order_fit){step_count, restart_count, 1}, false);
}

static bool has_restarts(size_t restarted_count, size_t sorted_count, size_t step_count,
                         size_t restart_count) {
    be_dump_statistics statistics = {};
    add_dumps(&statistics, restarted_count, step_count, restart_count);
    add_dumps(&statistics, sorted_count, step_count, 0);
    return be_has_restarted_dumps(&statistics);
}

Test(detect_runs, restarts_in_two_thirds_of_informative_dumps) {
    cr_expect(has_restarts(200, 100, 3, 1));
    cr_expect_not(has_restarts(199, 101, 3, 1));
    cr_expect_not(has_restarts(300, 0, 2, 1));
}

/* From the Eulerian numbers: 3, 4 and 5 scores have at most one descent with probability 5/6, 1/2 and 9/40.
 */
static bool has_restarts_by_length(size_t three_count, size_t four_count, size_t five_count) {
    be_dump_statistics statistics = {};
    add_dumps(&statistics, three_count, 2, 1);
    add_dumps(&statistics, four_count, 3, 1);
    add_dumps(&statistics, five_count, 4, 1);
    return be_has_restarted_dumps(&statistics);
}

Test(detect_runs, unsorted_probability) {
    cr_expect(has_restarts_by_length(9, 0, 2), "probability 0.00981");
    cr_expect_not(has_restarts_by_length(10, 4, 0), "probability 0.01009");
}

/* At most 5 descents: probability 0.02 for 17 scores, 0.008 for 18. At most 7: 0.5 for 16, 0.34 for 17. */
Test(detect_runs, only_16_steps_of_a_dump_count) {
    cr_expect_not(has_restarts(1, 0, 100, 5));
    cr_expect(has_restarts(5, 0, 100, 7));
}

static bool has_single_restart(size_t head_count, size_t tail_count) {
    be_dump_statistics statistics = {};
    add_dumps(&statistics, 20, 8, 0);
    be_add_dump(&statistics, head_count + tail_count,
                (be_order_fit){head_count + tail_count - 1, 1, head_count}, true);
    return be_has_restarted_dumps(&statistics);
}

Test(detect_runs, long_restart_in_one_dump) {
    cr_expect(has_single_restart(4, 4));
    cr_expect_not(has_single_restart(3, 4));
    cr_expect_not(has_single_restart(4, 3));
}

/* The second box is inside the first, so that their IoU is its area. */
static be_row_view make_nested_rows(row_buffer *rows, be_instances *instances, double iou, double score) {
    *rows = (row_buffer){.boxes = {{0, 0, 1, 1}, {0, 0, iou, 1}}, .scores = {1, score}};
    *instances = make_instances(rows);
    return (be_row_view){.instances = instances, .layout = BE_LAYOUT_XYWH};
}

static bool is_redetected(double iou, double score) {
    row_buffer rows;
    be_instances instances;
    const be_row_view view = make_nested_rows(&rows, &instances, iou, score);
    return be_is_redetection(&view, 0, 1);
}

Test(detect_runs, redetection) {
    cr_expect(is_redetected(0.501, 0.251));
    cr_expect_not(is_redetected(0.499, 0.251));
    cr_expect_not(is_redetected(0.501, 0.249));
}

static bool is_area_partition(double iou) {
    row_buffer rows;
    be_instances instances;
    const be_row_view view = make_nested_rows(&rows, &instances, iou, 1);
    be_separation separation = {};
    be_add_separation(&separation, &view, (be_span){0, 1}, (be_span){1, 1});
    return be_is_partition(&separation);
}

Test(detect_runs, partition) {
    cr_expect(is_area_partition(0.1999));
    cr_expect_not(is_area_partition(0.2001));
    cr_expect(be_is_partition(&(be_separation){.image_count = 100, .by_position_count = 90}));
    cr_expect_not(be_is_partition(&(be_separation){.image_count = 100, .by_position_count = 89}));
}

static bool has_boundary(size_t count, size_t spanning_count, size_t increase_count) {
    be_redetection items[1000];
    for (size_t i = 0; i < count; i++)
        items[i] = (be_redetection){.positions = {0.1, i < spanning_count ? 0.9 : 0.1},
                                    .score_change = i < increase_count ? 1 : -1};
    return be_has_run_boundary(items, count, count);
}

Test(detect_runs, run_boundary) {
    cr_expect(has_boundary(100, 80, 40));
    cr_expect_not(has_boundary(100, 79, 40));
    cr_expect(has_boundary(16, 15, 7), "z = 3.5");
    cr_expect_not(has_boundary(12, 12, 6), "z = 3.46");
    cr_expect(has_boundary(1000, 1000, 50));
    cr_expect_not(has_boundary(1000, 990, 49));
}

Test(detect_runs, redetection_sample) {
    cr_expect_eq(be_choose_redetection_stride(255), 1);
    cr_expect_eq(be_choose_redetection_stride(256), 2);
}
