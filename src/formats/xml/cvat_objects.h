/* Combining the shapes of one CVAT or LabelMe image into objects. */
#ifndef BE_FORMATS_XML_CVAT_OBJECTS_H
#define BE_FORMATS_XML_CVAT_OBJECTS_H

#include "formats/xml/cvat_shapes.h"

/* Adds an object for each shape, or group of shapes with one label, and empties `image`. */
[[nodiscard]] bool be_add_cvat_objects(be_dataset *dataset, uint32_t image_index, be_cvat_image *image,
                                       boxeval_error *error);
void be_add_grouped_shapes_note(be_dataset *dataset, const be_cvat_image *image);

#endif
