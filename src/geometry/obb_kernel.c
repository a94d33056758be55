/* Each step is a loop of its own over a batch of rows, since short dependency chains overlap better. */
#include "geometry/obb_kernel.h"

#include "geometry/pixel_quad.h"
#include "geometry/quadrilateral.h"

constexpr uint32_t BATCH_SIZE = 64;

/* What one row is compared as. */
typedef struct be_obb_region {
    be_quadrilateral polygon;
    be_sides sides;
    be_box bounds;
    uint32_t row;
    bool is_axis_aligned; /* equal to `bounds` */
} region;

static bool is_axis_aligned(const be_point corners[static 4]) {
    const size_t first = corners[0].y != corners[1].y; /* the start of a horizontal side */
    return corners[first].y == corners[first + 1].y && corners[first + 1].x == corners[first + 2].x &&
           corners[first + 2].y == corners[(first + 3) % 4].y &&
           corners[(first + 3) % 4].x == corners[first].x;
}

/* Sets one of `regions` for each bit of `rows`, whose lowest stands for `first_row`. Returns their count. */
static size_t init_regions(region *regions, const be_eval_set *eval_set, const be_instances *instances,
                           uint32_t first_row, uint64_t rows) {
    be_rotated_box boxes[BATCH_SIZE];
    double angles[BATCH_SIZE], is_degrees[BATCH_SIZE], cosines[BATCH_SIZE], sines[BATCH_SIZE];
    size_t count = 0;
    BE_FOR_EACH_BIT (bit, rows) {
        be_prefetch_quad(instances, first_row + bit);
        const be_shape *shape = be_get_shape(instances, BE_SHAPE_QUAD, first_row + bit);
        const be_rotated_box box =
            be_is_pixel_rectangle(shape) ? be_get_rotated_box(shape) : (be_rotated_box){};
        regions[count].row = first_row + (uint32_t)bit;
        angles[count] = be_wrap_angle(box.angle, box.unit);
        is_degrees[count] = box.unit == BE_ANGLE_DEGREES;
        boxes[count++] = box;
    }
    for (size_t i = 0; i < count; i++) {
        const be_direction axis = be_compute_wrapped_direction(angles[i], is_degrees[i] != 0);
        cosines[i] = axis.cosine;
        sines[i] = axis.sine;
    }
    for (size_t i = 0; i < count; i++) {
        region *result = &regions[i];
        if (boxes[i].unit)
            be_rotate_box_corners(&boxes[i], (be_direction){cosines[i], sines[i]}, result->polygon.corners);
        else
            be_get_pixel_quad(eval_set, instances, result->row, result->polygon.corners);
    }
    for (size_t i = 0; i < count; i++) {
        region *result = &regions[i];
        const bool has_shape = boxes[i].unit || be_get_shape(instances, BE_SHAPE_QUAD, result->row);
        if (has_shape && !boxes[i].unit && be_uses_rectangles(eval_set))
            result->polygon = be_compute_min_area_rectangle(result->polygon.corners);
        else
            result->polygon = be_make_quadrilateral(result->polygon.corners);
        result->bounds = has_shape ? be_compute_corner_bounds(result->polygon.corners, BE_LAYOUT_XYWH)
                                   : instances->box[result->row];
        result->is_axis_aligned = is_axis_aligned(result->polygon.corners);
        if (!(result->bounds.w > 0 && result->bounds.h > 0))
            result->polygon.area = 0;
    }
    for (size_t i = 0; i < count; i++)
        be_init_sides(&regions[i].sides, &regions[i].polygon);
    return count;
}

static be_box scale_bounds(be_box bounds, double scale) {
    const double margin = (scale - 1) / 2;
    return (be_box){bounds.x - margin * bounds.w, bounds.y - margin * bounds.h, scale * bounds.w,
                    scale * bounds.h};
}

/* Whether two regions whose bounds share `intersection` may reach `min_overlap`. */
static bool may_overlap(double intersection, double query_area, double object_area, bool needs_iof,
                        double min_overlap) {
    const double max_intersection = BE_MIN(intersection, BE_MIN(query_area, object_area));
    return intersection > 0 &&
           max_intersection >= min_overlap * (1 - BE_SPATIAL_PADDING) *
                                   (needs_iof ? query_area : query_area + object_area - max_intersection);
}

static be_overlap_entry compute_overlap(const region *query, const region *object, bool needs_iof,
                                        const be_geometry_params *params) {
    double intersection = be_compute_intersection(&query->bounds, &object->bounds);
    double query_area = query->polygon.area, object_area = object->polygon.area;
    if (query->is_axis_aligned && object->is_axis_aligned) { /* the bits of the bbox type */
        query_area = be_compute_box_area(&query->bounds);
        object_area = be_compute_box_area(&object->bounds);
    } else if (may_overlap(intersection, query_area, object_area, needs_iof, params->min_overlap)) {
        intersection = be_intersect_quadrilaterals(&query->sides, &object->sides);
    } else {
        intersection = 0;
    }
    if (intersection == 0 && !params->use_probiou)
        return (be_overlap_entry){};
    return (be_overlap_entry){
        .iou = params->use_probiou
                   ? fmax(be_compute_probiou(&query->polygon, &object->polygon), 0)
                   : intersection / (query_area + object_area - intersection + params->union_epsilon),
        .iof = intersection / query_area};
}

typedef struct image_search {
    const be_overlap_request *request;
    be_obb_worker *worker;
    double scale;       /* of all bounds */
    double min_overlap; /* of the areas */
} image_search;

/* Returns a bit for each of up to BATCH_SIZE `rows` that may have a pair. Most have none, and a
 * rectangle is ruled out without its corners: along any axis its area is symmetric and densest at the center,
 * so an object that covers a fraction of it, up to a half, reaches that far into any enclosing box with that
 * center. */
