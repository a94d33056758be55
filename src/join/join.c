#include "detect/angles.h"
#include "detect/export_errors.h"
#include "detect/iou_types.h"
#include "detect/pose_errors.h"
#include "geometry/iou_type.h"
#include "join/class_mapper.h"
#include "model/disposal.h"

static bool start_join(be_join_context *join) {
    const be_ground_truth *gt = join->gt;
    const be_dataset *predictions = join->predictions;
    const be_options *options = join->options;
    const be_score_column column = options->score_column ? options->score_column : predictions->score_column;
    join->formats[BE_INPUT_GT].layout = options->gt_layout ? options->gt_layout : gt->dataset->layout;
    join->formats[BE_INPUT_PRED] =
        (be_box_format){options->pred_layout ? options->pred_layout : predictions->layout,
                        predictions->score_may_be_first && column == BE_SCORE_FIRST};
    be_eval_set *eval_set = join->eval_set;
    eval_set->gt_dataset = gt->dataset;
    eval_set->prediction_dataset = predictions;
    eval_set->gt_format = gt->dataset->format;
    eval_set->prediction_format = predictions->format;
    eval_set->fingerprint = gt->fingerprint;
    be_notes_append(&eval_set->notes, &gt->dataset->notes);
    be_notes_append(&eval_set->notes, &predictions->notes);
    eval_set->classes =
        be_arena_alloc(&eval_set->arena, gt->class_count + predictions->class_count + 1, sizeof *gt->classes);
    if (!eval_set->classes)
        return be_fail_memory(join->error);
    memcpy(eval_set->classes, gt->classes, gt->class_count * sizeof *gt->classes);
    eval_set->class_count = gt->class_count;
    eval_set->class_lists = gt->class_lists;
    join->class_list_length = gt->dataset->class_list_count;
    eval_set->images = gt->images;
    eval_set->image_count = gt->image_count;
    join->is_class_used = be_find_used_classes(&join->scratch, predictions);
    return (join->is_class_used &&
            be_group_rows(&join->groups, &predictions->instances, &join->blocks, predictions->image_count)) ||
           be_fail_memory(join->error);
}

static bool check_for_objects(be_join_context *join) {
    const be_ground_truth *gt = join->gt;
    const bool has_rows = gt->dataset->instances.count;
    if (!has_rows && gt->image_count && join->options->allow_no_objects)
        return true;
    for (size_t row = 0; row < gt->rows.count; row++)
        if (gt->rows.class_index[row] != BE_NONE)
            return true;
    return be_reject_input(join, BE_CODE_NO_OBJECTS, "%s: the ground truth has no objects%s",
                           gt->dataset->path,
                           has_rows ? " on its listed images and classes; check its lists of both"
                                    : ", so there is nothing to score against; give a set that has labels");
}

/* Rows keep the order of their original classes, as in pycocotools. be_build_objects merges the objects. */
static bool merge_all_classes(be_join_context *join) {
    be_eval_set *eval_set = join->eval_set;
    eval_set->classes[0] = (be_class){.name = "object", .is_declared = true};
    eval_set->class_count = 1;
    for (size_t row = 0; row < eval_set->predictions.count; row++)
        eval_set->predictions.class_index[row] = 0;
    if (!join->gt->dataset->class_list_count)
        return true;
    if (!be_unshare_images(join, 0))
        return false;
    for (size_t i = 0; i < eval_set->image_count; i++)
        eval_set->images[i].negative_classes = eval_set->images[i].not_exhaustive_classes = (be_span){};
    return true;
}

#define DEGREES_ADVICE                                                                                       \
    "but are read as radians; convert degrees to radians (in a table, name the column `angle_deg`), or "     \
    "reduce radians modulo 2 pi"

static bool check_angle_units(be_join_context *join) {
    be_value_range ranges[BE_INPUT_COUNT];
    be_detect_degrees(join->eval_set, ranges);
    const bool has_degrees = ranges[BE_INPUT_GT].count || ranges[BE_INPUT_PRED].count;
    for (be_input_id input = 0; input < BE_INPUT_COUNT; input++) {
        const be_dataset *dataset = input == BE_INPUT_GT ? join->gt->dataset : join->predictions;
        if (ranges[input].count && !be_reject_input(join, BE_CODE_BAD_SHAPE,
                                                    "%s: most angles exceed 2 pi (a sample lies in %g..%g), "
                                                    "so they look like degrees, " DEGREES_ADVICE,
                                                    dataset->path, ranges[input].min, ranges[input].max))
            return false;
        const uint32_t index = has_degrees ? BE_NONE : be_find_minority_degrees(join->eval_set, input);
        if (index == BE_NONE)
            continue;
        (void)be_fail(join->error,
                      "this angle and others exceed 2 pi and look like degrees, " DEGREES_ADVICE);
        if (!be_record_or_fail_at(join, dataset, index, BE_CODE_BAD_SHAPE))
            return false;
    }
    return true;
}

