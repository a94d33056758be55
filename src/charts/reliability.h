/* The reliability diagram: precision against confidence, above a histogram of the scores. See draw/plots.h
 * for how to write one; ECE and MCE belong in its subtitle. */
#ifndef BE_CHARTS_RELIABILITY_H
#define BE_CHARTS_RELIABILITY_H

#include "draw/plots.h"

typedef struct be_reliability_bin {
    double low, high; /* the score range, within 0 to 1 */
    size_t count;
    double mean_score, precision; /* ignored if `count` is 0 */
} be_reliability_bin;

typedef struct be_reliability_chart {
    const be_reliability_bin *bins;
    size_t count;
} be_reliability_chart;

extern const be_chart_type be_reliability_chart_type;

#endif
