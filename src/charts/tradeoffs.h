/* Curves of true against false positives, overall and per class. */
#ifndef BE_CHARTS_TRADEOFFS_H
#define BE_CHARTS_TRADEOFFS_H

#include "analysis/thresholds/threshold_curve.h"
#include "draw/plots.h"

typedef enum be_tradeoff_view {
    BE_VIEW_ROC,
    BE_VIEW_PRECISION_RECALL,
    BE_VIEW_MISS_RATE, /* over FPPI, on log axes */
    BE_VIEW_FROC,
} be_tradeoff_view;

typedef struct be_named_curve {
    const char *name;
    const be_threshold_curve *curve;
} be_named_curve;

typedef struct be_tradeoff_chart {
    be_tradeoff_view view;
    const be_named_curve *curves; /* overall first, then per class; undefined ones are skipped */
    size_t curve_count;
    /* A point on the first curve, with its legend text; no marker if `marker_name` is NULL. */
    const be_binary_metrics *marker_metrics;
    const char *marker_name;
} be_tradeoff_chart;

extern const be_chart_type be_tradeoff_chart_type;

#endif
