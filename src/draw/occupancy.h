/* A coarse map of the area that data covers, for placing a legend where it hides the least. */
#ifndef BE_DRAW_OCCUPANCY_H
#define BE_DRAW_OCCUPANCY_H

#include "draw/canvas.h"

constexpr int BE_OCCUPANCY_GRID_SIZE = 64;

/* Initialize with {.bounds = ...}. */
typedef struct be_occupancy {
    be_rect bounds;
    float cells[BE_OCCUPANCY_GRID_SIZE][BE_OCCUPANCY_GRID_SIZE]; /* covered pixels, by row and column */
} be_occupancy;

void be_occupy_rect(be_occupancy *occupancy, be_rect rect);
void be_occupy_polyline(be_occupancy *occupancy, const be_point *points, size_t count, const be_pen *pen);

typedef struct be_placement {
    be_rect rect;
    double hidden_area; /* of data, in pixels */
} be_placement;

/* The rectangle of this size inside `area` that covers the least, preferably in a corner. */
be_placement be_find_emptiest_rect(const be_occupancy *occupancy, be_rect area, double width, double height);

#endif
