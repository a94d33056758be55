#include "geometry/pose_view.h"

#include "base/error.h"
#include "base/parallel.h"
#include "geometry/mask/mask.h"
#include "geometry/oks.h"
#include "geometry/skeleton.h"

/* Normalized points may lie outside their image, but no input in pixels stays this close to the origin. */
constexpr double MAX_NORMALIZED_COORDINATE = 2;
/* No object covers at most one pixel of a box of this area, but every normalized area is at most 1. */
constexpr double MIN_DECISIVE_BOX_AREA = 64;
/* Outside every area range, so that an unmatched prediction is ignored. */
constexpr double IGNORED_AREA = -1;
constexpr double MIN_PAIRED_OKS = 0.1;
constexpr size_t MAX_CHECKED_PAIRS = 100000;

constexpr size_t ROWS_PER_TASK = 8192;

typedef struct pose_builder {
    be_eval_set *eval_set;
    be_pose_state *state;
    const be_options *options;
    boxeval_error *error;
    uint32_t keypoint_count;
    bool *is_class_labeled; /* an object of the class has a labeled keypoint */
    bool has_unlabeled_objects;
    size_t zero_point_count; /* of predictions with a point at 0, 0 */
} pose_builder;

/* The count of the first labeled object, since a class without keypoints may have placeholders of any length.
 */
static uint32_t find_keypoint_count(const be_instances *objects) {
    uint32_t count = 0;
    for (size_t row = 0; row < objects->count; row++) {
        const be_keypoints *keypoints = be_get_keypoints(objects, row);
        if (keypoints && be_count_labeled_keypoints(keypoints))
            return keypoints->count;
    }
    /* The filters may have excluded every object that has keypoints. */
    const be_shape_column *column = objects->shapes ? &objects->shapes->columns[BE_SHAPE_KEYPOINTS] : NULL;
    for (size_t i = 0; column && !count && i < column->count; i++)
        if (column->records[i] && !(column->records[i]->flags & BE_SHAPE_INVALID))
            count = ((const be_keypoints *)column->records[i])->count;
    return count;
}

/* Whether points that no format declares to be normalized all lie in 0..1, and not all at the origin. */
static bool has_normalized_values(const be_eval_set *eval_set, const be_instances *instances) {
    double max_value = 0;
    for (size_t row = 0; row < instances->count && max_value <= MAX_NORMALIZED_COORDINATE; row++) {
        const be_pose pose = be_get_pose(eval_set, instances, row);
        if (!pose.keypoints || (pose.keypoints->shape.flags & BE_SHAPE_NORMALIZED))
            continue;
        const be_box bounds = be_compute_pose_bounds(&pose);
        max_value =
            fmax(fmax(max_value, -fmin(bounds.x, bounds.y)), fmax(bounds.x + bounds.w, bounds.y + bounds.h));
    }
    return max_value > 0 && max_value <= MAX_NORMALIZED_COORDINATE;
}

static bool resolve_units(const pose_builder *build, const be_instances *instances) {
    const be_eval_set *eval_set = build->eval_set;
    const bool is_gt = instances->is_ground_truth;
    if (!has_normalized_values(eval_set, instances))
        return true;
    if (be_layouts[is_gt ? build->options->gt_layout : build->options->pred_layout].is_normalized) {
        build->state->is_normalized[is_gt] = true;
        return true;
    }
    const be_layout layout = is_gt ? eval_set->gt_layout : eval_set->pred_layout;
    char advice[64] = "";
    if (be_layouts[layout].is_normalized || be_has_keypoint_boxes(instances))
        be_format(advice, sizeof advice, ", or pass --%s-layout %s to scale them", is_gt ? "gt" : "pred",
                  be_layouts[be_layouts[layout].is_normalized ? layout : BE_LAYOUT_XYWHN].name);
    return be_fail(
        build->error,
        "%s: the keypoints all lie in 0..1, so they look normalized, but OKS needs pixels; multiply "
        "them by the image's width and height%s",
        (is_gt ? eval_set->gt_dataset : eval_set->prediction_dataset)->path, advice);
}

