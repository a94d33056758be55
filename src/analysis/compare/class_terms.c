#include "analysis/compare/class_terms.h"

#include "metrics/rates.h"

#define MIN_EFFECTIVE_CLASS_COUNT 10
/* In its own standard deviations. Any more shows that rare classes differ from common ones. */
#define MAX_RANDOM_OFFSET 1

static double get_term_value(be_class_terms terms, const be_class_terms *baseline, size_t index) {
    return terms.items[index].value - (baseline ? baseline->items[index].value : 0);
}

be_class_omission be_compute_class_omission(be_class_terms terms, const be_class_terms *baseline) {
    be_average observed = {}, resampled = {};
    double square_sum = 0, fourth_power_sum = 0;
    for (size_t i = 0; i < terms.count; i++) {
        const double value = get_term_value(terms, baseline, i), square = value * value;
        be_average_add(&observed, value);
        be_average_add_weighted(&resampled, value, terms.items[i].presence);
        square_sum += square;
        fourth_power_sum += square * square;
    }
    const double offset = be_get_average(resampled) - be_get_average(observed);
    if (square_sum * square_sum <= MIN_EFFECTIVE_CLASS_COUNT * fourth_power_sum)
        return (be_class_omission){false, offset, 0};
    double offset_variance = 0;
    be_average single_unit_fraction = {};
    for (size_t i = 0; i < terms.count; i++) {
        const double deviation = get_term_value(terms, baseline, i) - be_get_average(observed),
                     weight_change = terms.items[i].presence / resampled.count - 1 / observed.count;
        offset_variance += weight_change * weight_change * deviation * deviation;
        be_average_add_weighted(&single_unit_fraction, terms.items[i].is_single_unit, deviation * deviation);
    }
    const double limit = MAX_RANDOM_OFFSET * sqrt(offset_variance);
    return (be_class_omission){true, fmax(-limit, fmin(offset, limit)),
                               fmax(0, be_get_average(single_unit_fraction))};
}
