/* Douglas-Peucker simplification of an outline's rings. */
#ifndef BE_GEOMETRY_OUTLINE_SIMPLIFY_H
#define BE_GEOMETRY_OUTLINE_SIMPLIFY_H

#include "geometry/outline/outline.h"

/* Every path must be a ring. Those smaller than the tolerance are removed. False if memory runs out. */
[[nodiscard]] bool be_simplify_rings(be_outline *outline, be_outline_params params);

#endif
