#include "model/ignore_regions.h"

#include "base/error.h"
#include "base/limits.h"

bool be_expand_ignore_regions(be_dataset *ground_truth, boxeval_error *error) {
    be_instances *objects = &ground_truth->instances;
    const size_t row_count = objects->count;
    for (size_t row = 0; row < row_count; row++) {
        if (!(objects->flags[row] & BE_IGNORE_REGION))
            continue;
        if (!ground_truth->class_count)
            return be_fail(error, "%s: the ground truth has only ignore regions; give a set that has objects",
                           ground_truth->path);
        if (ground_truth->class_count > BE_MAX_IGNORE_REGION_CLASSES)
            return be_fail(
                error,
                "%s: more than %d classes, which is the limit for labels with ignore regions; check "
                "the class column",
                ground_truth->path, BE_MAX_IGNORE_REGION_CLASSES);
        objects->class_index[row] = 0;
        for (uint32_t class_index = 1; class_index < ground_truth->class_count; class_index++)
            if (!be_dataset_copy_object(ground_truth, row, class_index, error))
                return false;
    }
    return true;
}

void be_mark_region_copies(be_dataset *ground_truth) {
    be_instances *objects = &ground_truth->instances;
    if (ground_truth->region_copy_count ||
        !be_count_flagged_rows(objects, 0, objects->count, BE_IGNORE_REGION))
        return;
    uint32_t first_class = BE_NONE;
    for (size_t row = 0; row < objects->count; row++) {
        if (!(objects->flags[row] & BE_IGNORE_REGION))
            continue;
        if (first_class == BE_NONE)
            first_class = objects->class_index[row];
        if (objects->class_index[row] != first_class) {
            objects->flags[row] |= BE_REGION_COPY;
            ground_truth->region_copy_count++;
        }
    }
}
