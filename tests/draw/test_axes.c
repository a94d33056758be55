#include <criterion/criterion.h>
#include <float.h>
#include <math.h>

#include "draw/axes.h"
#include "support/test_utils.h"

static void expect_labels(be_axis axis, double max_intervals, const char *expected) {
    be_ticks ticks;
    be_string_buffer labels = {};
    be_axis_compute_ticks(&axis, max_intervals, &ticks);
    for (size_t i = 0; i < ticks.count; i++)
        if (ticks.labels[i].text[0])
            be_string_appendf(&labels, "%s ", ticks.labels[i].text);
    cr_assert_str_eq(be_string_get(&labels), expected);
    be_string_free(&labels);
}

Test(axes, ticks_fall_on_round_values) {
    expect_labels((be_axis){.high = 1}, 20, "0.0 0.2 0.4 0.6 0.8 1.0 ");
    expect_labels((be_axis){.high = 1}, 3, "0.0 0.5 1.0 ");
    expect_labels((be_axis){.low = -0.07, .high = 0.1}, 4, "−0.05 0.00 0.05 0.10 ");
    expect_labels((be_axis){.high = 2, .integer_ticks = true}, 9, "0 1 2 ");
    expect_labels((be_axis){.low = 1e-3, .high = 10, .log = true}, 9, "0.001 0.01 0.1 1 10 ");
    expect_labels((be_axis){.low = 0.1, .high = 1, .log = true}, 9, "0.1 0.2 0.5 1 ");
    expect_labels((be_axis){.low = 0.5, .high = 1e8, .log = true}, 3, "1 1000 1000000 ");
}

Test(axes, a_log_axis_gives_each_decade_the_same_length) {
    const be_axis axis = {.low = 0.01, .high = 100, .log = true};
    cr_assert_float_eq(be_axis_normalize(&axis, 0.1), 0.25, 1e-12);
    cr_assert(isfinite(be_axis_normalize(&axis, 0)) && be_axis_normalize(&axis, 0) < 0);
}

Test(axes, a_fitted_axis_contains_its_data) {
    const double edge_values[] = {0, 1, -1, DBL_MAX, -DBL_MAX, 1e-300};
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        const be_axis requested = {.log = i % 4 == 0};
        be_extent extent = {};
        for (int j = 0; j < i % 3; j++)
            be_extent_add(&extent, &requested,
                          i % 5 ? (generate_random_fraction(&seed) - 0.3) * pow(10, i % 23 - 11)
                                : edge_values[generate_random_index(&seed, BE_COUNT(edge_values))]);
        const be_axis axis = be_axis_fit(requested, extent);
        be_ticks ticks;
        be_axis_compute_ticks(&axis, 9, &ticks);
        cr_assert(axis.low < axis.high && ticks.count >= 2, "%g to %g", extent.low, extent.high);
        cr_assert(!extent.has_values || (be_axis_normalize(&axis, extent.low) > -1e-3 &&
                                         be_axis_normalize(&axis, extent.high) < 1 + 1e-3),
                  "%g to %g", extent.low, extent.high);
    }
}
