#include "geometry/mask/view.h"

#include "base/error.h"
#include "base/parallel.h"
#include "geometry/mask/findings.h"

constexpr size_t TASKS_PER_THREAD = 16;

typedef struct view_task {
    be_mask_findings findings[2]; /* indexed by is_ground_truth */
    size_t resized_image_count;
    be_runs runs;
    boxeval_error error;
} view_task;

typedef struct view_builder {
    const be_eval_set *eval_set;
    const be_options *options;
    be_mask_state *state;
    be_mask_size *sizes;
    double *areas[2]; /* indexed by is_ground_truth */
    view_task *tasks;
    size_t task_count;
} view_builder;

/* The masks of one image. */
typedef struct image_masks {
    const be_instances *instances[2]; /* the objects first, so that a mismatch is blamed on a prediction */
    be_span rows[2];
    const be_image *image;
} image_masks;

typedef struct mask_location {
    const be_instances *instances; /* NULL if there is no such mask */
    size_t row;
    be_mask_size size;
} mask_location;

static const char *describe_size_mismatch(be_mask_size size, double height, double width) {
    return size.height == width && size.width == height
               ? "one of them has its sides swapped, and \"size\" is [height, width]"
               : "encode every mask at the size of the original image";
}

/* Finds the first RLE and the first polygon. Fails unless all RLEs have one size. */
static bool locate_masks(const view_builder *build, const image_masks *masks, mask_location *first_rle,
                         mask_location *first_polygon, boxeval_error *error) {
    const be_shape *first_mask = NULL;
    for (size_t side = 0; side < 2; side++) {
        const be_instances *instances = masks->instances[side];
        for (size_t row = masks->rows[side].first; row < masks->rows[side].first + masks->rows[side].count;
             row++) {
            const be_shape *mask = be_get_shape(instances, BE_SHAPE_MASK, row);
            first_mask = first_mask ? first_mask : mask;
            if (mask && ((mask->flags ^ first_mask->flags) & BE_SHAPE_SUMMARY)) {
                (void)be_fail(
                    error,
                    "image \"%s\" has both masks and mask summaries; summarize all of its masks or none",
                    be_get_image_label(masks->image));
                return be_fail_at_row(build->eval_set, instances, row, error);
            }
            const be_rle *rle = be_get_rle(mask);
            mask_location *first = rle ? first_rle : first_polygon;
            if (mask && !first->instances)
                *first = (mask_location){instances, row, rle ? rle->size : (be_mask_size){}};
            if (!rle || be_is_same_mask_size(rle->size, first->size))
                continue;
            (void)be_fail(error,
                          "the mask has size [%u, %u], but that of %s on image \"%s\" has [%u, %u]; %s",
                          rle->size.height, rle->size.width,
                          first->instances->is_ground_truth ? "an object" : "another prediction",
                          be_get_image_label(masks->image), first->size.height, first->size.width,
                          describe_size_mismatch(rle->size, first->size.height, first->size.width));
            return be_fail_at_row(build->eval_set, instances, row, error);
        }
    }
    return true;
}

/* Without objects or without predictions nothing can match, so normalized polygons need the image's size only
 * for their areas, which are then undefined. Ground truth alone is checked for use with any predictions. */
static bool allows_nominal_size(const be_eval_set *eval_set, const image_masks *masks,
                                const mask_location *polygon) {
    return !be_has_image_size(masks->image) && !eval_set->sizes_known && eval_set->prediction_format &&
           (!masks->rows[0].count || !masks->rows[1].count) &&
           (be_get_shape(polygon->instances, BE_SHAPE_MASK, polygon->row)->flags & BE_SHAPE_NORMALIZED);
}

static bool resolve_size(const view_builder *build, const image_masks *masks, be_mask_size *size,
                         view_task *task) {
    const be_image *image = masks->image;
    boxeval_error *error = &task->error;
    mask_location rle = {}, polygon = {};
    if (!locate_masks(build, masks, &rle, &polygon, error))
        return false;
    *size = rle.size;
    const bool is_resized = rle.instances && be_has_image_size(image) &&
                            (rle.size.height != image->height || rle.size.width != image->width);
    if (!polygon.instances) {
        task->resized_image_count += is_resized;
        return true;
    }
    if (is_resized) {
        (void)be_fail(error,
                      "the mask has size [%u, %u], but image \"%s\" and its polygons have [%.15g, %.15g] "
                      "(height, width); %s",
                      rle.size.height, rle.size.width, be_get_image_label(image), image->height, image->width,
                      describe_size_mismatch(rle.size, image->height, image->width));
        return be_fail_at_row(build->eval_set, rle.instances, rle.row, error);
    }
    if (!rle.instances && allows_nominal_size(build->eval_set, masks, &polygon)) {
        *size = (be_mask_size){BE_NOMINAL_IMAGE_SIZE, BE_NOMINAL_IMAGE_SIZE};
        return true;
    }
    if (image->has_zero_size && !build->options->image_width && !build->options->image_sizes)
        (void)be_fail(error,
                      "the polygon needs the size of image \"%s\", whose \"height\" or \"width\" is 0; "
                      "correct the image record",
                      be_get_image_label(image));
    else if (!rle.instances && !be_has_image_size(image))
        (void)be_fail(error,
                      "the polygon needs the height and width of image \"%s\", and neither the ground truth "
                      "nor an RLE mask "
                      "gives them; pass --image-size WxH or --image-sizes CSV",
                      be_get_image_label(image));
    else if (rle.instances || be_make_mask_size(image->height, image->width, size, error))
        return true;
    else
        be_error_prefix(error, "image \"%s\"", be_get_image_label(image));
    return be_fail_at_row(build->eval_set, polygon.instances, polygon.row, error);
}

