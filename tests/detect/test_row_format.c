#include <criterion/criterion.h>

#include "base/string_buffer.h"
#include "formats/text/row_reader.h"

/* Whether the sample has the row of keypoints that follows `file_count` files of one box, and
 * `leading_count` more boxes in its own file. */
static bool samples_keypoints(size_t file_count, size_t leading_count) {
    be_string_buffer last = {};
    for (size_t i = 0; i < leading_count; i++)
        be_string_append(&last, "0 .5 .5 .2 .2\n");
    be_string_append(&last, "0 .5 .5 .2 .2 .5 .5\n");
    boxeval_error error;
    be_source sources[2];
    cr_assert(be_source_open_memory(&sources[0], "a.txt", "0 .5 .5 .2 .2", 13, &error));
    cr_assert(be_source_open_memory(&sources[1], "b.txt", last.bytes, last.length, &error));
    be_text_file files[100];
    for (size_t i = 0; i <= file_count; i++)
        files[i] = (be_text_file){.path = "a.txt", .source = &sources[i == file_count]};
    be_row_format format = {.is_ground_truth = true, .keypoint_value_count = 2};
    cr_assert(be_find_row_format(&format, files, file_count + 1, &(be_options){}, &error));
    be_source_close(&sources[0]);
    be_source_close(&sources[1]);
    be_string_free(&last);
    return format.has_keypoints;
}

Test(detect_row_format, sample_size) {
    cr_expect(samples_keypoints(63, 0));
    cr_expect_not(samples_keypoints(64, 0));
    cr_expect(samples_keypoints(0, 15));
    cr_expect_not(samples_keypoints(0, 16));
}

static be_row_format detect_labels(const be_row_statistics *statistics) {
    return be_detect_row_format(statistics, (be_row_format){.is_ground_truth = true}, BE_LAYOUT_AUTO).format;
}

static be_row_format detect_label(const double *numbers, size_t count) {
    be_row_statistics statistics = {};
    be_add_text_row(&statistics, true, numbers, count);
    return detect_labels(&statistics);
}

Test(detect_row_format, normalized_coordinates) {
    cr_expect(detect_label((double[]){0.5, 0.5, 2, 1}, 4).is_normalized);
    cr_expect_not(detect_label((double[]){0.5, 0.5, 2.01, 1}, 4).is_normalized);
    cr_expect_not(be_is_outside_image(1.10999, 0.2));
    cr_expect(be_is_outside_image(1.11001, 0.2));
}

/* A box of size 0.1 at the image's center, with `near_count` points at `offset` box sizes from its center. */
static bool has_keypoints(size_t point_count, size_t near_count, double offset) {
    double numbers[204] = {0.5, 0.5, 0.1, 0.1};
    for (size_t i = 0; i < point_count; i++)
        numbers[4 + 2 * i] = numbers[5 + 2 * i] = i < near_count ? 0.5 + 0.1 * offset : 0.9;
    return detect_label(numbers, 4 + 2 * point_count).has_keypoints;
}

Test(detect_row_format, keypoints_are_near_their_box) {
    cr_expect(has_keypoints(12, 12, 0));
    cr_expect_not(has_keypoints(11, 11, 0));
    cr_expect(has_keypoints(100, 80, 0));
    cr_expect_not(has_keypoints(100, 79, 0));
    cr_expect(has_keypoints(13, 13, 0.599));
    cr_expect_not(has_keypoints(13, 13, 0.601));
}

/* The box's size is also a point near the box, so only the position of its center distinguishes it from a
 * polygon. */
static bool has_keypoints_around_center(double offset) {
    double numbers[30] = {0.5 + 0.2 * offset, 0.5, 0.5, 0.5};
    for (size_t i = 0; i < 13; i++)
        numbers[4 + 2 * i] = numbers[5 + 2 * i] = i % 2 ? 0.4 : 0.6;
    return detect_label(numbers, BE_COUNT(numbers)).has_keypoints;
}

Test(detect_row_format, keypoints_surround_the_center) {
    cr_expect(has_keypoints_around_center(0.299));
    cr_expect_not(has_keypoints_around_center(0.301));
}
