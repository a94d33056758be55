/* The "segmentation" of an annotation or result: polygons, or an RLE whose counts are a string or an array.
 */
#ifndef BE_FORMATS_COCO_MASKS_H
#define BE_FORMATS_COCO_MASKS_H

#include "formats/json/values.h"
#include "geometry/mask/mask.h"
#include "model/dataset.h"

/* Buffers that one thread reuses. Starts zeroed; set `runs.isa`. */
typedef struct be_coco_mask_reader {
    be_runs runs;
    double *values;
    size_t value_count, value_capacity;
} be_coco_mask_reader;

/* Adds the mask of `row`, as be_add_shape, unless `segmentation` has no coordinates at all, as in [].
 * False if memory runs out. */
[[nodiscard]] bool be_coco_read_mask(be_coco_mask_reader *reader, be_instances *instances, size_t row,
                                     be_json_value segmentation, uint8_t flags);
void be_coco_mask_reader_free(be_coco_mask_reader *reader);

/* Gives each image of unknown size that of its first RLE from `first_row` on. */
void be_coco_copy_mask_sizes(be_dataset *predictions, size_t first_row);

#endif
