#include <criterion/criterion.h>

#include "geometry/mask/contour.h"
#include "geometry/mask/rle.h"

/* From record_contours.py, which describes the format. */
static const char recorded_cases[] = {
#embed "contours.txt"
    , 0};

static uint32_t read_number(const char **cursor) {
    return (uint32_t)strtoul(*cursor, (char **)cursor, 10);
}

Test(contour, equals_opencv) {
    be_runs runs = {};
    size_t case_count = 0;
    for (const char *cursor = recorded_cases; cursor[1]; case_count++) {
        be_mask_size size = {.height = read_number(&cursor)};
        size.width = read_number(&cursor);
        double values[1024] = {read_number(&cursor)};
        const size_t value_count = be_skip_polygon_part(values, 0);
        cr_assert_leq(value_count, BE_COUNT(values));
        for (size_t i = 1; i < value_count; i++)
            values[i] = read_number(&cursor);
        boxeval_error error;
        cr_assert(be_fill_contour(&runs, size, &(be_polygon_list){values, value_count, 1, 1}, &error));
        cr_assert_eq(be_count_run_lengths(&runs), read_number(&cursor), "line %zu", case_count + 1);
        for (size_t i = 0; i < be_count_run_lengths(&runs); i++)
            cr_assert_eq(be_get_run_length(&runs, i), read_number(&cursor), "line %zu", case_count + 1);
    }
    cr_expect_gt(case_count, 100);
    be_runs_free(&runs);
}

Test(contour, a_vertex_on_the_far_border_is_the_last_pixel) {
    be_runs runs = {};
    boxeval_error error;
    const double values[] = {4, 0, 0, 1, 0, 1, 1, 0, 1};
    cr_assert(be_fill_contour(&runs, (be_mask_size){5, 7}, &(be_polygon_list){values, BE_COUNT(values), 7, 5},
                              &error));
    cr_expect_eq(be_compute_mask_extent(&runs).area, 35);
    be_runs_free(&runs);
}