static uint64_t find_candidates(const image_search *search, be_span rows) {
    const be_instances *queries = search->request->queries;
    be_box squares[BATCH_SIZE];
    uint64_t candidates = 0;
    for (uint32_t i = 0; i < rows.count; i++) {
        be_prefetch_quad(queries, rows.first + i);
        const be_shape *shape = be_get_shape(queries, BE_SHAPE_QUAD, rows.first + i);
        const be_rotated_box box =
            be_is_pixel_rectangle(shape) ? be_get_rotated_box(shape) : (be_rotated_box){};
        const double side = (box.width + box.height) * search->scale;
        squares[i] = (be_box){box.center_x - side / 2, box.center_y - side / 2, side, side};
        candidates |= (uint64_t)!box.unit << i;
    }
    const double min_fraction = BE_MIN(search->min_overlap, 0.5);
    for (uint32_t i = 0; i < rows.count; i++)
        candidates |=
            (uint64_t)(be_spatial_index_search(&search->worker->spatial_index, &squares[i],
                                               be_get_searched_class(search->request, rows.first + i),
                                               min_fraction) > 0)
            << i;
    return candidates;
}

typedef struct be_obb_pair {
    const region *query, *object;
    be_overlap_entry entry;
} region_pair;

/* Lists the pairs whose bounds overlap enough in the worker's `pairs`. False if memory runs out. */
static bool list_pairs(const image_search *search, const region *queries, size_t query_count,
                       size_t *pair_count) {
    be_obb_worker *worker = search->worker;
    double min_fractions[BATCH_SIZE];
    be_box bounds[BATCH_SIZE];
    for (size_t i = 0; i < query_count; i++) {
        bounds[i] = scale_bounds(queries[i].bounds, search->scale);
        /* An object that covers a fraction of the query covers at least that area of its bounds. */
        min_fractions[i] = search->min_overlap * queries[i].polygon.area / be_compute_box_area(&bounds[i]);
    }
    size_t count = 0;
    for (size_t i = 0; i < query_count; i++) {
        if (!(queries[i].polygon.area > 0))
            continue;
        const size_t found_count =
            be_spatial_index_search(&worker->spatial_index, &bounds[i],
                                    be_get_searched_class(search->request, queries[i].row), min_fractions[i]);
        if (!BE_RESERVE(worker->pairs, worker->pair_capacity, count + found_count))
            return false;
        for (size_t j = 0; j < found_count; j++) {
            worker->pairs[count].query = &queries[i];
            worker->pairs[count++].object = &worker->objects[worker->spatial_index.result_rows[j]];
        }
    }
    *pair_count = count;
    return true;
}

static bool add_batch_pairs(be_overlap_table *table, const image_search *search, be_span rows) {
    const be_eval_set *eval_set = search->request->eval_set;
    const be_geometry_params *params = &eval_set->overlaps->params;
    region queries[BATCH_SIZE];
    size_t pair_count;
    if (!list_pairs(search, queries,
                    init_regions(queries, eval_set, search->request->queries, rows.first,
                                 find_candidates(search, rows)),
                    &pair_count))
        return false;
    region_pair *pairs = search->worker->pairs;
    for (size_t i = 0; i < pair_count; i++) {
        const region *object = pairs[i].object;
        pairs[i].entry = object->polygon.area > 0
                             ? compute_overlap(pairs[i].query, object,
                                               be_needs_iof(&eval_set->objects, object->row), params)
                             : (be_overlap_entry){};
        pairs[i].entry.object = object->row;
    }
    /* A protocol may round the IoU to single precision. */
    const double min_overlap = params->min_overlap * (1 - BE_SPATIAL_PADDING);
    for (size_t i = 0; i < pair_count; i++)
        if (BE_MAX(pairs[i].entry.iou, pairs[i].entry.iof) >= min_overlap &&
            !be_overlap_table_add(table, pairs[i].query->row, pairs[i].entry))
            return false;
    return true;
}

bool BE_KERNEL(be_add_obb_pairs)(be_overlap_table *table, const be_overlap_request *request, size_t image,
                                 be_obb_worker *worker) {
    const be_eval_set *eval_set = request->eval_set;
    const be_geometry_params *params = &eval_set->overlaps->params;
    const be_span objects = be_get_object_rows(eval_set, image), queries = request->query_rows[image];
    const image_search search = {request, worker,
                                 params->use_probiou ? be_get_probiou_bounds_scale(params->min_overlap) : 1,
                                 params->use_probiou ? 0 : params->min_overlap};
    if (!BE_RESERVE(worker->objects, worker->object_capacity, objects.count) ||
        !BE_RESERVE(worker->search_bounds, worker->bounds_capacity, objects.count))
        return false;
    for (uint32_t offset = 0; offset < objects.count; offset += BATCH_SIZE)
        init_regions(worker->objects + offset, eval_set, &eval_set->objects, objects.first + offset,
                     be_mask_low_bits(objects.count - offset));
    for (size_t i = 0; i < objects.count; i++)
        worker->search_bounds[i] = scale_bounds(worker->objects[i].bounds, search.scale);
    const be_instances indexed = {.box = worker->search_bounds,
                                  .class_index = eval_set->objects.class_index + objects.first};
    if (!be_spatial_index_fill(&worker->spatial_index, &indexed, (be_span){0, objects.count}, 0))
        return false;
    for (uint32_t offset = 0; offset < queries.count; offset += BATCH_SIZE)
        if (!add_batch_pairs(table, &search,
                             (be_span){queries.first + offset, BE_MIN(queries.count - offset, BATCH_SIZE)}))
            return false;
    return true;
}
