/* Angles in degrees that are all small enough to be radians. */
#ifndef BE_FORMATS_SMALL_ANGLES_H
#define BE_FORMATS_SMALL_ANGLES_H

#include "model/dataset.h"
#include "model/options.h"

/* Checks the rectangles with BE_SHAPE_UNIT_ASSUMED from `first_row` on, which are those of the file `path`:
 * a table's column in degrees if `is_table`, else a "bbox" of five numbers. Fails unless --iou-type confirms
 * the unit, which gives a note. */
[[nodiscard]] bool be_check_small_angles(be_dataset *dataset, size_t first_row, const char *path,
                                         bool is_table, const be_options *options, boxeval_error *error);

#endif
