#include "report/convert/values.h"

#include "base/error.h"
#include "base/string_reserve.h"
#include "detect/thresholds.h"
#include "geometry/iou_type.h"

void be_append_point(be_export_writer *writer, char separator, be_point point) {
    const bool is_normalized = writer->export->is_normalized;
    const int decimals = is_normalized ? BE_NORMALIZED_DECIMALS : BE_PIXEL_DECIMALS;
    be_string_append_char(&writer->text, separator);
    be_string_append_rounded(&writer->text, is_normalized ? point.x / writer->extent.x : point.x, decimals);
    be_string_append_char(&writer->text, separator);
    be_string_append_rounded(&writer->text, is_normalized ? point.y / writer->extent.y : point.y, decimals);
}

be_point be_get_exported_keypoint(const be_export_writer *writer, const be_keypoints *keypoints, size_t index,
                                  double *visibility) {
    const be_export *export = writer->export;
    const size_t first = index * be_get_keypoint_stride(export->rows);
    const be_point point = {be_get_keypoint_value(keypoints, first),
                            be_get_keypoint_value(keypoints, first + 1)};
    *visibility = export->rows->is_ground_truth ? keypoints->values[first + 2] : 1;
    const bool is_normalized =
        (keypoints->shape.flags & BE_SHAPE_NORMALIZED) ||
        (be_layouts[export->layout].is_normalized && BE_MAX(point.x, point.y) <= BE_MAX_NORMALIZED_VALUE);
    return is_normalized ? (be_point){point.x * writer->extent.x, point.y * writer->extent.y} : point;
}

be_polygon_list be_get_exported_polygons(const be_export_writer *writer, const be_shape *mask) {
    return be_get_polygons(mask, (be_mask_size){(uint32_t)writer->extent.y, (uint32_t)writer->extent.x});
}

bool be_fail_at_exported_row(const be_export *export, size_t row, boxeval_error *error) {
    return be_fail_at_row(export->eval_set, export->rows, row, error);
}

bool be_decode_exported_mask(be_export_writer *writer, size_t row) {
    const be_shape *mask = be_get_shape(writer->export->rows, BE_SHAPE_MASK, row);
    be_mask_size size = {};
    return ((be_get_rle(mask) ||
             be_make_mask_size(writer->extent.y, writer->extent.x, &size, &writer->error)) &&
            be_decode_mask(&writer->runs, mask, size, &writer->error)) ||
           be_fail_at_exported_row(writer->export, row, &writer->error);
}
