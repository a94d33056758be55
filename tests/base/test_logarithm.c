#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "base/logarithm.h"

Test(logarithm, agrees_with_libm) {
    for (int i = -7000; i <= 7000; i++) {
        const double value = exp(i / 10.0), expected = log(value);
        if (!(fabs(be_compute_log(value) - expected) <= 4 * DBL_EPSILON * fmax(fabs(expected), 1)))
            cr_assert_fail("log(%.17g)", value);
    }
    cr_assert_eq(be_compute_log(0), -INFINITY);
    cr_assert_eq(be_compute_log(INFINITY), INFINITY);
    cr_assert(isnan(be_compute_log(NAN)) && isnan(be_compute_log(-1)));
}

Test(logarithm, rounds_exactly_at_powers_of_ten) {
    for (int exponent = DBL_MIN_10_EXP; exponent <= DBL_MAX_10_EXP; exponent++) {
        char text[16];
        snprintf(text, sizeof text, "1e%d", exponent);
        const double power = strtod(text, NULL);
        if (be_compute_power_of_ten(exponent) != power || be_floor_log10(power) != exponent ||
            be_ceil_log10(power) != exponent || be_floor_log10(nextafter(power, 0)) != exponent - 1 ||
            be_ceil_log10(nextafter(power, INFINITY)) != exponent + 1)
            cr_assert_fail("%s", text);
    }
    cr_assert_eq(be_floor_log10(0), -INFINITY);
    cr_assert_eq(be_ceil_log10(DBL_MAX), DBL_MAX_10_EXP + 1);
}