/* Unlike an IoU, OKS depends on the aspect ratio of the image. */
static bool check_image_size(const pose_builder *build, const be_instances *instances, size_t row,
                             const be_pose *pose) {
    const be_image *image = &build->eval_set->images[instances->image[row]];
    return pose->scale_x == 1 || be_has_image_size(image) ||
           !be_get_object_rows(build->eval_set, instances->image[row]).count ||
           be_fail(
               build->error,
               "%s: the keypoints are normalized, and OKS needs pixels, but the size of image \"%s\" is "
               "unknown; put the images beside their labels, or pass --image-size WxH or --image-sizes CSV",
               build->eval_set->gt_dataset->path, be_get_image_label(image));
}

/* Pairs in a list of 6 n numbers also parse as triples. */
static bool looks_like_pairs(const pose_builder *build, const be_keypoints *keypoints) {
    if (3 * keypoints->count != 2 * build->eval_set->gt_dataset->skeleton.keypoint_count)
        return false;
    for (size_t i = 0; i < keypoints->count; i++)
        if (keypoints->values[3 * i + 2] > 2)
            return true;
    return false;
}

static bool check_labeled_object(const pose_builder *build, size_t row, const be_pose *pose) {
    const be_instances *objects = &build->eval_set->objects;
    const uint32_t count = pose->keypoints->count;
    if (looks_like_pairs(build, pose->keypoints))
        (void)be_fail(build->error,
                      "\"keypoints\" has %u values, but the skeleton needs %u; write x, y and the visibility "
                      "of each keypoint",
                      3 * count, 3 * build->eval_set->gt_dataset->skeleton.keypoint_count);
    else if (count != build->keypoint_count)
        (void)be_fail(
            build->error,
            "the object has %u keypoint%s, but another has %u, and one list of sigmas serves all; if "
            "classes have different skeletons, evaluate each with --classes",
            count, be_pluralize(count), build->keypoint_count);
    else if ((objects->flags[row] & BE_NO_AREA) ||
             (objects->area[row] == 0 && (pose->keypoints->shape.flags & BE_SHAPE_REPLACES_BOX)))
        (void)be_fail(
            build->error,
            "the object's area is 0 or negative, and OKS divides by it; correct \"area\", or remove it "
            "to use 0.53*w*h of a \"bbox\"");
    else
        return check_image_size(build, objects, row, pose);
    return be_fail_at_row(build->eval_set, objects, row, build->error);
}

typedef struct object_counts {
    size_t labeled, computed_area, box_area, normalized_area; /* the last three among the labeled */
    size_t unlabeled, zero_declared, none_labeled;
} object_counts;

static void add_area_notes(be_eval_set *eval_set, const object_counts *counts) {
    be_notes *notes = &eval_set->notes;
    if (eval_set->gt_dataset->skeleton.is_yolo || eval_set->overlaps->params.use_yolo_defaults)
        be_add_note(
            notes, BE_CODE_OKS_AREA, counts->computed_area,
            "OKS and the area ranges use 0.53*w*h of each label's box as its area, as Ultralytics does");
    else
        be_add_note(
            notes, BE_CODE_OKS_AREA_ESTIMATED, counts->computed_area,
            "%zu object%s no area, so OKS and the area ranges use 0.53*w*h of the box, as xtcocotools "
            "does",
            counts->computed_area, counts->computed_area == 1 ? " has" : "s have");
    const size_t stated_count = counts->labeled - counts->computed_area;
    be_add_note(notes, BE_CODE_OKS_AREA, stated_count, "OKS uses each object's \"area\" field%s",
                2 * counts->box_area > stated_count
                    ? ", which is w*h of its box; that is more lenient than COCO's mask areas, about 0.53*w*h"
                    : "");
}

