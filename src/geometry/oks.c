#include "geometry/oks.h"

be_pose be_get_pose(const be_eval_set *eval_set, const be_instances *instances, size_t row) {
    const be_keypoints *keypoints = be_get_keypoints(instances, row);
    if (!keypoints || (instances->is_ground_truth && !be_count_labeled_keypoints(keypoints)))
        return (be_pose){};
    be_pose pose = {keypoints, instances->is_ground_truth, 1, 1};
    if ((keypoints->shape.flags & BE_SHAPE_NORMALIZED) ||
        be_get_pose_state(eval_set)->is_normalized[instances->is_ground_truth]) {
        const be_image *image = &eval_set->images[instances->image[row]];
        pose.scale_x = be_has_image_size(image) ? image->width : BE_NOMINAL_IMAGE_SIZE;
        pose.scale_y = be_has_image_size(image) ? image->height : BE_NOMINAL_IMAGE_SIZE;
    }
    return pose;
}

be_box be_compute_pose_bounds(const be_pose *pose) {
    const be_box bounds = be_compute_keypoint_bounds(pose->keypoints, pose->is_ground_truth);
    return (be_box){bounds.x * pose->scale_x, bounds.y * pose->scale_y, bounds.w * pose->scale_x,
                    bounds.h * pose->scale_y};
}

void be_init_oks_query(be_query_block *restrict blocks, const be_eval_set *eval_set, be_pose pose) {
    const size_t count = be_get_pose_state(eval_set)->skeleton.keypoint_count;
    blocks[be_count_pose_blocks(eval_set) - 1] = (be_query_block){};
    for (size_t i = 0; i < count; i++) {
        const be_pose_point point = be_get_pose_point(&pose, i);
        be_query_block *block = &blocks[i / BE_POSE_BLOCK_POINTS];
        block->x[i % BE_POSE_BLOCK_POINTS] = point.is_labeled ? point.x : INFINITY;
        block->y[i % BE_POSE_BLOCK_POINTS] = point.y;
    }
}

void be_init_oks_target(be_target_block *restrict blocks, const be_eval_set *eval_set, be_pose pose,
                        size_t object) {
    const be_pose_state *state = be_get_pose_state(eval_set);
    const be_box box = eval_set->objects.box[object];
    /* The bounds of the region, rounded as in pycocotools. */
    be_pose_point low = {box.x - box.w, box.y - box.h, true},
                  high = {box.x + box.w * 2, box.y + box.h * 2, true};
    for (size_t i = 0; i < be_count_pose_blocks(eval_set); i++)
        blocks[i] = (be_target_block){.area_weight = be_compute_area_weight(eval_set->objects.area[object])};
    for (size_t i = 0; i < state->skeleton.keypoint_count; i++) {
        be_target_block *block = &blocks[i / BE_POSE_BLOCK_POINTS];
        const size_t lane = i % BE_POSE_BLOCK_POINTS;
        if (pose.keypoints)
            low = high = be_get_pose_point(&pose, i);
        block->low.x[lane] = low.x;
        block->low.y[lane] = low.y;
        block->high.x[lane] = high.x;
        block->high.y[lane] = high.y;
        block->sigma_weights[lane] = state->weights[i];
        block->labels[lane] = low.is_labeled;
    }
}
