/* The mask of a CVAT object. */
#ifndef BE_FORMATS_XML_CVAT_MASKS_H
#define BE_FORMATS_XML_CVAT_MASKS_H

#include "formats/xml/cvat_shapes.h"

/* Gives the next row the union of `parts`: polygons and ellipses, then masks, with their numbers in `values`.
 * A malformed part makes it a be_invalid_shape. Fails only if memory runs out. */
[[nodiscard]] bool be_add_cvat_mask(be_instances *instances, const be_image *image,
                                    const be_cvat_shape *parts, size_t part_count, const double *values,
                                    boxeval_error *error);

#endif