static void add_label_notes(be_notes *notes, const object_counts *counts) {
    be_add_note(notes, BE_CODE_UNLABELED_OBJECTS, counts->unlabeled, "%zu object%s no labeled keypoints",
                counts->unlabeled, counts->unlabeled == 1 ? " has" : "s have");
    be_add_note(notes, BE_CODE_NUM_KEYPOINTS, counts->zero_declared,
                "%zu object%s labeled keypoints but a num_keypoints of 0, and %s ignored, as in pycocotools; "
                "correct or remove the field",
                counts->zero_declared, counts->zero_declared == 1 ? " has" : "s have",
                counts->zero_declared == 1 ? "is" : "are");
    be_add_note(
        notes, BE_CODE_NUM_KEYPOINTS, counts->none_labeled,
        "%zu object%s a num_keypoints above 0 but no labeled keypoint; as in pycocotools, such an object "
        "matches any pose near its box, or else is a false negative; correct or remove the field",
        counts->none_labeled, counts->none_labeled == 1 ? " has" : "s have");
}

/* Updates the row's area and flags, which are the view's own copies. */
static void derive_object(pose_builder *build, size_t row, bool is_labeled, object_counts *counts) {
    const be_instances *objects = &build->eval_set->objects;
    const be_keypoints *keypoints = be_get_keypoints(objects, row);
    const be_geometry_params *params = &build->eval_set->overlaps->params;
    const uint32_t declared_count =
        keypoints && !params->use_yolo_defaults ? keypoints->declared_count : BE_NONE;
    const double box_area = be_compute_box_area(&objects->box[row]);
    const bool is_counted = declared_count == BE_NONE ? is_labeled : declared_count != 0;
    const bool is_area_computed = params->use_yolo_defaults || (objects->flags[row] & BE_COMPUTED_AREA);
    if (is_labeled) {
        counts->labeled++;
        counts->computed_area += is_area_computed;
        counts->box_area += !is_area_computed && fabs(objects->area[row] - box_area) <= 0.01 * box_area;
        counts->normalized_area +=
            !is_area_computed && objects->area[row] <= 1 && box_area >= MIN_DECISIVE_BOX_AREA;
    }
    if (!(objects->flags[row] & (BE_CROWD | BE_IGNORE))) {
        counts->unlabeled += !is_labeled && !is_counted;
        counts->zero_declared += is_labeled && !is_counted;
        counts->none_labeled += !is_labeled && is_counted;
    }
    build->is_class_labeled[objects->class_index[row]] |= is_labeled;
    build->has_unlabeled_objects |= !is_labeled;
    objects->flags[row] |= is_counted || params->count_unlabeled ? 0 : BE_UNLABELED;
    if (is_area_computed)
        objects->area[row] = box_area * BE_POSE_AREA_FACTOR;
    else if (objects->flags[row] & BE_NO_AREA)
        objects->area[row] = 0;
}

/* Replaces the view's records of x, y pairs with copies in which 0, 0 is labeled. False if memory runs out.
 */
static bool label_zero_pairs(be_eval_set *eval_set) {
    const be_shape_column *original = &eval_set->objects.shapes->columns[BE_SHAPE_KEYPOINTS];
    be_shapes *shapes = be_arena_alloc_zero(&eval_set->arena, 1, sizeof *shapes);
    const be_shape **records = be_arena_alloc(&eval_set->arena, original->count, sizeof *records);
    if (!shapes || !records)
        return false;
    for (size_t index = 0; index < original->count; index++) {
        const be_shape *shape = records[index] = original->records[index];
        if (!shape || (shape->flags & BE_SHAPE_INVALID) || !(shape->flags & BE_SHAPE_HAS_ZERO_POINT))
            continue;
        be_keypoints *copy = be_arena_alloc(&eval_set->arena, 1, shape->size);
        if (!copy)
            return false;
        records[index] = memcpy(copy, shape, shape->size);
        for (double *point = copy->values; point < copy->values + 3 * (size_t)copy->count; point += 3)
            if (point[0] == 0 && point[1] == 0)
                point[2] = 1;
    }
    shapes->columns[BE_SHAPE_KEYPOINTS] =
        (be_shape_column){.records = records, .count = original->count, .capacity = original->count};
    eval_set->objects.shapes = shapes;
    return true;
}

