/* A point or a vector in the plane; y points down. */
#ifndef BE_BASE_POINT_H
#define BE_BASE_POINT_H

typedef struct be_point {
    double x, y;
} be_point;

#endif
