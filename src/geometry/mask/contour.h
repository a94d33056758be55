/* Contours to runs. A contour's vertices are the indices of border pixels, so its outline is foreground. */
#ifndef BE_GEOMETRY_MASK_CONTOUR_H
#define BE_GEOMETRY_MASK_CONTOUR_H

#include "geometry/mask/polygon.h"

/* `contour` has one part, which be_check_polygons accepted. Its vertices are rounded to pixels of the image,
 * and then give the mask that cv2.fillPoly does. Fails over BE_MAX_MASK_RUNS. */
[[nodiscard]] bool be_fill_contour(be_runs *runs, be_mask_size size, const be_polygon_list *contour,
                                   boxeval_error *error);

#endif
