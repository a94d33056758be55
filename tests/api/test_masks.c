#include <boxeval/boxeval.h>
#include <criterion/criterion.h>
#include <string.h>

#include "base/memory.h"

/* In an image of 5 rows and 6 columns: rows 1 and 2 of columns 1 to 3, and of columns 3 and 4. */
static const double two_parts[] = {1, 1, 2, 1, 2, 3, 1, 3, 2, 1, 4, 1, 4, 3, 2, 3};
static const size_t part_lengths[] = {8, 8};
static const uint32_t run_lengths[] = {16, 2, 3, 2, 7};
static const boxeval_mask masks[] = {
    {BOXEVAL_MASK_POLYGONS, two_parts, BE_COUNT(two_parts), 5, 6, .part_lengths = part_lengths,
     .part_count = 2},
    {BOXEVAL_MASK_RUNS, run_lengths, BE_COUNT(run_lengths), .height = 5, .width = 6},
};

static void assert_text(char *text, const char *expected) {
    cr_assert_not_null(text);
    cr_assert_str_eq(text, expected);
    boxeval_text_free(text);
}

Test(mask_api, operations_accept_mixed_formats) {
    boxeval_error error;
    assert_text(boxeval_encode_masks(masks, 2, NULL, &error), "6230009\n`02304\n");
    assert_text(boxeval_encode_masks(NULL, 0, NULL, &error), "");
    assert_text(boxeval_merge_masks(masks, 2, false, &error), "623000004");
    assert_text(boxeval_merge_masks(masks, 2, true, &error), "`02<");
    uint32_t areas[2];
    double boxes[8], ious[4];
    cr_assert(boxeval_measure_masks(masks, 2, areas, boxes, &error));
    cr_assert(areas[0] == 6 && areas[1] == 4);
    cr_assert_arr_eq(boxes, ((double[]){1, 1, 3, 2, 3, 1, 2, 2}), sizeof boxes);
    const uint8_t crowd[] = {0, 1};
    const double expected[] = {1, 2.0 / 8, 2.0 / 6, 1};
    cr_assert(boxeval_compute_mask_ious(masks, 2, masks, 2, crowd, ious, &error));
    cr_assert_arr_eq(ious, expected, sizeof ious);
    memset(ious, 0, sizeof ious);
    boxeval_compute_box_ious(boxes, 2, boxes, 2, crowd, ious);
    cr_assert_arr_eq(ious, expected, sizeof ious);
}

Test(mask_api, bitmaps_survive_a_round_trip_on_the_baseline_kernel_and_threads) {
    enum : size_t {
        COUNT = 5,
        SIDE = 1001,
        PIXEL_COUNT = SIDE * SIDE
    };
    uint8_t *pixels = malloc(2 * COUNT * PIXEL_COUNT), *decoded = pixels + COUNT * PIXEL_COUNT;
    cr_assert_not_null(pixels);
    boxeval_mask list[COUNT];
    for (size_t i = 0; i < COUNT * PIXEL_COUNT; i++)
        pixels[i] = i % 977 < i % 613 / 2;
    for (size_t i = 0; i < COUNT; i++)
        list[i] = (boxeval_mask){BOXEVAL_MASK_BITMAP, pixels + i * PIXEL_COUNT, .height = SIDE,
                                 .width = SIDE,       .row_stride = 1,          .column_stride = SIDE};
    boxeval_error error;
    boxeval_options *options = boxeval_options_new(&error);
    cr_assert(boxeval_options_set(options, "cpu", "baseline", &error) &&
              boxeval_options_set(options, "threads", "2", &error));
    char *text = boxeval_encode_masks(list, COUNT, options, &error);
    const char *line = text;
    for (size_t i = 0; i < COUNT; line += list[i++].length + 1)
        list[i] = (boxeval_mask){BOXEVAL_MASK_COMPRESSED_RLE, line, strcspn(line, "\n"), .height = SIDE,
                                 .width = SIDE};
    cr_assert(boxeval_decode_masks(list, COUNT, decoded, options, &error), "%s", error.message);
    cr_assert(!memcmp(decoded, pixels, COUNT * PIXEL_COUNT));
    boxeval_text_free(text);
    boxeval_options_free(options);
    free(pixels);
}

Test(mask_api, groups_take_consecutive_elements) {
    enum : size_t {
        COUNT = 600 /* more than one task */
    };
    boxeval_mask_group groups[COUNT];
    boxeval_mask predictions[2 * COUNT], objects[COUNT];
    uint8_t crowd[COUNT];
    double ious[2 * COUNT], expected[2 * COUNT];
    size_t count = 0;
    for (size_t i = 0; i < COUNT; i++) {
        groups[i] = (boxeval_mask_group){i % 3, 1};
        objects[i] = masks[1];
        crowd[i] = i % 2;
        for (size_t p = 0; p < groups[i].prediction_count; p++, count++) {
            predictions[count] = masks[p];
            expected[count] = p ? 1 : crowd[i] ? 2.0 / 6 : 2.0 / 8;
        }
    }
    boxeval_error error;
    cr_assert(
        boxeval_compute_grouped_mask_ious(predictions, objects, groups, COUNT, crowd, ious, NULL, &error));
    cr_assert_arr_eq(ious, expected, count * sizeof *ious);
    objects[COUNT - 1].length--;
    cr_assert_not(
        boxeval_compute_grouped_mask_ious(predictions, objects, groups, COUNT, NULL, ious, NULL, &error));
    cr_assert(strstr(error.message, "group 599: object 0: "), "%s", error.message);
}

Test(mask_api, an_error_names_the_mask) {
    const boxeval_mask list[] = {masks[0], {.height = 5, .width = 6}};
    boxeval_error error;
    cr_assert_null(boxeval_merge_masks(list, 2, false, &error));
    cr_assert(error.status == BOXEVAL_ERROR_USAGE &&
              strstr(error.message, "mask 1: the mask's `format` is 0"));
}
