/* The bbox IoU type. Its tables hold the values that match/pairs.h otherwise computes inline. */
#include "geometry/iou_type.h"
#include "geometry/spatial_index.h"

static bool add_image_pairs(be_overlap_table *table, const be_overlap_request *request, size_t image,
                            void *worker) {
    be_spatial_index *spatial_index = worker;
    const be_instances *objects = &request->eval_set->objects;
    const double pixel_offset = be_get_pixel_offset(request->rule);
    if (!be_spatial_index_fill(spatial_index, objects, be_get_object_rows(request->eval_set, image),
                               pixel_offset))
        return false;
    const be_span rows = request->query_rows[image];
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++) {
        const be_box *box = &request->queries->box[row], bounds = be_add_pixel_offset(box, pixel_offset);
        const size_t found_count = be_spatial_index_search(spatial_index, &bounds, BE_ANY_CLASS, 0);
        for (size_t i = 0; i < found_count; i++) {
            const uint32_t object = spatial_index->result_rows[i];
            const be_overlap_entry entry = {
                .iou = be_compute_overlap(request->rule, box, &objects->box[object], false),
                .iof = be_compute_overlap(request->rule, box, &objects->box[object], true),
                .object = object};
            if (!be_overlap_table_add(table, row, entry))
                return false;
        }
    }
    return true;
}

static void free_worker(void *worker) {
    be_spatial_index_free(worker);
}

const be_iou_type be_bbox_iou_type = {.name = "bbox",
                                      .title = "Box",
                                      .similarity = "IoU",
                                      .shape_kind = BE_SHAPE_NONE,
                                      .add_image_pairs = add_image_pairs,
                                      .worker_size = sizeof(be_spatial_index),
                                      .free_worker = free_worker,
                                      .depends_on_rule = true};
