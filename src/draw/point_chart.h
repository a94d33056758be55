/* One value for each name in a sequence, as connected points. See plots.h for how to write one. */
#ifndef BE_DRAW_POINT_CHART_H
#define BE_DRAW_POINT_CHART_H

#include "draw/axes.h"
#include "draw/plots.h"

typedef enum be_point_emphasis : uint8_t {
    BE_POINT_HIGHLIGHTED, /* at most one: ringed, always named, and with a guide line at its value */
    BE_POINT_STRONG,
    BE_POINT_WEAK,
    BE_POINT_HOLLOW,
    BE_POINT_EMPHASIS_COUNT
} be_point_emphasis;

typedef struct be_named_point {
    const char *name;
    double value; /* NaN breaks the line */
    be_point_emphasis emphasis;
} be_named_point;

/* Names that do not fit are omitted from the image at a regular stride. The CSV file has all points. */
typedef struct be_point_chart {
    be_axis y;
    const be_named_point *points;
    size_t count;
    int decimals;                                  /* of the value labels */
    const char *captions[BE_POINT_EMPHASIS_COUNT]; /* in the legend and the CSV file; NULL for none */
    const char *name_column, *value_column, *caption_column;
} be_point_chart;

extern const be_chart_type be_point_chart_type;

#endif
