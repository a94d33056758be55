/* The run-length encoded arrays against the dense arrays that they replace. */
#include <criterion/criterion.h>
#include <float.h>

#include "base/intern.h"
#include "metrics/mean.h"
#include "metrics/precision.h"

#define MAX_ROW_COUNT 300
#define WIDTH 303

static uint32_t draw_below(uint64_t *state, size_t limit) {
    return (uint32_t)(be_mix_bits(++*state) % limit);
}

Test(runs, means_have_the_bits_of_dense_means) {
    static double dense[MAX_ROW_COUNT][WIDTH], transposed[WIDTH * MAX_ROW_COUNT];
    static be_value_run runs[MAX_ROW_COUNT][WIDTH];
    uint64_t state = 1;
    for (size_t row = 0; row < MAX_ROW_COUNT; row++) {
        for (size_t i = 0; i < WIDTH; i++)
            dense[row][i] =
                i && draw_below(&state, row + 1) ? dense[row][i - 1] : draw_below(&state, 4) / 7.0;
        be_encode_runs(dense[row], WIDTH, runs[row]);
        cr_assert_eq(be_compute_run_mean(runs[row], 3, WIDTH - 3),
                     be_compute_mean(dense[row] + 3, WIDTH - 3));
    }
    for (size_t row_count = 1; row_count <= MAX_ROW_COUNT; row_count += 23) {
        const size_t first = draw_below(&state, WIDTH), width = 1 + draw_below(&state, WIDTH - first);
        const be_value_run *rows[MAX_ROW_COUNT];
        for (size_t row = 0; row < row_count; row++) {
            rows[row] = runs[row];
            for (size_t i = 0; i < width; i++)
                transposed[i * row_count + row] = dense[row][first + i];
        }
        be_column_reader reader;
        cr_assert(be_column_reader_init(&reader, rows, row_count, first, width));
        cr_assert_eq(be_compute_column_major_mean(&reader), be_compute_mean(transposed, row_count * width));
        be_column_reader_free(&reader);
    }
}

static void check_envelope(const be_tp_curve *curve, const be_recall_points *points) {
    be_value_run runs[BE_MAX_AP_SAMPLE_COUNT];
    double actual[BE_MAX_AP_SAMPLE_COUNT];
    cr_assert_leq(be_interpolate_precision(curve, BE_AP_COCO, points, runs),
                  be_get_max_run_count(BE_AP_COCO, points->count, curve->count));
    be_decode_runs(runs, 0, points->count, actual);
    for (size_t i = 0; i < points->count; i++) {
        double expected = 0;
        for (size_t rank = 1; rank <= curve->count; rank++) {
            const double tp_count = (double)rank;
            if (tp_count / (double)curve->object_count >= points->values[i])
                expected =
                    BE_MAX(expected, tp_count / (curve->cumulative_fp[rank - 1] + tp_count + DBL_EPSILON));
        }
        cr_assert_eq(actual[i], expected, "%zu objects, point %zu", curve->object_count, i);
    }
}

Test(runs, envelope_is_the_maximum_precision_at_or_beyond_each_recall) {
    static const double uneven_recalls[] = {0, 0.001, 0.002, 0.003, 0.5, 0.5, 0.97, 0.98, 0.99};
    const be_recall_points points[] = {be_get_recall_points(BE_AP_COCO),
                                       {uneven_recalls, BE_COUNT(uneven_recalls)}};
    uint64_t state = 2;
    for (size_t trial = 0; trial < 300; trial++) {
        uint32_t cumulative_fp[200];
        const size_t object_count = 1 + trial % BE_COUNT(cumulative_fp),
                     tp_count = draw_below(&state, object_count + 1);
        for (size_t i = 0; i < tp_count; i++)
            cumulative_fp[i] = (i ? cumulative_fp[i - 1] : 0) + draw_below(&state, 3);
        for (size_t i = 0; i < BE_COUNT(points); i++)
            check_envelope(&(be_tp_curve){cumulative_fp, tp_count, 0, object_count}, &points[i]);
    }
}
