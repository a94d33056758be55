/* Named horizontal bars, each labeled with its value. See plots.h for how to write one. */
#ifndef BE_DRAW_BAR_CHART_H
#define BE_DRAW_BAR_CHART_H

#include "draw/axes.h"
#include "draw/plots.h"

typedef struct be_bar {
    const char *name;
    double value;     /* NaN is shown as "n/a" */
    double low, high; /* its interval, if the chart has them; NaN for none */
} be_bar;

/* Bars that do not fit are omitted from the image, from the middle of the ranking; one row gives their count.
 * With `changes`, the smallest non-significant bars are omitted first. The CSV file has all bars, in input
 * order. */
typedef struct be_bar_chart {
    be_axis axis; /* linear; a fitted axis includes 0 */
    const be_bar *bars;
    size_t count;
    bool is_sorted;     /* descending by value, instead of in input order */
    bool has_intervals; /* drawn as whiskers */
    bool
        shows_deltas; /* labels are signed; gains are blue, losses red, and gray if the interval contains 0 */
    bool has_fixed_names;       /* not the user's, so they can be translated */
    int decimals;               /* of the value labels; 0 for counts */
    const char *reference_name; /* of a dashed line at `reference`, such as "all classes"; NULL for none */
    double reference;
    const char *name_column, *value_column; /* in the CSV file; "name" and "value" if NULL */
} be_bar_chart;

extern const be_chart_type be_bar_chart_type;

#endif
