#include "geometry/obb.h"

#include "base/error.h"
#include "base/parallel.h"
#include "geometry/obb_kernel.h"
#include "geometry/quadrilateral.h"

constexpr size_t ROWS_PER_TASK = 16384;

typedef struct row_counts {
    size_t zero_area, self_intersecting;
    size_t first_self_intersecting_row; /* in file order */
} row_counts;

static void add_self_intersecting(row_counts *counts, const be_instances *instances, size_t row,
                                  size_t count) {
    if (!counts->self_intersecting || be_get_source_index(instances, row) <
                                          be_get_source_index(instances, counts->first_self_intersecting_row))
        counts->first_self_intersecting_row = row;
    counts->self_intersecting += count;
}

static double measure_row(const be_eval_set *eval_set, const be_instances *instances, size_t row,
                          row_counts *counts) {
    const be_shape *shape = be_get_shape(instances, BE_SHAPE_QUAD, row);
    if (!shape)
        return be_compute_box_area(&instances->box[row]);
    const be_rotated_box rectangle = be_get_rotated_box(shape);
    double area = rectangle.width * rectangle.height;
    if (!be_is_pixel_rectangle(shape)) {
        be_point corners[4];
        be_get_pixel_quad(eval_set, instances, row, corners);
        if (be_is_self_intersecting(corners))
            add_self_intersecting(counts, instances, row, 1);
        area = be_uses_rectangles(eval_set) ? be_compute_min_area_rectangle(corners).area
                                            : be_make_quadrilateral(corners).area;
    }
    /* The join has reported the rows whose box is empty. */
    if (area == 0) {
        const be_box box = be_get_box(instances, row);
        counts->zero_area += be_compute_box_area(&box) > 0;
    }
    return area;
}

typedef struct area_job {
    const be_eval_set *eval_set;
    const be_instances *instances;
    double *areas;
    row_counts *counts; /* of each task */
} area_job;

static bool measure_rows_task(void *context, size_t task, unsigned) {
    const area_job *job = context;
    const be_instances *instances = job->instances;
    row_counts counts = {};
    for (size_t row = task * ROWS_PER_TASK; row < BE_MIN((task + 1) * ROWS_PER_TASK, instances->count);
         row++) {
        be_prefetch_quad(instances, row);
        const double area = measure_row(job->eval_set, instances, row, &counts);
        const bool is_stated =
            instances->is_ground_truth && !(instances->flags[row] & (BE_COMPUTED_AREA | BE_NO_AREA));
        job->areas[row] = is_stated ? instances->area[row] : area;
    }
    job->counts[task] = counts;
    return true;
}

static bool report_counts(be_eval_set *eval_set, const be_instances *instances, row_counts counts,
                          boxeval_error *error) {
    if (counts.self_intersecting && !be_uses_rectangles(eval_set)) {
        (void)be_fail(
            error,
            "the quadrilateral on image \"%s\" is self-intersecting (%zu in this input), so it has no "
            "defined area; list its four corners in order along the outline",
            be_get_image_label(&eval_set->images[instances->image[counts.first_self_intersecting_row]]),
            counts.self_intersecting);
        return be_fail_at_row(eval_set, instances, counts.first_self_intersecting_row, error);
    }
    const char *noun = instances->is_ground_truth ? "object" : "prediction";
    be_add_note(&eval_set->notes, BE_CODE_SELF_INTERSECTING_QUADS, counts.self_intersecting,
                "%zu %s%s self-intersecting; the protocol uses the minimum-area rectangle of the corners",
                counts.self_intersecting, noun, counts.self_intersecting == 1 ? " is" : "s are");
    be_add_note(&eval_set->notes,
                instances->is_ground_truth ? BE_CODE_ZERO_SIZE_OBJECTS : BE_CODE_ZERO_SIZE_PREDICTIONS,
                counts.zero_area, "%zu rotated %s%s zero area and can never be matched", counts.zero_area,
                noun, counts.zero_area == 1 ? " has" : "s have");
    return true;
}

/* NULL after an error. */
static double *compute_areas(be_eval_set *eval_set, const be_instances *instances, boxeval_error *error) {
    const size_t task_count = (instances->count + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    area_job job = {eval_set, instances, be_arena_alloc(&eval_set->arena, instances->count, sizeof(double)),
                    be_arena_alloc(&eval_set->arena, task_count, sizeof(row_counts))};
    if (!job.areas || !job.counts ||
        !be_parallel_for(eval_set->overlaps->runtime.threads, task_count, measure_rows_task, &job)) {
        (void)be_fail_memory(error);
        return NULL;
    }
    row_counts total = {};
    for (const row_counts *counts = job.counts; counts < job.counts + task_count; counts++) {
        total.zero_area += counts->zero_area;
        if (counts->self_intersecting)
            add_self_intersecting(&total, instances, counts->first_self_intersecting_row,
                                  counts->self_intersecting);
    }
    return report_counts(eval_set, instances, total, error) ? job.areas : NULL;
}

static bool prepare(be_iou_view *view, const be_options *, boxeval_error *error) {
    be_eval_set *eval_set = &view->eval_set;
    double *object_areas = compute_areas(eval_set, &eval_set->objects, error);
    if (!object_areas)
        return false;
    eval_set->objects.area = object_areas;
    eval_set->prediction_areas = compute_areas(eval_set, &eval_set->predictions, error);
    return eval_set->prediction_areas && (!eval_set->notes.arena.failed || be_fail_memory(error));
}

static bool add_image_pairs(be_overlap_table *table, const be_overlap_request *request, size_t image,
                            void *worker) {
    return BE_CHOOSE_KERNEL(be_add_obb_pairs, request->eval_set->overlaps->runtime.isa)(table, request, image,
                                                                                        worker);
}

static void free_worker(void *context) {
    be_obb_worker *worker = context;
    be_spatial_index_free(&worker->spatial_index);
    free(worker->objects);
    free(worker->search_bounds);
    free(worker->pairs);
}

const be_iou_type be_obb_iou_type = {.name = "obb",
                                     .title = "Box",
                                     .similarity = "rotated IoU",
                                     .shape_kind = BE_SHAPE_QUAD,
                                     .prepare = prepare,
                                     .add_image_pairs = add_image_pairs,
                                     .worker_size = sizeof(be_obb_worker),
                                     .free_worker = free_worker};
