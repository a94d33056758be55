#include <criterion/criterion.h>
#include <float.h>
#include <math.h>

#include "base/exponential.h"

Test(exponential, is_exact_at_zero_and_on_underflow) {
    cr_assert_eq(be_compute_exp(0), 1);
    cr_assert_eq(be_compute_exp(-0.0), 1);
    cr_assert_eq(be_compute_exp(-701), 0);
    cr_assert_eq(be_compute_exp(-INFINITY), 0);
}

Test(exponential, agrees_with_libm) {
    for (int i = 0; i < 100000; i++) {
        const double fraction = i / 1e5, value = BE_MIN_EXP_ARGUMENT * fraction * fraction * fraction;
        if (!(fabs(be_compute_exp(value) / exp(value) - 1) <= 2 * DBL_EPSILON))
            cr_assert_fail("exp(%.17g)", value);
    }
}
