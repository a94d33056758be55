/* Ignore regions that apply to every class, such as KITTI's DontCare. Each becomes one crowd object for each
 * class of the ground truth, so the matcher needs no rule for them. Detection rules and counts skip them by
 * their flags. */
#ifndef BE_MODEL_IGNORE_REGIONS_H
#define BE_MODEL_IGNORE_REGIONS_H

#include "model/dataset.h"

/* A reader adds a region once, with these flags and any class index. */
constexpr uint8_t BE_IGNORE_REGION_FLAGS = BE_CROWD | BE_IGNORE_REGION;

/* Gives each region the dataset's first class, and appends a copy for every other class. The reader calls it
 * once, after its last row and class. */
[[nodiscard]] bool be_expand_ignore_regions(be_dataset *ground_truth, boxeval_error *error);

/* For a converted file, which has each region once for each class already: marks the copies. Does nothing
 * after be_expand_ignore_regions. */
void be_mark_region_copies(be_dataset *ground_truth);

/* Those of `rows` that are not ignore regions. */
static inline size_t be_count_plain_objects(const be_instances *objects, be_span rows) {
    return rows.count - be_count_flagged_rows(objects, rows.first, rows.count, BE_IGNORE_REGION);
}

#endif