static bool prepare_objects(pose_builder *build) {
    be_eval_set *eval_set = build->eval_set;
    be_instances *objects = &eval_set->objects;
    double *areas = be_arena_alloc(&eval_set->arena, objects->count, sizeof *areas);
    uint8_t *flags = be_arena_alloc(&eval_set->arena, objects->count, sizeof *flags);
    const bool labels_zero_pairs =
        eval_set->overlaps->params.count_unlabeled && eval_set->gt_dataset->skeleton.values_per_keypoint == 2;
    if (!areas || !flags || (labels_zero_pairs && !label_zero_pairs(eval_set)))
        return be_fail_memory(build->error);
    objects->area = memcpy(areas, objects->area, objects->count * sizeof *areas);
    objects->flags = memcpy(flags, objects->flags, objects->count);
    object_counts counts = {};
    for (size_t row = 0; row < objects->count; row++) {
        be_prefetch_shape(objects, BE_SHAPE_KEYPOINTS, row + BE_SHAPE_PREFETCH_ROWS, BE_TYPICAL_SHAPE_SIZE);
        const be_pose pose = be_get_pose(eval_set, objects, row);
        if (pose.keypoints && !check_labeled_object(build, row, &pose))
            return false;
        derive_object(build, row, pose.keypoints, &counts);
    }
    if (2 * counts.normalized_area > counts.labeled - counts.computed_area)
        return be_fail(build->error,
                       "%s: the \"area\" of %zu object%s is at most 1 beside a box in pixels, so it looks "
                       "normalized, but OKS needs pixels; multiply it by the image's width and height, or "
                       "remove it to use 0.53*w*h",
                       eval_set->gt_dataset->path, counts.normalized_area,
                       be_pluralize(counts.normalized_area));
    add_area_notes(eval_set, &counts);
    add_label_notes(&eval_set->notes, &counts);
    return true;
}

static bool check_prediction(const pose_builder *build, size_t row, const be_pose *pose) {
    const be_instances *predictions = &build->eval_set->predictions;
    const uint32_t expected_count = build->keypoint_count;
    if (pose->keypoints && pose->keypoints->count == expected_count)
        return check_image_size(build, predictions, row, pose);
    if (pose->keypoints)
        (void)be_fail(build->error,
                      "the prediction has %u keypoint%s (%u values), but the objects have %u (%u values); "
                      "predict the ground truth's skeleton",
                      pose->keypoints->count, be_pluralize(pose->keypoints->count),
                      3 * pose->keypoints->count, expected_count, 3 * expected_count);
    else if (!build->is_class_labeled[predictions->class_index[row]] ||
             ((build->options->class_agnostic || build->options->merge) && build->has_unlabeled_objects))
        return true;
    else
        (void)be_fail(
            build->error,
            "the prediction has no \"keypoints\"; give it %u, or pass --iou-type bbox to score boxes",
            expected_count);
    return be_fail_at_row(build->eval_set, predictions, row, build->error);
}

static bool has_zero_point(const be_pose *pose) {
    return pose->keypoints && (pose->keypoints->shape.flags & BE_SHAPE_HAS_ZERO_POINT);
}

/* As in pycocotools, the first record decides for all whether the area is that of the box, mask or keypoints.
 */
