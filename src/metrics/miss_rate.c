#include "metrics/miss_rate.h"

/* By bisection, as the last bit of log() and exp() depends on the processor. */
double be_average_miss_rates(const double rates[BE_MISS_RATE_POINT_COUNT]) {
    double product = 1, low = rates[BE_MISS_RATE_POINT_COUNT - 1], high = rates[0];
    for (size_t i = 0; i < BE_MISS_RATE_POINT_COUNT; i++)
        product *= rates[i];
    if (!(product > 0))
        return product;
    for (;;) {
        const double middle = (low + high) / 2;
        if (middle == low || middle == high)
            return middle;
        double power = 1;
        for (size_t i = 0; i < BE_MISS_RATE_POINT_COUNT; i++)
            power *= middle;
        *(power < product ? &low : &high) = middle;
    }
}

uint32_t be_get_mr2_fp_limit(size_t point, size_t image_count) {
    /* 10^(k/4 - 2), rounded as in the reference. */
    static const double fppi[BE_MISS_RATE_POINT_COUNT] = {0.01,   0.0178, 0.0316, 0.0562, 0.1,
                                                          0.1778, 0.3162, 0.5623, 1};
    return (uint32_t)be_count_required_tp(fppi[point], image_count); /* the same rounding of a fraction */
}

double be_compute_mr2(const be_tp_curve *curve, size_t image_count) {
    double rates[BE_MISS_RATE_POINT_COUNT];
    size_t tp_count = 0;
    for (size_t point = 0; point < BE_MISS_RATE_POINT_COUNT; point++) {
        const uint32_t fp_limit = be_get_mr2_fp_limit(point, image_count);
        while (tp_count < curve->count && curve->cumulative_fp[tp_count] < fp_limit)
            tp_count++;
        rates[point] = 1 - (double)tp_count / (double)curve->object_count;
    }
    return be_average_miss_rates(rates);
}
