/* The run operations of every instruction set, against bitmaps. */
#include <criterion/criterion.h>

#include "geometry/mask/mask.h"

static uint32_t draw_number(uint64_t *state, uint32_t bound) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33) % bound;
}

static void fill_runs(be_runs *runs, be_mask_size size, const bool *pixels) {
    be_run_decoder decoder = be_begin_runs(runs, size);
    boxeval_error error;
    for (size_t i = 0; i < be_count_mask_pixels(size); i++)
        cr_assert(be_append_run(&decoder, !pixels[i], &error) && be_append_run(&decoder, pixels[i], &error));
    cr_assert(be_end_runs(&decoder, &error));
}

static be_mask_extent measure_pixels(be_mask_size size, const bool *pixels) {
    be_mask_extent extent = {0, size.width, size.height, 0, 0};
    for (uint32_t i = 0; i < be_count_mask_pixels(size); i++) {
        const uint32_t x = i / size.height, y = i % size.height;
        if (pixels[i])
            extent = (be_mask_extent){extent.area + 1, BE_MIN(extent.left, x), BE_MIN(extent.top, y), x + 1,
                                      BE_MAX(extent.bottom, y + 1)};
    }
    return extent.area ? extent : (be_mask_extent){};
}

static void expect_same_runs(const be_runs *actual, const be_runs *expected) {
    cr_assert_eq(actual->count, expected->count);
    cr_assert(!actual->count ||
              memcmp(actual->transitions, expected->transitions, actual->count * sizeof(uint32_t)) == 0);
}

Test(mask, run_operations_equal_those_on_pixels) {
    uint64_t state = 1;
    for (size_t i = 0; i < 400; i++) {
        const be_isa isa = i % 2 ? be_get_default_runtime().isa : BE_ISA_BASELINE;
        const be_mask_size size = {1 + draw_number(&state, 30), 1 + draw_number(&state, 30)};
        bool pixels[4][900]; /* two masks, their union and their intersection */
        be_runs runs[4] = {{.isa = isa}, {.isa = isa}, {.isa = isa}, {.isa = isa}}, result = {.isa = isa};
        for (size_t k = 0; k < 2; k++)
            for (uint32_t j = 0, mean_length = 2 + draw_number(&state, 30); j < be_count_mask_pixels(size);
                 j++)
                pixels[k][j] = (j && pixels[k][j - 1]) != !draw_number(&state, mean_length);
        for (size_t j = 0; j < be_count_mask_pixels(size); j++) {
            pixels[2][j] = pixels[0][j] || pixels[1][j];
            pixels[3][j] = pixels[0][j] && pixels[1][j];
        }
        be_instances instances = {};
        boxeval_error error;
        for (size_t k = 0; k < 4; k++) {
            fill_runs(&runs[k], size, pixels[k]);
            const be_shape *mask = be_add_rle(&instances, k, &runs[k], 0);
            const be_mask_extent expected = measure_pixels(size, pixels[k]);
            cr_assert(memcmp(&be_get_rle(mask)->extent, &expected, sizeof expected) == 0, "case %zu", i);
            cr_assert(be_decode_mask(&result, mask, size, &error));
            expect_same_runs(&result, &runs[k]);
        }
        cr_assert_eq(be_count_intersection(&runs[0], &runs[1]), measure_pixels(size, pixels[3]).area);
        cr_assert(be_merge_runs(&result, &runs[0], &runs[1], BE_MASK_UNION));
        expect_same_runs(&result, &runs[2]);
        cr_assert(be_merge_runs(&result, &runs[0], &runs[1], BE_MASK_INTERSECTION));
        expect_same_runs(&result, &runs[3]);
        for (size_t k = 0; k < 4; k++)
            be_runs_free(&runs[k]);
        be_runs_free(&result);
        be_instances_free(&instances);
    }
}

Test(mask, values_of_every_length_survive_encoding) {
    uint64_t state = 2;
    be_runs expected = {}, runs = {.isa = be_get_default_runtime().isa};
    for (size_t i = 0; i < 2000; i++) {
        const be_mask_size size = {i % 4 ? 40000 : 65535, i % 4 ? 50000 : 65537};
        be_run_decoder decoder = be_begin_runs(&expected, size);
        boxeval_error error;
        for (uint32_t count = draw_number(&state, 30); count; count--)
            cr_assert(
                be_append_run(&decoder, 1 + draw_number(&state, 1U << draw_number(&state, 26)), &error));
        cr_assert(
            be_append_run(&decoder, (int64_t)(be_count_mask_pixels(size) - decoder.pixel_count), &error));
        cr_assert(be_end_runs(&decoder, &error));
        char string[31 * 7];
        cr_assert(be_decode_rle_string(&runs, size, string, be_encode_rle_string(&expected, string), &error));
        expect_same_runs(&runs, &expected);
    }
    be_runs_free(&runs);
    be_runs_free(&expected);
}

/* The strings are those of pycocotools 2.0.11 on x86-64. */
Test(mask, polygons_have_the_pixels_of_pycocotools) {
    static const struct {
        double values[9];
        const char *expected;
    } cases[] = {{{4, 1, 1, 4, 1, 4, 3, 1, 3}, "6230009"}, {{3, 0, 0, 5, 0, 0, 4}, "041O1O1O;"}};
    be_runs runs = {};
    boxeval_error error;
    for (size_t i = 0; i < BE_COUNT(cases); i++) {
        const be_polygon_list polygons = {cases[i].values, be_skip_polygon_part(cases[i].values, 0), 1, 1};
        char string[32] = "";
        cr_assert(be_rasterize_polygons(&runs, (be_mask_size){5, 6}, &polygons, &error));
        be_encode_rle_string(&runs, string);
        cr_expect_str_eq(string, cases[i].expected);
    }
    const be_polygon_list triangle = {(double[]){3, 1, 31.6, 12.2, 7.6, 3.4, 7.6}, 7, 1, 1};
    cr_assert(be_rasterize_polygons(&runs, (be_mask_size){40, 40}, &triangle, &error));
    cr_expect_eq(be_compute_mask_extent(&runs).area, 100, "a fused multiply-add gives 101");
    be_runs_free(&runs);
}
