/* The borders of a mask, traced from its runs. */
#ifndef BE_GEOMETRY_OUTLINE_MASK_BORDER_H
#define BE_GEOMETRY_OUTLINE_MASK_BORDER_H

#include "geometry/mask/runs.h"
#include "geometry/outline/outline.h"

/* Adds a ring for each outer border and each hole, through the midpoints of the pixel edges. Time and memory
 * are linear in the border's length. False if memory runs out. */
[[nodiscard]] bool be_trace_mask_borders(be_outline *outline, const be_runs *runs);

#endif
