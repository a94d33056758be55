#include <boxeval/coco_batch.h>

#include "base/error.h"
#include "geometry/oks.h"

/* Each element is NULL for a row with a number out of range. */
static const be_keypoints **copy_keypoints(be_instances *instances, const double *numbers, size_t row_count,
                                           size_t keypoint_count, be_arena *arena) {
    const be_keypoints **rows = be_arena_alloc(arena, row_count, sizeof *rows);
    for (size_t row = 0; rows && row < row_count; row++) {
        const be_shape *shape = be_add_keypoints(instances, row, numbers + 3 * keypoint_count * row,
                                                 keypoint_count, 3, BE_NONE, 0);
        if (!shape)
            return NULL;
        rows[row] = shape->flags & BE_SHAPE_INVALID ? NULL : (const be_keypoints *)shape;
    }
    return rows;
}

bool boxeval_compute_coco_oks(const boxeval_coco_batch *batch, const double *object_keypoints,
                              const double *predicted_keypoints, const double *sigmas, size_t keypoint_count,
                              double *similarities, boxeval_error *error) {
    if (!keypoint_count || keypoint_count > BE_MAX_KEYPOINTS)
        return be_fail_usage(error, "`sigmas` must have 1 to %d values", BE_MAX_KEYPOINTS);
    const size_t object_count = batch->objects.count, prediction_count = batch->predictions.count;
    for (size_t i = 0; i < batch->pair_count; i++)
        if ((size_t)batch->pair_predictions[i] >= prediction_count ||
            (size_t)batch->pair_objects[i] >= object_count)
            return be_fail_usage(error, "pair %zu is out of range", i);
    be_arena arena = {};
    be_instances objects = {.is_ground_truth = true}, predictions = {};
    double *weights = be_arena_alloc(&arena, keypoint_count, sizeof *weights);
    const be_keypoints **targets = NULL, **queries = NULL;
    bool ok = weights && be_instances_reserve(&objects, object_count, error) &&
              be_instances_reserve(&predictions, prediction_count, error) &&
              (targets = copy_keypoints(&objects, object_keypoints, object_count, keypoint_count, &arena)) &&
              (queries = copy_keypoints(&predictions, predicted_keypoints, prediction_count, keypoint_count,
                                        &arena));
    for (size_t i = 0; ok && i < keypoint_count; i++)
        weights[i] = be_compute_sigma_weight(sigmas[i]);
    const be_pose_state state = {.skeleton.keypoint_count = (uint32_t)keypoint_count, .weights = weights};
    const be_eval_set eval_set = {
        .objects = objects, .overlaps = &(be_overlaps){.runtime.isa = be_detect_isa(), .state = &state}};
    for (size_t object = 0; ok && object < object_count; object++) {
        const double *box = batch->objects.boxes + 4 * object;
        objects.box[object] = (be_box){box[0], box[1], box[2], box[3]};
        objects.area[object] = batch->objects.areas[object];
    }
    const size_t block_count = be_count_pose_blocks(&eval_set);
    be_query_block *query_blocks = be_arena_alloc(&arena, block_count, sizeof *query_blocks);
    be_target_block *target_blocks =
        be_arena_alloc(&arena, object_count, block_count * sizeof *target_blocks);
    ok = ok && query_blocks && target_blocks;
    for (size_t object = 0; ok && object < object_count; object++) {
        const be_keypoints *target = targets[object];
        const be_pose pose = {target && be_count_labeled_keypoints(target) ? target : NULL, true, 1, 1};
        be_init_oks_target(target_blocks + object * block_count, &eval_set, pose, object);
    }
    for (size_t i = 0; ok && i < batch->pair_count; i++) {
        const size_t object = (size_t)batch->pair_objects[i];
        const be_keypoints *query = queries[batch->pair_predictions[i]];
        if (query && (!i || batch->pair_predictions[i] != batch->pair_predictions[i - 1]))
            be_init_oks_query(query_blocks, &eval_set, (be_pose){query, false, 1, 1});
        similarities[i] =
            query && targets[object] && objects.area[object] >= 0
                ? be_compute_oks(&eval_set, query_blocks, target_blocks + object * block_count, 0)
                : 0;
    }
    be_instances_free(&objects);
    be_instances_free(&predictions);
    be_arena_free(&arena);
    return ok || be_fail_memory(error);
}