/* Whether one column proves that polygons with these `bounds` are not empty, and that they are within the
 * limits. That costs far less than all columns. */
static bool is_proven_valid(be_runs *runs, const be_shape *mask, be_mask_size size, const be_box *bounds) {
    const be_polygon_list polygons = be_get_polygons(mask, size);
    const double center = bounds->x + bounds->w / 2;
    boxeval_error ignored_error;
    return mask->encoding == BE_MASK_POLYGONS && !(mask->flags & BE_SHAPE_NORMALIZED) && center >= 0 &&
           center < size.width && (bounds->w + 2) * (double)polygons.value_count <= BE_MAX_MASK_RUNS &&
           be_rasterize_polygon_columns(runs, size, &polygons, (uint32_t)center, (uint32_t)center + 1,
                                        &ignored_error) &&
           runs->count;
}

static bool prepare_row(const view_builder *build, const be_instances *instances, size_t row,
                        be_mask_size size, view_task *task) {
    const bool is_object = instances->is_ground_truth;
    be_mask_findings *findings = &task->findings[is_object];
    const be_shape *mask = be_get_shape(instances, BE_SHAPE_MASK, row);
    /* Objects are mostly polygons, which are read whole; of a prediction's RLE only the header is. */
    if (is_object)
        be_prefetch_shape(instances, BE_SHAPE_MASK, row + 2 * BE_SHAPE_PREFETCH_ROWS, BE_TYPICAL_SHAPE_SIZE);
    else
        be_prefetch_shape(instances, BE_SHAPE_MASK, row + 16 * BE_SHAPE_PREFETCH_ROWS, sizeof(be_rle));
    if (!mask) {
        be_count_mask_row(&findings->missing, instances, row);
        return true;
    }
    const bool uses_pixel_count = is_object ? instances->flags[row] & (BE_COMPUTED_AREA | BE_NO_AREA)
                                            : build->state->prediction_area == BE_PRED_AREA_MASK;
    const bool uses_tight_box = !is_object && (mask->flags & BE_SHAPE_REPLACES_BOX);
    double *area = &build->areas[is_object][row];
    *area = is_object ? instances->area[row] : be_compute_box_area(&instances->box[row]);
    be_mask_extent extent;
    if (be_get_rle(mask)) {
        extent = be_get_rle(mask)->extent;
        if (mask->flags & BE_SHAPE_SUMMARY)
            be_inspect_parts(findings, instances, row, mask);
    } else {
        const be_box bounds = be_compute_mask_bounds(mask);
        be_inspect_polygons(findings, instances, row, size, &bounds);
        if (!uses_pixel_count && !uses_tight_box && is_proven_valid(&task->runs, mask, size, &bounds))
            return true;
        if (!be_decode_mask(&task->runs, mask, size, &task->error))
            return task->error.status != BOXEVAL_ERROR_MEMORY &&
                   be_fail_at_row(build->eval_set, instances, row, &task->error);
        extent = be_compute_mask_extent(&task->runs);
    }
    if (!extent.area)
        be_count_mask_row(&findings->empty, instances, row);
    const be_box tight_box = be_get_tight_box(&extent);
    *area = uses_pixel_count ? extent.area : uses_tight_box ? be_compute_box_area(&tight_box) : *area;
    return true;
}

static bool prepare_image(const view_builder *build, size_t image, view_task *task) {
    const be_eval_set *eval_set = build->eval_set;
    const image_masks masks = {{&eval_set->objects, &eval_set->predictions},
                               {be_get_object_rows(eval_set, image), be_get_prediction_rows(eval_set, image)},
                               &eval_set->images[image]};
    if (!resolve_size(build, &masks, &build->sizes[image], task))
        return false;
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < masks.rows[side].count; i++)
            if (!prepare_row(build, masks.instances[side], masks.rows[side].first + i, build->sizes[image],
                             task))
                return false;
    return true;
}

