/* A confusion matrix, with true classes as columns and predicted ones as rows. See plots.h for how to write
 * one. */
#ifndef BE_DRAW_HEAT_MAP_H
#define BE_DRAW_HEAT_MAP_H

#include "draw/plots.h"

typedef struct be_heat_cell {
    uint32_t true_class, predicted_class; /* below `size` */
    size_t count;
} be_heat_cell;

/* If the classes do not all fit, the image shows those of the most confused pairs, and its axis label says
 * so. The CSV file has every cell, with the columns `true`, `predicted`, and `count` or `share`. */
typedef struct be_heat_map {
    const char *const *names;
    size_t size;     /* of `names` */
    bool background; /* the last name is the background: it is separated by a gap, and always shown */
    const be_heat_cell *cells; /* each pair at most once, in any order; omit empty cells */
    size_t cell_count;
    bool normalized; /* shows each cell as a fraction of its true class */
} be_heat_map;

extern const be_chart_type be_heat_map_type;

#endif
