/* Log-average miss rates (Dollar et al., TPAMI 2012): geometric means over nine values of false positives per
 * image (FPPI). */
#ifndef BE_METRICS_MISS_RATE_H
#define BE_METRICS_MISS_RATE_H

#include "metrics/precision.h"

constexpr size_t BE_MISS_RATE_POINT_COUNT = 9;

/* `rates` is non-increasing. */
double be_average_miss_rates(const double rates[BE_MISS_RATE_POINT_COUNT]);

/* MR-2 samples the first prediction at or above each FPPI, so it counts the true positives that follow fewer
 * false positives than this returns. */
uint32_t be_get_mr2_fp_limit(size_t point, size_t image_count);
double be_compute_mr2(const be_tp_curve *curve, size_t image_count);

#endif
