#include "detect/iou_types.h"
#include "analysis/lint/lint.h"
#include "base/error.h"
#include "protocols/resolve_params.h"

/* Without predictions, those of a model that predicts every shape of the ground truth. */
static be_iou_types choose_iou_types(const be_lint *lint, const be_options *options) {
    if (lint->predictions || options->iou_types.count)
        return lint->eval_set->iou_types;
    const be_shape_statistics objects = be_count_shapes(&lint->eval_set->objects);
    be_shape_statistics predictions = objects;
    /* YOLO polygon labels also train detectors, which need no image sizes. */
    if (be_layouts[lint->eval_set->gt_layout].is_normalized)
        predictions.boxless_count = 0;
    return be_detect_iou_types(&objects, &predictions);
}

/* Returns their count. An evaluation names only the first. */
static size_t add_invalid_shapes(be_lint *lint, be_check_id check, const be_instances *instances,
                                 be_shape_kind kind) {
    size_t count = 0;
    for (size_t row = 0; kind != BE_SHAPE_NONE && row < instances->count; row++) {
        const be_shape *shape = be_get_shape(instances, kind, row);
        if (shape && (shape->flags & BE_SHAPE_INVALID)) {
            be_add_finding(
                &lint->findings, check, instances->is_ground_truth ? lint->ground_truth : lint->predictions,
                be_get_source_index(instances, row), "%s", ((const be_invalid_shape *)shape)->message);
            count++;
        }
    }
    return count;
}

/* Shapes that neither an option nor predictions call for may never be evaluated, so they only give a warning.
 */
static void add_type_error(be_lint *lint, const be_iou_type *type, bool is_required,
                           const boxeval_error *error) {
    const be_check_id check = is_required ? BE_CHECK_BAD_SHAPES : BE_CHECK_UNUSABLE_SHAPES;
    if (!(add_invalid_shapes(lint, check, &lint->eval_set->objects, type->shape_kind) +
          add_invalid_shapes(lint, check, &lint->eval_set->predictions, type->shape_kind)))
        be_add_finding(&lint->findings, check, NULL, BE_NONE, "%s", error->message);
}

static bool match_type(be_evaluation *evaluation, const be_eval_set *eval_set, const be_iou_type *type,
                       const be_options *options, boxeval_error *error) {
    be_eval_params params;
    if (!be_resolve_params(&params, options->protocol, type, options, eval_set, error))
        return false;
    params.skips_metrics = !params.scores_empty_classes; /* whose note has a mean AP */
    return be_evaluate_params(evaluation, eval_set, params, options, error);
}

static bool run_checks(be_lint *lint, const be_options *options, be_evaluation *evaluations, be_notes *notes,
                       boxeval_error *error) {
    const be_iou_types types = choose_iou_types(lint, options);
    /* Shapes tell instances apart better than boxes, which a model may have been given as its input. */
    const be_eval_set *duplicate_source = lint->eval_set, *copy_source = lint->eval_set;
    for (size_t i = 0; i < types.count; i++) {
        const be_iou_type *type = types.items[i];
        if (!lint->predictions && type == &be_bbox_iou_type)
            continue;
        if (!match_type(&evaluations[i], lint->eval_set, type, options, error)) {
            if (type == &be_bbox_iou_type || !be_is_rejection(error))
                return false;
            add_type_error(lint, type, !i || lint->predictions || options->iou_types.count, error);
            continue;
        }
        const be_eval_set *eval_set = evaluations[i].eval_set;
        if (lint->predictions)
            be_add_protocol_notes(notes, &evaluations[i], options);
        else
            be_notes_append(notes, &eval_set->notes);
        if (type != &be_bbox_iou_type)
            copy_source = eval_set;
        if (type->shape_kind == BE_SHAPE_MASK || type->shape_kind == BE_SHAPE_QUAD)
            duplicate_source = eval_set;
    }
    return (be_lint_duplicates(lint, duplicate_source) &&
            (!lint->predictions || be_lint_copies(lint, copy_source, &options->runtime))) ||
           be_fail_memory(error);
}

bool be_lint_iou_types(be_lint *lint, const be_options *options, boxeval_error *error) {
    be_evaluation *evaluations = be_alloc_zero(BE_MAX_IOU_TYPES, sizeof *evaluations);
    if (!evaluations)
        return be_fail_memory(error);
    be_options full_options = *options;
    full_options.skips_error_analysis = false;
    be_notes notes = {};
    const bool ok = run_checks(lint, &full_options, evaluations, &notes, error);
    be_findings_add_notes(&lint->findings, &lint->eval_set->notes);
    be_findings_add_notes(&lint->findings, &notes);
    be_notes_free(&notes);
    for (size_t i = 0; i < BE_MAX_IOU_TYPES; i++)
        be_evaluation_free(&evaluations[i]);
    free(evaluations);
    return ok;
}
