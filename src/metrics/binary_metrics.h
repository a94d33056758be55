/* The values of all metrics of a binary decision, whether about a box, an image or a row of a table. */
#ifndef BE_METRICS_BINARY_METRICS_H
#define BE_METRICS_BINARY_METRICS_H

#include "metrics/registry.h"

typedef struct be_binary_metrics {
    double values[BE_BINARY_METRIC_COUNT]; /* indexed by be_metric_id; NaN where undefined */
} be_binary_metrics;

/* Leaves the metrics that need a curve undefined. `image_count` is 0 unless the counts are of boxes. */
be_binary_metrics be_compute_binary_metrics(be_counts counts, double image_count,
                                            const be_cost_params *params);

/* The mean of each metric over the classes that define it. Counts have no mean. Initialize with {}. */
typedef struct be_metric_means {
    be_average averages[BE_BINARY_METRIC_COUNT];
} be_metric_means;

void be_add_to_means(be_metric_means *means, const be_binary_metrics *metrics, double weight);
be_binary_metrics be_compute_means(const be_metric_means *means);

#endif