static bool prepare_prediction_rows(pose_builder *build, double *areas, size_t first, size_t end) {
    const be_eval_set *eval_set = build->eval_set;
    const be_instances *predictions = &eval_set->predictions;
    const bool uses_masks = be_replaces_first_box(predictions, BE_SHAPE_MASK),
               uses_bounds = be_replaces_first_box(predictions, BE_SHAPE_KEYPOINTS);
    for (size_t row = first; row < end; row++) {
        be_prefetch_shape(predictions, BE_SHAPE_KEYPOINTS, row + 8 * BE_SHAPE_PREFETCH_ROWS,
                          sizeof(be_keypoints));
        const be_pose pose = be_get_pose(eval_set, predictions, row);
        if (!check_prediction(build, row, &pose))
            return false;
        build->zero_point_count += has_zero_point(&pose);
        const be_rle *rle = uses_masks ? be_get_rle(be_get_shape(predictions, BE_SHAPE_MASK, row)) : NULL;
        const be_box box =
            uses_bounds && pose.keypoints && !(pose.keypoints->shape.flags & BE_SHAPE_REPLACES_BOX)
                ? be_compute_pose_bounds(&pose)
                : predictions->box[row];
        areas[row] = !pose.keypoints ? IGNORED_AREA : rle ? rle->extent.area : be_compute_box_area(&box);
    }
    return true;
}

typedef struct prediction_job {
    const pose_builder *build;
    double *areas;
    _Atomic size_t zero_point_count;
} prediction_job;

static bool prepare_predictions_task(void *context, size_t task, unsigned) {
    prediction_job *job = context;
    pose_builder build = *job->build;
    build.error = &(boxeval_error){};
    const size_t end = BE_MIN((task + 1) * ROWS_PER_TASK, build.eval_set->predictions.count);
    const bool ok = prepare_prediction_rows(&build, job->areas, task * ROWS_PER_TASK, end);
    job->zero_point_count += build.zero_point_count;
    return ok;
}

static bool prepare_predictions(pose_builder *build) {
    be_eval_set *eval_set = build->eval_set;
    const size_t count = eval_set->predictions.count;
    prediction_job job = {build, .areas = be_arena_alloc(&eval_set->arena, count, sizeof *job.areas)};
    if (!job.areas)
        return be_fail_memory(build->error);
    eval_set->prediction_areas = job.areas;
    if (!be_parallel_for(build->options->runtime.threads, (count + ROWS_PER_TASK - 1) / ROWS_PER_TASK,
                         prepare_predictions_task, &job))
        return prepare_prediction_rows(build, job.areas, 0, count); /* for the first error */
    build->zero_point_count = job.zero_point_count;
    return true;
}

/* Whether the prediction has a point at 0, 0 that the most similar object has labeled elsewhere. */
static bool is_zero_point_scored(const be_eval_set *eval_set, const be_pose *pose, be_span objects,
                                 be_query_block *query_blocks, be_target_block *target_blocks) {
    be_init_oks_query(query_blocks, eval_set, *pose);
    be_pose best = {};
    double best_oks = MIN_PAIRED_OKS;
    for (size_t row = objects.first; row < objects.first + objects.count; row++) {
        const be_pose target = be_get_pose(eval_set, &eval_set->objects, row);
        be_init_oks_target(target_blocks, eval_set, target, row);
        const double oks =
            target.keypoints ? be_compute_oks(eval_set, query_blocks, target_blocks, best_oks) : 0;
        if (oks >= best_oks) {
            best = target;
            best_oks = oks;
        }
    }
    for (size_t i = 0; best.keypoints && i < best.keypoints->count; i++) {
        const be_pose_point point = be_get_pose_point(pose, i), expected = be_get_pose_point(&best, i);
        if (point.x == 0 && point.y == 0 && expected.is_labeled && (expected.x != 0 || expected.y != 0))
            return true;
    }
    return false;
}

/* A copy of the labels also has points at 0, 0, so the note needs one that lowers an OKS. */
static bool has_scored_zero_point(be_eval_set *eval_set) {
    be_query_block *query = be_arena_alloc(&eval_set->arena, be_count_pose_blocks(eval_set), sizeof *query);
    be_target_block *target =
        be_arena_alloc(&eval_set->arena, be_count_pose_blocks(eval_set), sizeof *target);
    size_t pair_count = 0;
    for (size_t image = 0; query && target && image < eval_set->image_count; image++) {
        const be_span rows = be_get_prediction_rows(eval_set, image),
                      objects = be_get_object_rows(eval_set, image);
        for (size_t row = rows.first; row < rows.first + rows.count && pair_count < MAX_CHECKED_PAIRS;
             row++) {
            const be_pose pose = be_get_pose(eval_set, &eval_set->predictions, row);
            if (!has_zero_point(&pose))
                continue;
            if (is_zero_point_scored(eval_set, &pose, objects, query, target))
                return true;
            pair_count += objects.count;
        }
    }
    return false;
}

