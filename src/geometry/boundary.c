/* The boundary IoU type (Cheng et al., CVPR 2021): the lower of the masks' IoU and their boundaries' IoU. */
#include "base/error.h"
#include "geometry/mask/erosion.h"
#include "geometry/mask/pairs.h"
#include "geometry/mask/summary.h"

constexpr size_t CACHE_SIZE = 64;
constexpr size_t MAX_CACHED_TRANSITIONS = 64 << 10; /* larger masks share one entry, which bounds memory */

typedef struct cached_boundary {
    const be_shape *mask;
    uint32_t area;
    bool is_whole_mask; /* then `runs` is unused */
    be_runs runs;
} cached_boundary;

typedef struct boundary_worker {
    be_mask_worker mask_worker;
    be_erosion_buffers buffers;
    uint32_t radius, first_object; /* of the current image */
    cached_boundary query, objects[CACHE_SIZE];
} boundary_worker;

static bool update_boundary(boundary_worker *worker, cached_boundary *boundary, const be_shape *mask,
                            const be_runs *runs) {
    if (boundary->mask == mask)
        return true;
    const be_mask_extent extent = be_get_rle(mask) ? be_get_rle(mask)->extent : be_compute_mask_extent(runs);
    boundary->mask = mask;
    boundary->area = extent.area;
    if (be_may_have_interior(&extent, worker->radius) &&
        !be_compute_boundary(&boundary->runs, &boundary->area, runs, &extent, worker->radius,
                             &worker->buffers))
        return false;
    boundary->is_whole_mask = boundary->area == extent.area;
    return true;
}

static bool refine_pair(void *context, be_mask_pair *pair) {
    boundary_worker *worker = context;
    const be_instances *objects = &pair->request->eval_set->objects;
    const uint32_t row = pair->entry.object;
    if (objects->flags[row] & BE_CROWD)
        return true;
    const be_shape *query_mask = be_get_shape(pair->request->queries, BE_SHAPE_MASK, pair->query_row),
                   *object_mask = be_get_shape(objects, BE_SHAPE_MASK, row);
    if (be_get_mask_summary(query_mask)) {
        pair->entry.iou = be_find_summary_overlap(query_mask, object_mask).boundary_iou;
        return true;
    }
    const size_t slot =
        pair->object->count > MAX_CACHED_TRANSITIONS ? 0 : (row - worker->first_object) % CACHE_SIZE;
    cached_boundary *query = &worker->query, *object = &worker->objects[slot];
    if (!update_boundary(worker, query, query_mask, pair->query) ||
        !update_boundary(worker, object, object_mask, pair->object)) {
        query->mask = object->mask = NULL;
        return false;
    }
    if (query->is_whole_mask && object->is_whole_mask)
        return true;
    const double intersection = be_count_intersection(query->is_whole_mask ? pair->query : &query->runs,
                                                      object->is_whole_mask ? pair->object : &object->runs);
    const double iou = intersection / ((double)query->area + object->area - intersection);
    pair->entry.iou = BE_MIN(pair->entry.iou, iou);
    return true;
}

static bool add_image_pairs(be_overlap_table *table, const be_overlap_request *request, size_t image,
                            void *context) {
    boundary_worker *worker = context;
    worker->radius = be_compute_boundary_radius(be_get_mask_state(request->eval_set)->sizes[image]);
    worker->first_object = be_get_object_rows(request->eval_set, image).first;
    return be_add_mask_pairs(table, request, image, &worker->mask_worker, refine_pair, worker);
}

static bool prepare_view(be_iou_view *view, const be_options *options, boxeval_error *error) {
    const be_instances *predictions = &view->eval_set.predictions;
    for (size_t row = 0; row < predictions->count; row++) {
        const be_mask_summary *summary = be_get_mask_summary(be_get_shape(predictions, BE_SHAPE_MASK, row));
        if (summary && !(summary->flags & BE_SUMMARY_HAS_BOUNDARY))
            return be_fail(error, "the masks were discarded without computing their boundary IoU; list "
                                  "boundary in --iou-type before adding them");
    }
    return be_prepare_mask_view(view, options, error);
}

static void free_worker(void *context) {
    boundary_worker *worker = context;
    be_mask_worker_free(&worker->mask_worker);
    be_erosion_buffers_free(&worker->buffers);
    be_runs_free(&worker->query.runs);
    for (size_t i = 0; i < CACHE_SIZE; i++)
        be_runs_free(&worker->objects[i].runs);
}

const be_iou_type be_boundary_iou_type = {.name = "boundary",
                                          .title = "Boundary",
                                          .similarity = "boundary IoU",
                                          .shape_kind = BE_SHAPE_MASK,
                                          .prepare = prepare_view,
                                          .add_image_pairs = add_image_pairs,
                                          .worker_size = sizeof(boundary_worker),
                                          .free_worker = free_worker};
