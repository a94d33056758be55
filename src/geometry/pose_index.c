#include "geometry/pose_index.h"

/* An upper bound on -log(min_similarity). */
static double get_max_exponent(double min_similarity) {
    return min_similarity > 0 ? -ilogb(min_similarity) * BE_LN_2 + 0.01 : -BE_MIN_EXP_ARGUMENT;
}

bool be_pose_index_fill(be_pose_index *pose_index, const be_eval_set *eval_set, be_span rows,
                        double min_similarity) {
    if (!BE_RESERVE(pose_index->regions, pose_index->region_capacity, rows.count) ||
        !BE_RESERVE(pose_index->poses, pose_index->pose_capacity, rows.count))
        return false;
    const be_instances *objects = &eval_set->objects;
    const double max_exponent = get_max_exponent(min_similarity);
    for (size_t i = 0; i < rows.count; i++) {
        const size_t row = rows.first + i;
        be_prefetch_shape(objects, BE_SHAPE_KEYPOINTS, row + BE_SHAPE_PREFETCH_ROWS, BE_TYPICAL_SHAPE_SIZE);
        const be_pose *pose = &pose_index->poses[i];
        pose_index->poses[i] = be_get_pose(eval_set, objects, row);
        const be_box bounds =
            pose->keypoints ? be_compute_pose_bounds(pose) : be_get_unlabeled_region(&objects->box[row]);
        const double margin = 2 * be_get_pose_state(eval_set)->max_sigma *
                              sqrt(2 * max_exponent * (objects->area[row] + DBL_EPSILON));
        pose_index->regions[i] =
            (be_box){bounds.x - margin, bounds.y - margin, bounds.w + 2 * margin, bounds.h + 2 * margin};
    }
    const be_instances regions = {.box = pose_index->regions,
                                  .class_index = objects->class_index + rows.first};
    return be_spatial_index_fill(&pose_index->spatial_index, &regions, (be_span){0, rows.count}, 0);
}

void be_pose_index_free(be_pose_index *pose_index) {
    be_spatial_index_free(&pose_index->spatial_index);
    free(pose_index->regions);
    free(pose_index->poses);
}
