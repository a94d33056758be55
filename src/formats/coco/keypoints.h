/* The keypoints of a COCO annotation or result, and the skeleton of a category. */
#ifndef BE_FORMATS_COCO_KEYPOINTS_H
#define BE_FORMATS_COCO_KEYPOINTS_H

#include "formats/json/record.h"
#include "model/dataset.h"

/* Adds the shape of the next row of `instances`, unless the record has no keypoints. `gt_skeleton` tells a
 * prediction's pairs from its triples, and may be NULL. False if memory runs out. */
[[nodiscard]] bool be_coco_read_keypoints(be_instances *instances, const be_json_record *record,
                                          const be_skeleton *gt_skeleton, uint8_t flags);
/* 0 if it is unknown. `gt_skeleton` may be NULL. */
uint32_t be_coco_get_expected_keypoint_count(const be_skeleton *gt_skeleton);
/* The number of triples in an annotation's well-formed list, without reading it. */
uint32_t be_coco_count_keypoints(const be_json_record *record);

/* Sets the skeleton of `category`, and the dataset's from the first category that names its keypoints.
 * Malformed `names` or `edges` are skipped, since no metric depends on them. False if memory runs out. */
[[nodiscard]] bool be_coco_read_skeleton(be_dataset *dataset, be_class *category, be_json_value names,
                                         be_json_value edges);

#endif
