/* Curves over two axes, with a legend. See plots.h for how to write one. */
#ifndef BE_DRAW_LINE_CHART_H
#define BE_DRAW_LINE_CHART_H

#include "draw/plots.h"
#include "draw/trace.h"

typedef enum be_line_weight {
    BE_WEIGHT_NORMAL, /* in its own color; with dash patterns there are 21 styles */
    BE_WEIGHT_BOLD,   /* thick, black and on top: a mean or a total */
    BE_WEIGHT_LIGHT,  /* thin, gray and underneath: one of many series */
} be_line_weight;

typedef struct be_series {
    const char *name;        /* NULL excludes it from the legend */
    const char *value_label; /* beside the name, such as its AP; may be NULL */
    const char *heading;     /* starts a group in the legend; may be NULL */
    const double *x, *y;     /* NaN breaks the line */
    const double *score;     /* the threshold at each point, for the CSV file; may be NULL */
    size_t count;
    be_line_weight weight;
    size_t style;       /* 1 or more selects a color; 0 uses the next */
    bool has_user_name; /* of a class or a run, which is not translated */
} be_series;

/* A ringed dot, such as an operating point. One that is NaN or outside the axes is not drawn. */
typedef struct be_marker {
    double x, y;
    const char *name, *value_label; /* for the legend; may be NULL */
    const be_series *series;        /* one of the chart's, whose color it uses; NULL for black */
    bool has_guide_line;            /* with a dashed line down to the x axis */
} be_marker;

typedef struct be_line_chart {
    be_axis x, y;
    const be_series *series;
    size_t series_count;
    const be_marker *markers;
    size_t marker_count;
    be_step_mode steps;
    const char *value_heading; /* the legend heading of the series' values, such as "AUC"; may be NULL */
    const char *diagonal;      /* the name of a dashed line y = x, such as "chance"; NULL for none */
    /* The CSV file has the columns series, x, y and, if a series has scores, threshold. These replace "x" and
     * "y". A series of over BE_MAX_CSV_POINTS is decimated: points close to the previous one are dropped. */
    const char *x_column, *y_column;
} be_line_chart;

#define BE_MAX_CSV_POINTS 10000

extern const be_chart_type be_line_chart_type;

#endif
