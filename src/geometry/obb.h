/* The obb IoU type: the overlap of rotated boxes and other quadrilaterals. */
#ifndef BE_GEOMETRY_OBB_H
#define BE_GEOMETRY_OBB_H

#include "geometry/pixel_quad.h"

extern const be_iou_type be_obb_iou_type;

#endif