/* The dataset's skeleton, with the names of the evaluated classes if those agree. */
static bool resolve_skeleton(const pose_builder *build) {
    be_eval_set *eval_set = build->eval_set;
    const be_class *first = NULL, *other = NULL;
    for (size_t i = 0; i < eval_set->class_count; i++) {
        const be_class *category = &eval_set->classes[i];
        if (!build->is_class_labeled[i] || !category->skeleton)
            continue;
        if (category->has_mixed_skeletons)
            return be_fail_usage(
                build->error,
                "the class \"%.80s\" merges classes whose keypoints have different names, so OKS would "
                "compare unrelated points; merge only classes with one skeleton, or pass --iou-type bbox",
                be_get_class_label(category));
        first = first ? first : category;
        other = be_have_conflicting_names(first->skeleton, category->skeleton) ? category : other;
    }
    be_skeleton declared = eval_set->gt_dataset->skeleton;
    if (first && !other && first->skeleton->keypoint_count == build->keypoint_count)
        be_copy_keypoint_names(&declared, first->skeleton);
    if (other && !build->options->sigmas && !declared.is_yolo)
        be_add_note(
            &eval_set->notes, BE_CODE_DEFAULT_SIGMAS, 1,
            "the keypoints of \"%.80s\" and \"%.80s\" have different names, but one list of sigmas serves "
            "both; evaluate each with --classes and its own --sigmas",
            be_get_class_label(first), be_get_class_label(other));
    return be_resolve_skeleton(&build->state->skeleton, &declared, build->keypoint_count, build->options,
                               eval_set, build->error);
}

bool be_prepare_pose_view(be_iou_view *view, const be_options *options, boxeval_error *error) {
    be_eval_set *eval_set = &view->eval_set;
    be_pose_state *state = be_arena_alloc_zero(&eval_set->arena, 1, sizeof *state);
    pose_builder build = {eval_set,
                          state,
                          options,
                          error,
                          find_keypoint_count(&eval_set->objects),
                          .is_class_labeled =
                              be_arena_alloc_zero(&eval_set->arena, eval_set->class_count, sizeof(bool))};
    double *weights = be_arena_alloc(&eval_set->arena, build.keypoint_count, sizeof *weights);
    if (!state || !weights || !build.is_class_labeled)
        return be_fail_memory(error);
    view->overlaps.state = state;
    if (!build.keypoint_count)
        return be_fail(error, "%s: no object has keypoints; give a ground truth with keypoints%s",
                       eval_set->gt_dataset->path,
                       be_has_keypoint_boxes(&eval_set->predictions) ? "" : ", or pass --iou-type bbox");
    if (!resolve_units(&build, &eval_set->objects) || !resolve_units(&build, &eval_set->predictions) ||
        !prepare_objects(&build) || !prepare_predictions(&build) || !resolve_skeleton(&build))
        return false;
    for (size_t i = 0; i < build.keypoint_count; i++) {
        weights[i] = be_compute_sigma_weight(state->skeleton.sigmas[i]);
        state->max_sigma = fmax(state->max_sigma, state->skeleton.sigmas[i]);
    }
    state->weights = weights;
    const size_t zero_count =
        build.zero_point_count && has_scored_zero_point(eval_set) ? build.zero_point_count : 0;
    be_add_note(
        &eval_set->notes, BE_CODE_ZERO_KEYPOINTS, zero_count,
        "%zu prediction%s keypoints at 0, 0, which OKS scores as positions; export the coordinates of "
        "low-confidence keypoints too",
        zero_count, zero_count == 1 ? " has" : "s have");
    return (!eval_set->arena.failed && !eval_set->notes.arena.failed) || be_fail_memory(error);
}
