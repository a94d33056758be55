/* The keypoints IoU type. */
#include "geometry/pose_index.h"
#include "geometry/pose_view.h"

typedef struct pose_worker {
    be_pose_index index;
    be_query_block *query;
    be_target_block *targets; /* of each object of one image */
    size_t query_capacity, target_capacity;
} pose_worker;

static bool add_image_pairs(be_overlap_table *table, const be_overlap_request *request, size_t image,
                            void *state) {
    pose_worker *worker = state;
    const be_eval_set *eval_set = request->eval_set;
    const be_span objects = be_get_object_rows(eval_set, image), rows = request->query_rows[image];
    const double min_oks = eval_set->overlaps->params.min_overlap;
    const size_t block_count = be_count_pose_blocks(eval_set);
    if (!be_pose_index_fill(&worker->index, eval_set, objects, min_oks) ||
        !BE_RESERVE(worker->query, worker->query_capacity, block_count) ||
        !BE_RESERVE(worker->targets, worker->target_capacity, objects.count * block_count))
        return false;
    for (size_t i = 0; i < objects.count; i++)
        be_init_oks_target(worker->targets + i * block_count, eval_set, worker->index.poses[i],
                           objects.first + i);
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
        be_prefetch_shape(request->queries, BE_SHAPE_KEYPOINTS, row + BE_SHAPE_PREFETCH_ROWS,
                          BE_TYPICAL_SHAPE_SIZE / 2);
        const be_pose query = be_get_pose(eval_set, request->queries, row);
        if (!query.keypoints)
            continue;
        be_init_oks_query(worker->query, eval_set, query);
        const be_box bounds = be_compute_pose_bounds(&query);
        const size_t found_count = be_spatial_index_search(&worker->index.spatial_index, &bounds,
                                                           be_get_searched_class(request, row), 0);
        for (size_t i = 0; i < found_count; i++) {
            const uint32_t index = worker->index.spatial_index.result_rows[i], object = objects.first + index;
            const be_pose *target = &worker->index.poses[index];
            /* A row without labeled keypoints duplicates no other, and excuses only its own class. */
            if (!target->keypoints &&
                (query.is_ground_truth == eval_set->objects.is_ground_truth ||
                 eval_set->overlaps->params.count_unlabeled ||
                 eval_set->objects.class_index[object] != request->queries->class_index[row]))
                continue;
            const double oks =
                be_compute_oks(eval_set, worker->query, worker->targets + index * block_count, min_oks);
            if (oks >= min_oks && !be_overlap_table_add(table, row, (be_overlap_entry){oks, oks, object}))
                return false;
        }
    }
    return true;
}

static void free_worker(void *state) {
    pose_worker *worker = state;
    be_pose_index_free(&worker->index);
    free(worker->query);
    free(worker->targets);
}

const be_iou_type be_keypoints_iou_type = {.name = "keypoints",
                                           .title = "Pose",
                                           .similarity = "OKS",
                                           .shape_kind = BE_SHAPE_KEYPOINTS,
                                           .prepare = be_prepare_pose_view,
                                           .add_image_pairs = add_image_pairs,
                                           .worker_size = sizeof(pose_worker),
                                           .free_worker = free_worker};
