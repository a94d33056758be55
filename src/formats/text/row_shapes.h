/* The polygons, keypoints and rotated boxes of per-image text files. */
#ifndef BE_FORMATS_TEXT_ROW_SHAPES_H
#define BE_FORMATS_TEXT_ROW_SHAPES_H

#include "formats/text/row_reader.h"

/* Sets the format's `skipped_shapes`, and its `task` if --iou-type implies one. */
void be_apply_iou_types(be_row_format *format, const be_options *options);

/* Adds the shapes of the row that `instances` gets next. */
[[nodiscard]] bool be_add_row_shapes(be_instances *instances, const be_row_format *format,
                                     const double *numbers, const be_row_content *content,
                                     boxeval_error *error);

#endif
