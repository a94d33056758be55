/* Named horizontal bars, each divided in proportion to its counts. See plots.h for how to write one. */
#ifndef BE_DRAW_STACKED_BAR_CHART_H
#define BE_DRAW_STACKED_BAR_CHART_H

#include "draw/plots.h"

constexpr size_t BE_MAX_BAR_SEGMENTS = 5;
constexpr size_t BE_BAR_VALUE_COUNT = 2;

typedef struct be_stacked_bar {
    const char *name;
    double counts[BE_MAX_BAR_SEGMENTS];
    double values[BE_BAR_VALUE_COUNT]; /* shown beside the bar; NaN as "n/a" */
} be_stacked_bar;

/* Bars keep their order, and continue in further panels to the right. If they still do not fit, the image
 * omits those with the largest fraction in their last segment. The CSV file has all bars. */
typedef struct be_stacked_bar_chart {
    const char *axis_label; /* of a percentage */
    const be_stacked_bar *bars;
    size_t count;
    struct be_bar_segment {
        const char *name;
        be_color color;
    } segments[BE_MAX_BAR_SEGMENTS];
    size_t segment_count;
    struct be_bar_value {
        const char *title, *key; /* in the image, and in the CSV file */
        int decimals;
    } values[BE_BAR_VALUE_COUNT];
    const char *name_column; /* in the CSV file */
} be_stacked_bar_chart;

extern const be_chart_type be_stacked_bar_chart_type;

#endif