static void add_pose_error_notes(be_eval_set *eval_set, const be_instances *instances) {
    const be_pose_findings findings = be_detect_pose_errors(eval_set, instances);
    const char *noun = instances->is_ground_truth ? "objects" : "confident predictions";
    if (findings.planar.count)
        be_add_note(&eval_set->notes, BE_CODE_NO_OVERLAP, findings.planar.count,
                    "the keypoints of %zu of %zu %s checked look planar, [x1, x2, ..., y1, y2, ..., v1, v2, "
                    "...]; interleave them as [x1, y1, v1, x2, ...]",
                    findings.planar.count, findings.planar.sample_count, noun);
    else
        be_add_note(&eval_set->notes, BE_CODE_NO_OVERLAP, findings.distant.count,
                    "%zu of %zu %s checked have most keypoints far outside their own box; check that the "
                    "keypoints are in the image's coordinates, not a crop's, with x before y for each point",
                    findings.distant.count, findings.distant.sample_count, noun);
}

/* After a first result without a box, pycocotools replaces every box with the bounds of the keypoints. */
static void add_mixed_boxes_note(be_eval_set *eval_set) {
    const be_instances *predictions = &eval_set->predictions;
    if (!be_evaluates_shapes(&eval_set->iou_types, BE_SHAPE_NONE) ||
        !be_replaces_first_box(predictions, BE_SHAPE_KEYPOINTS))
        return;
    size_t box_count = 0;
    for (size_t row = 0; row < predictions->count; row++) {
        const be_shape *keypoints = be_get_shape(predictions, BE_SHAPE_KEYPOINTS, row);
        box_count += !keypoints || !(keypoints->flags & BE_SHAPE_REPLACES_BOX);
    }
    be_add_note(
        &eval_set->notes, BE_CODE_MIXED_KEYPOINT_BOXES, box_count,
        "the first result has no \"bbox\", but %zu later %s; box metrics use these boxes, where "
        "pycocotools uses the bounds of the keypoints for all; write \"bbox\" in every result or in none",
        box_count, box_count == 1 ? "result has one" : "results have one");
}

static void add_export_error_notes(be_eval_set *eval_set) {
    const be_sample_finding negated = be_detect_negated_angles(eval_set);
    be_add_note(&eval_set->notes, BE_CODE_NO_OVERLAP, negated.count,
                "%zu of %zu confident predictions checked fit an object far better with their angle negated, "
                "so one input has the wrong sign convention; angles are clockwise on screen, except in a "
                "\"bbox\" of five numbers and in `_ccw` columns",
                negated.count, negated.sample_count);
    add_pose_error_notes(eval_set, &eval_set->objects);
    add_pose_error_notes(eval_set, &eval_set->predictions);
    const be_missing_overlap overlap = be_detect_missing_overlap(eval_set);
    if (overlap.kind == BE_OVERLAP_RESIZED)
        be_add_note(&eval_set->notes, BE_CODE_NO_OVERLAP, overlap.match_count,
                    "%zu of %zu confident predictions checked fit an object far better as coordinates in a "
                    "network's resized input; the boxes must be scaled back to the original image",
                    overlap.match_count, overlap.sample_count);
    else if (overlap.kind == BE_OVERLAP_MISSING)
        be_add_note(
            &eval_set->notes, BE_CODE_NO_OVERLAP, overlap.sample_count - overlap.match_count,
            "only %zu of %zu confident predictions checked overlap an object; unless the model is that "
            "bad, check that its boxes are scaled back to the original image, with x before y",
            overlap.match_count, overlap.sample_count);
    const size_t copy_count = be_detect_copied_labels(eval_set);
    be_add_note(
        &eval_set->notes, BE_CODE_LABELS_COPIED, copy_count,
        "about %zu predictions are exact copies of labels with score 1, among the model's own, so the "
        "metrics are too high; export the predictions without the labels (save_hybrid=False)",
        copy_count);
}

static bool choose_iou_types(be_join_context *join) {
    be_eval_set *eval_set = join->eval_set;
    eval_set->iou_types = join->options->iou_types;
    if (eval_set->iou_types.count)
        return true;
    const be_shape_statistics objects = be_count_shapes(&eval_set->objects),
                              predictions = be_count_shapes(&eval_set->predictions);
    eval_set->iou_types = be_detect_iou_types(&objects, &predictions);
    return !be_are_corners_ambiguous(&objects, &predictions) ||
           be_reject_input(
               join, BE_CODE_BAD_SHAPE,
               "%s: every row has four corners, which may be rotated boxes or segmentation polygons; "
               "pass --iou-type obb%s, or --iou-type bbox for the axis-aligned boxes around them",
               join->predictions->path, objects.shape_counts[BE_SHAPE_MASK] ? " or --iou-type segm" : "");
}

/* The other IoU types, and their checks, read boxes directly. But obb needs none of a prediction with a quad.
 */
static bool unpack_if_needed(be_join_context *join) {
    be_eval_set *eval_set = join->eval_set;
    const be_iou_types *types = &eval_set->iou_types;
    if (eval_set->predictions.packing != BE_PACKING_QUAD_BOUNDS)
        return be_is_bbox_alone(types) || be_unpack_eval_set(eval_set, join->error);
    return types->count == 1 && be_evaluates_shapes(types, BE_SHAPE_QUAD)
               ? be_unpack_objects(eval_set, join->error)
               : be_unpack_eval_set(eval_set, join->error);
}

