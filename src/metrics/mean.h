/* Means summed in NumPy's pairwise order (2.3 and later), so that they are bit-identical to it. The mean of
 * no values is NaN. */
#ifndef BE_METRICS_MEAN_H
#define BE_METRICS_MEAN_H

#include "metrics/runs.h"

double be_compute_mean(const double *values, size_t count);
/* Of the `count` columns of `runs` from `first`. */
double be_compute_run_mean(const be_value_run *runs, size_t first, size_t count);
/* Of all the values of a new `reader`, taken column by column. */
double be_compute_column_major_mean(be_column_reader *reader);

#endif