/* Tasks start in order, so all tasks before a failed one finish, and the first error is deterministic. */
static bool prepare_images_task(void *context, size_t index, unsigned) {
    const view_builder *build = context;
    const size_t image_count = build->eval_set->image_count,
                 end = be_get_chunk_start(image_count, build->task_count, index + 1);
    view_task *task = &build->tasks[index];
    task->runs.isa = build->options->runtime.isa;
    bool ok = true;
    for (size_t image = be_get_chunk_start(image_count, build->task_count, index); ok && image < end; image++)
        ok = prepare_image(build, image, task);
    be_runs_free(&task->runs);
    return ok;
}

static bool report_findings(be_eval_set *eval_set, const view_builder *build, boxeval_error *error) {
    be_mask_findings objects = {}, predictions = {};
    size_t resized_count = 0;
    for (const view_task *task = build->tasks; task < build->tasks + build->task_count; task++) {
        if (task->error.status != BOXEVAL_OK) {
            *error = task->error;
            return false;
        }
        be_merge_mask_findings(&objects, &task->findings[true]);
        be_merge_mask_findings(&predictions, &task->findings[false]);
        resized_count += task->resized_image_count;
    }
    if (!be_report_mask_findings(eval_set, &eval_set->objects, &objects, error) ||
        !be_report_mask_findings(eval_set, &eval_set->predictions, &predictions, error))
        return false;
    be_add_note(
        &eval_set->notes, BE_CODE_MASK_SIZE_DIFFERS, resized_count,
        "the RLE masks of %zu image%s agree with each other but not with the image's height and width; "
        "they are scored at their own size",
        resized_count, be_pluralize(resized_count));
    be_add_note(&eval_set->notes, BE_CODE_PRED_AREA, eval_set->sizes_known ? eval_set->predictions.count : 0,
                "the area ranges use %s as each prediction's area (--pred-area %s)",
                build->state->prediction_area == BE_PRED_AREA_MASK ? "the mask's pixel count"
                                                                   : "the box's w*h",
                be_get_pred_area_name(build->state->prediction_area));
    return !eval_set->notes.arena.failed || be_fail_memory(error);
}

/* As in pycocotools, the first record decides for all. */
static be_pred_area choose_prediction_area(const be_instances *predictions) {
    return be_replaces_first_box(predictions, BE_SHAPE_MASK) ? BE_PRED_AREA_MASK : BE_PRED_AREA_BOX;
}

bool be_do_boxes_use_mask_areas(const be_instances *predictions, const be_options *options) {
    return options->pred_area != BE_PRED_AREA_BOX && choose_prediction_area(predictions) == BE_PRED_AREA_MASK;
}

bool be_set_rle_areas(be_eval_set *eval_set, boxeval_error *error) {
    const be_instances *predictions = &eval_set->predictions;
    double *areas = be_arena_alloc(&eval_set->arena, predictions->count, sizeof *areas);
    for (size_t row = 0; areas && row < predictions->count; row++) {
        const be_rle *rle = be_get_rle(be_get_shape(predictions, BE_SHAPE_MASK, row));
        const be_box box = be_get_box(predictions, row);
        areas[row] = rle ? rle->extent.area : be_compute_box_area(&box);
    }
    eval_set->prediction_areas = areas;
    return areas || be_fail_memory(error);
}

bool be_prepare_mask_view(be_iou_view *view, const be_options *options, boxeval_error *error) {
    be_eval_set *eval_set = &view->eval_set;
    be_arena *arena = &eval_set->arena;
    const unsigned threads =
        be_choose_thread_count(&options->runtime, 8 * eval_set->objects.count + eval_set->predictions.count);
    view_builder build = {eval_set,
                          options,
                          be_arena_alloc(arena, 1, sizeof *build.state),
                          be_arena_alloc(arena, eval_set->image_count, sizeof *build.sizes),
                          {be_arena_alloc(arena, eval_set->predictions.count, sizeof(double)),
                           be_arena_alloc(arena, eval_set->objects.count, sizeof(double))},
                          .task_count = BE_MIN(eval_set->image_count, threads * TASKS_PER_THREAD)};
    build.tasks = be_arena_alloc_zero(arena, build.task_count, sizeof *build.tasks);
    if (arena->failed)
        return be_fail_memory(error);
    *build.state =
        (be_mask_state){build.sizes, options->pred_area ? options->pred_area
                                                        : choose_prediction_area(&eval_set->predictions)};
    (void)be_parallel_for(threads, build.task_count, prepare_images_task, &build);
    view->overlaps.state = build.state;
    eval_set->prediction_areas = build.areas[false];
    eval_set->objects.area = build.areas[true];
    return report_findings(eval_set, &build, error);
}
