/* The rotated box of a COCO record, in each form that a tool writes. */
#ifndef BE_FORMATS_COCO_ROTATION_H
#define BE_FORMATS_COCO_ROTATION_H

#include "formats/coco/file.h"
#include "formats/coco/row.h"

/* Whether "bbox" is Detectron2's [cx, cy, width, height, angle], which is then in `numbers`. */
bool be_coco_get_rotated_bbox(const be_json_record *record, double numbers[static BE_JSON_MAX_NUMBERS]);

/* Adds the record's quad, if it has one, to the next row of `instances`. `rotated_bbox` is from the function
 * above, or NULL. If `*has_box`, `*box` is the record's "bbox" of four numbers. Where the quad's
 * bounds become the row's box, sets both. */
[[nodiscard]] bool be_coco_read_rotation(be_instances *instances, const be_json_record *record,
                                         const double *rotated_bbox, const be_coco_row_options *options,
                                         be_box *box, bool *has_box, boxeval_error *error);

/* Fails if the fifth numbers of the file's "bbox" values do not look like degrees, or only some predictions
 * have one. */
[[nodiscard]] bool be_coco_check_bbox_angles(const be_coco_file *file, boxeval_error *error);

/* Adds the "obb" of each record of `batch`, if they have one, to the rows from `instances->count` on, which
 * have capacity. Its bounds replace an absent "bbox". False if a record is invalid or memory runs out. */
[[nodiscard]] bool be_coco_try_read_obb_batch(be_instances *instances, const be_json_batch *batch,
                                              const be_coco_row_options *options);

#endif
