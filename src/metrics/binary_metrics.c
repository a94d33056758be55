#include "metrics/binary_metrics.h"

be_binary_metrics be_compute_binary_metrics(be_counts counts, double image_count,
                                            const be_cost_params *params) {
    be_binary_metrics metrics;
    for (size_t id = 0; id < BE_BINARY_METRIC_COUNT; id++)
        metrics.values[id] =
            be_metric_infos[id].compute ? be_metric_infos[id].compute(counts, image_count, params) : NAN;
    return metrics;
}

void be_add_to_means(be_metric_means *means, const be_binary_metrics *metrics, double weight) {
    be_binary_metrics terms = *metrics;
    if (terms.values[BE_METRIC_TP] + terms.values[BE_METRIC_FN] > 0)
        terms.values[BE_METRIC_PRECISION] = be_get_macro_precision_term(terms.values[BE_METRIC_PRECISION]);
    for (size_t id = 0; id < BE_BINARY_METRIC_COUNT; id++)
        if (!be_metric_infos[id].is_count && !isnan(terms.values[id])) {
            means->averages[id].sum += weight * terms.values[id];
            means->averages[id].count += weight;
        }
}

be_binary_metrics be_compute_means(const be_metric_means *means) {
    be_binary_metrics metrics;
    for (size_t id = 0; id < BE_BINARY_METRIC_COUNT; id++)
        metrics.values[id] = be_get_average(means->averages[id]);
    return metrics;
}
