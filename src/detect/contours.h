/* Whether the polygons of a YOLO dump are contours: Ultralytics writes the indices of a mask's border pixels,
 * where a label, or a program that imitates a dump, has continuous coordinates. */
#ifndef BE_DETECT_CONTOURS_H
#define BE_DETECT_CONTOURS_H

#include "model/eval_set.h"

/* Of the normalized predicted polygons on images with a size. */
typedef struct be_contour_statistics {
    size_t polygon_count;
    size_t informative_count; /* those precise enough to show whether their vertices are pixel indices */
    size_t contour_count;     /* those that were set to BE_MASK_CONTOUR */
} be_contour_statistics;

/* If most informative polygons have pixel indices as vertices, sets BE_MASK_CONTOUR on all polygons except
 * the copies of an object in their image. False if memory runs out. */
[[nodiscard]] bool be_mark_contours(be_eval_set *eval_set, be_contour_statistics *statistics);

#endif