static bool has_prediction_format(const be_eval_set *eval_set, const char *format) {
    return eval_set->prediction_format && strcmp(eval_set->prediction_format, format) == 0;
}

/* DOTA results have a file for each class, which is easily lost. */
static bool add_missing_class_file_notes(be_join_context *join) {
    be_eval_set *eval_set = join->eval_set;
    if (!has_prediction_format(eval_set, "dota-results"))
        return true;
    bool *is_missing = be_arena_alloc_zero(&join->scratch, eval_set->class_count, sizeof *is_missing);
    if (!is_missing)
        return be_fail_memory(join->error);
    for (size_t row = 0; row < eval_set->objects.count; row++)
        is_missing[eval_set->objects.class_index[row]] |=
            !be_has_flag(&eval_set->objects, row, BE_IGNORE_REGION);
    for (size_t row = 0; row < eval_set->predictions.count; row++)
        is_missing[eval_set->predictions.class_index[row]] = false;
    be_examples names = {};
    for (size_t i = 0; i < eval_set->class_count; i++)
        if (is_missing[i])
            be_examples_add(&names, be_get_class_label(&eval_set->classes[i]));
    be_add_note(&eval_set->notes, BE_CODE_MISSING_CLASS_FILES, names.count,
                "classes with objects have no predictions, so their AP is 0: %s; check for a missing or "
                "empty result file",
                names.text);
    return true;
}

static bool raise_deferred_error(be_join_context *join) {
    if (join->deferred_error.status == BOXEVAL_OK)
        return true;
    *join->error = join->deferred_error;
    return false;
}

static bool run_steps(be_join_context *join, be_dataset *predictions) {
    be_eval_set *eval_set = join->eval_set;
    if (!start_join(join) || !check_for_objects(join) || !be_map_images(join))
        return false;
    be_normalize_mask_bounds(join, &predictions->instances);
    if (!be_sample_shards(join) || !be_apply_box_formats(join) || !be_check_sizes(join) ||
        !be_check_frame_overlap(join) || !be_map_classes(join) || !raise_deferred_error(join) ||
        !be_merge_classes(join) || !be_apply_filters(join) || !be_build_objects(join))
        return false;
    eval_set->predictions = predictions->instances;
    predictions->instances = (be_instances){};
    if (!be_build_predictions(join) || (join->options->class_agnostic && !merge_all_classes(join)))
        return false;
    be_merge_class_skeletons(join);
    if (!choose_iou_types(join) || !unpack_if_needed(join) || !check_angle_units(join) ||
        !be_check_mask_padding(join) || !add_missing_class_file_notes(join))
        return false;
    if (has_prediction_format(eval_set, "yolo") && !be_choose_polygon_fill(join))
        return false;
    add_export_error_notes(eval_set);
    add_mixed_boxes_note(eval_set);
    be_add_mask_error_notes(eval_set);
    return !eval_set->notes.arena.failed || be_fail_memory(join->error);
}

/* Layouts and class mappings belong to a file format, so the result has baseline_defaults only if the formats
 * are equal. */
static be_options apply_baseline_defaults(be_options options, const be_eval_set *first,
                                          be_dataset *predictions) {
    be_baseline_defaults *baseline = &options.baseline_defaults;
    /* A mapping inferred for each model separately could hide that one of them predicts the wrong class. */
    if (!baseline->format && first && first->predictions.count)
        *baseline = (be_baseline_defaults){.format = first->prediction_format, .class_map = first->class_map};
    if (!baseline->format || !predictions->format || strcmp(baseline->format, predictions->format) != 0)
        *baseline = (be_baseline_defaults){};
    /* A report contains only the hash of a map from a file. */
    if (!options.class_map && baseline->is_class_map_explicit &&
        be_find_class_mapping(baseline->class_map) != BE_MAPPING_NONE)
        options.class_map = baseline->class_map;
    /* An option that repeats the file format's declaration was given to disable a check. Any other value is
     * detected again, because the export may have been fixed since. */
    if (!options.pred_layout && baseline->layout) {
        if (baseline->layout == predictions->layout)
            options.pred_layout = baseline->layout;
        else
            predictions->layout = BE_LAYOUT_AUTO;
    }
    if (!options.score_column && baseline->score_column) {
        if (baseline->score_column == predictions->score_column)
            options.score_column = baseline->score_column;
        else
            predictions->score_column = BE_SCORE_AUTO;
    }
    return options;
}

bool be_join_predictions(be_eval_set *eval_set, const be_ground_truth *gt, be_dataset *predictions,
                         const be_eval_set *first, const be_options *options, boxeval_error *error) {
    const be_options resolved = apply_baseline_defaults(*options, first, predictions);
    be_join_context join = {
        eval_set, gt, predictions, first, &resolved, .error = error, .blocks = predictions->blocks};
    predictions->blocks = (be_row_blocks){};
    const bool ok = run_steps(&join, predictions);
    be_groups_free(&join.groups);
    be_row_blocks_free(&join.blocks);
    be_arena_free(&join.scratch);
    return ok;
}
