/* The objects of an image are decoded once. An RLE query is decoded only if its area and tight box, which its
 * record has, allow an overlap that the table must store. */
#include "geometry/mask/pairs.h"

#include "geometry/mask/summary.h"

/* A thread's cache of objects, in transitions. Further objects are decoded again for each pair. */
constexpr size_t MAX_CACHED_TRANSITIONS = 32 << 20;

typedef struct be_decoded_object {
    be_span transitions; /* in the cache */
    uint32_t area;
    bool is_cached;
} decoded_object;

typedef struct image_context {
    const be_overlap_request *request;
    be_mask_worker *worker;
    be_span objects;
    be_mask_size size;
    be_mask_pair_refiner *refine;
    void *refine_context;
} image_context;

static bool decode_row(const image_context *image, be_runs *runs, const be_instances *instances, size_t row) {
    boxeval_error memory_error;
    runs->isa = image->request->eval_set->overlaps->runtime.isa;
    const be_shape *mask = be_get_shape(instances, BE_SHAPE_MASK, row);
    return be_get_mask_summary(mask) || be_decode_mask(runs, mask, image->size, &memory_error);
}

/* Decoding needs four times the memory of its result, so only that is copied. */
static bool cache_object(be_mask_worker *worker, decoded_object *object, size_t *cached_count) {
    const be_runs *runs = &worker->uncached_object;
    if (!BE_RESERVE(worker->cached_transitions, worker->transition_capacity, *cached_count + runs->count + 1))
        return false;
    if (runs->count)
        memcpy(worker->cached_transitions + *cached_count, runs->transitions,
               runs->count * sizeof *runs->transitions);
    object->transitions = (be_span){(uint32_t)*cached_count, (uint32_t)runs->count};
    *cached_count += runs->count;
    return true;
}

static be_runs get_object_runs(const image_context *image, const decoded_object *object) {
    const be_mask_worker *worker = image->worker;
    return object->is_cached ? (be_runs){image->size, worker->cached_transitions + object->transitions.first,
                                         object->transitions.count, .isa = worker->uncached_object.isa}
                             : worker->uncached_object;
}

static bool index_objects(const image_context *image) {
    be_mask_worker *worker = image->worker;
    const be_instances *objects = &image->request->eval_set->objects;
    const be_span rows = image->objects;
    size_t cached_count = 0;
    if (!BE_RESERVE(worker->tight_boxes, worker->box_capacity, rows.count) ||
        !BE_RESERVE(worker->objects, worker->object_capacity, rows.count))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        be_prefetch_shape(objects, BE_SHAPE_MASK, rows.first + i + BE_SHAPE_PREFETCH_ROWS,
                          BE_TYPICAL_SHAPE_SIZE);
        decoded_object *object = &worker->objects[i];
        be_runs *runs = &worker->uncached_object;
        runs->count = 0; /* a summary has none */
        if (!decode_row(image, runs, objects, rows.first + i))
            return false;
        object->is_cached = cached_count + runs->count < MAX_CACHED_TRANSITIONS;
        if (object->is_cached && !cache_object(worker, object, &cached_count))
            return false;
        const be_rle *rle = be_get_rle(be_get_shape(objects, BE_SHAPE_MASK, rows.first + i));
        const be_mask_extent extent = rle ? rle->extent : be_compute_mask_extent(runs);
        object->area = extent.area;
        worker->tight_boxes[i] = be_get_tight_box(&extent);
    }
    const be_instances boxes = {.box = worker->tight_boxes, .class_index = objects->class_index + rows.first};
    return be_spatial_index_fill(&worker->spatial_index, &boxes, (be_span){0, rows.count}, 0);
}

/* Whether the table needs a pair with this `intersection`. */
static bool is_pair_needed(const image_context *image, size_t index, double query_area, double intersection) {
    const be_eval_set *eval_set = image->request->eval_set;
    const double divisor = be_needs_iof(&eval_set->objects, image->objects.first + index)
                               ? query_area
                               : query_area + image->worker->objects[index].area - intersection;
    /* The margin covers a protocol that compares in single precision. */
    return intersection > eval_set->overlaps->params.min_overlap * (1 - 1e-6) * divisor;
}

static bool add_query_pairs(be_overlap_table *table, const image_context *image, uint32_t row) {
    const be_overlap_request *request = image->request;
    be_mask_worker *worker = image->worker;
    be_prefetch_shape(request->queries, BE_SHAPE_MASK, row + 2 * BE_SHAPE_PREFETCH_ROWS,
                      BE_TYPICAL_SHAPE_SIZE / 2);
    const be_rle *rle = be_get_rle(be_get_shape(request->queries, BE_SHAPE_MASK, row));
    bool is_decoded = !rle;
    if (!rle && !decode_row(image, &worker->query, request->queries, row))
        return false;
    const be_mask_extent extent = rle ? rle->extent : be_compute_mask_extent(&worker->query);
    const be_box tight_box = be_get_tight_box(&extent);
    const size_t found_count =
        be_spatial_index_search(&worker->spatial_index, &tight_box, be_get_searched_class(request, row), 0);
    for (size_t i = 0; i < found_count; i++) {
        const uint32_t index = worker->spatial_index.result_rows[i];
        const decoded_object *object = &worker->objects[index];
        const double box_intersection = be_compute_intersection(&tight_box, &worker->tight_boxes[index]);
        const uint32_t min_area = BE_MIN(extent.area, object->area);
        if (!is_pair_needed(image, index, extent.area, BE_MIN(box_intersection, min_area)))
            continue;
        if ((!is_decoded && !decode_row(image, &worker->query, request->queries, row)) ||
            (!object->is_cached && !decode_row(image, &worker->uncached_object, &request->eval_set->objects,
                                               image->objects.first + index)))
            return false;
        is_decoded = true;
        const be_runs object_runs = get_object_runs(image, object);
        const double intersection =
            rle && be_get_mask_summary(&rle->shape)
                ? (double)be_find_summary_overlap(
                      &rle->shape,
                      be_get_shape(&request->eval_set->objects, BE_SHAPE_MASK, image->objects.first + index))
                      .intersection
                : be_count_intersection(&worker->query, &object_runs);
        if (!is_pair_needed(image, index, extent.area, intersection))
            continue;
        be_mask_pair pair = {request,
                             row,
                             &worker->query,
                             &object_runs,
                             {intersection / ((double)extent.area + object->area - intersection),
                              intersection / extent.area, image->objects.first + index}};
        if ((image->refine && !image->refine(image->refine_context, &pair)) ||
            !be_overlap_table_add(table, row, pair.entry))
            return false;
    }
    return true;
}

bool be_add_mask_pairs(be_overlap_table *table, const be_overlap_request *request, size_t image,
                       be_mask_worker *worker, be_mask_pair_refiner *refine, void *context) {
    const image_context state = {request,
                                 worker,
                                 be_get_object_rows(request->eval_set, image),
                                 be_get_mask_state(request->eval_set)->sizes[image],
                                 refine,
                                 context};
    const be_span rows = request->query_rows[image];
    if (!index_objects(&state))
        return false;
    for (uint32_t row = rows.first; row < rows.first + rows.count; row++)
        if (!add_query_pairs(table, &state, row))
            return false;
    return true;
}

void be_mask_worker_free(be_mask_worker *worker) {
    free(worker->cached_transitions);
    be_runs_free(&worker->query);
    be_runs_free(&worker->uncached_object);
    be_spatial_index_free(&worker->spatial_index);
    free(worker->objects);
    free(worker->tight_boxes);
}
