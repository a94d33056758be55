/* The values of a row as every format writes them. */
#ifndef BE_REPORT_CONVERT_VALUES_H
#define BE_REPORT_CONVERT_VALUES_H

#include "report/convert/export.h"

/* Computed coordinates are rounded, so that a round trip restores those that have few decimals. */
constexpr int BE_PIXEL_DECIMALS = 8;
constexpr int BE_NORMALIZED_DECIMALS = 12;

/* Appends `separator` before each of the two coordinates of a point in pixels, in the export's unit. */
void be_append_point(be_export_writer *writer, char separator, be_point point);

/* A keypoint in pixels. A prediction's visibility is 1. */
be_point be_get_exported_keypoint(const be_export_writer *writer, const be_keypoints *keypoints, size_t index,
                                  double *visibility);

/* The polygons of a mask that is not an RLE, with their scale to pixels. */
be_polygon_list be_get_exported_polygons(const be_export_writer *writer, const be_shape *mask);
/* Decodes the mask of `row` into `writer->runs`. */
[[nodiscard]] bool be_decode_exported_mask(be_export_writer *writer, size_t row);

/* Prefixes the error's message with the file and record of `row`. Returns false. */
[[nodiscard]] bool be_fail_at_exported_row(const be_export *export, size_t row, boxeval_error *error);

#endif
