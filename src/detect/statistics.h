/* The statistics that several decisions share. */
#ifndef BE_DETECT_STATISTICS_H
#define BE_DETECT_STATISTICS_H

#include <math.h>
#include <stddef.h>

typedef struct be_value_range {
    double min, max;
    size_t count;
} be_value_range;

#define BE_EMPTY_RANGE ((be_value_range){INFINITY, -INFINITY, 0})

static inline void be_extend_range(be_value_range *range, double value) {
    *range = (be_value_range){value <= range->min ? value : range->min,
                              value >= range->max ? value : range->max, range->count + 1};
}

/* More than half. */
static inline bool be_is_majority(size_t count, size_t total) {
    return 2 * count > total;
}

static inline bool be_reaches_fraction(size_t count, size_t total, double fraction) {
    return (double)count >= fraction * (double)total;
}

static inline bool be_exceeds_fraction(size_t count, size_t total, double fraction) {
    return (double)count > fraction * (double)total;
}

#endif
