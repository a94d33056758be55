#include "metrics/curves.h"
#include "api/coco_arrays.h"
#include "api/handles.h"
#include "base/error.h"
#include "base/prefault.h"

typedef struct owned_curves {
    boxeval_curves curves;
    be_arena arena;
} owned_curves;

boxeval_curves *boxeval_curves_new(const boxeval_evaluation *evaluation, boxeval_error *error) {
    owned_curves *owned = calloc(1, sizeof *owned);
    if (!owned) {
        (void)be_fail_memory(error);
        return NULL;
    }
    be_curves curves;
    if (be_init_curves(&curves, &evaluation->core, &owned->arena, error) &&
        be_sample_curves(&curves, NULL, curves.arrays.class_count, true, &owned->arena, error)) {
        owned->curves = curves.arrays;
        return &owned->curves;
    }
    boxeval_curves_free(&owned->curves);
    return NULL;
}

void boxeval_curves_free(boxeval_curves *curves) {
    if (curves)
        be_arena_free(&((owned_curves *)curves)->arena);
    free(curves);
}

/* Writes -1 for a class without objects. Advances the run pointers of `evaluation`. */
static void copy_pr_arrays(const boxeval_coco_arrays *arrays, be_evaluation *evaluation,
                           size_t max_dets_index) {
    const size_t count = arrays->classes * arrays->ranges;
    be_pr_arrays *pr_arrays = evaluation->pr_arrays;
    for (size_t point = 0; point < arrays->thresholds * arrays->points; point++)
        for (size_t i = 0; i < count; i++) {
            const size_t offset = (point * count + i) * arrays->caps + max_dets_index;
            arrays->precision[offset] =
                pr_arrays[i].precision ? be_get_run_value(&pr_arrays[i].precision, point) : -1;
            arrays->scores[offset] = pr_arrays[i].scores ? pr_arrays[i].scores[point] : -1;
        }
    for (size_t t = 0; t < arrays->thresholds; t++)
        for (size_t i = 0; i < count; i++)
            arrays->recall[(t * count + i) * arrays->caps + max_dets_index] =
                pr_arrays[i].recall ? be_get_run_value(&pr_arrays[i].recall, t) : -1;
}

/* A report has no precision arrays for the lower max_dets values, so each value is evaluated separately. */
static bool fill_arrays(const boxeval_coco_arrays *arrays, const be_evaluation *original,
                        const uint32_t *max_dets, boxeval_error *error) {
    be_eval_params params = original->params;
    params.keep_scores = true;
    params.extra_max_dets_count = 0;
    params.confidence = INFINITY; /* skips the search for an operating point */
    bool ok = true;
    for (size_t max_dets_index = 0; ok && max_dets_index < arrays->caps; max_dets_index++) {
        params.match.max_dets = max_dets[max_dets_index];
        be_evaluation evaluation;
        ok = be_evaluate_filtered(&evaluation, original, &params,
                                  &(be_match_filter){.max_dets = max_dets[max_dets_index]}, error);
        if (ok)
            copy_pr_arrays(arrays, &evaluation, max_dets_index);
        be_evaluation_free(&evaluation);
    }
    return ok;
}

boxeval_coco_arrays *be_make_coco_arrays(const be_evaluation *evaluation, const uint32_t *max_dets,
                                         size_t max_dets_count, boxeval_error *error) {
    const be_eval_params *params = &evaluation->params;
    boxeval_coco_arrays shape = {
        .thresholds = params->match.threshold_count,
        .points = be_get_point_count(params),
        .classes = evaluation->eval_set->class_count,
        .ranges = params->match.area_range_count,
        .caps = max_dets_count,
    };
    const size_t recall_count = shape.thresholds * shape.classes * shape.ranges * shape.caps;
    const size_t precision_count = recall_count * shape.points;
    boxeval_coco_arrays *arrays =
        be_alloc(1, sizeof shape + (recall_count + 2 * precision_count) * sizeof(double));
    if (!arrays) {
        (void)be_fail_memory(error);
        return NULL;
    }
    be_prefault_block(arrays, 2 * precision_count * sizeof(double), evaluation->runtime.threads);
    shape.precision = (double *)(arrays + 1);
    shape.scores = shape.precision + precision_count;
    shape.recall = shape.scores + precision_count;
    *arrays = shape;
    if (fill_arrays(arrays, evaluation, max_dets, error))
        return arrays;
    free(arrays);
    return NULL;
}

boxeval_coco_arrays *boxeval_coco_arrays_new(const boxeval_evaluation *evaluation, boxeval_error *error) {
    const be_eval_params *params = &evaluation->core.params;
    const be_options *options = &evaluation->options->core;
    uint32_t protocol_max_dets[BE_COUNT(params->extra_max_dets) + 1];
    memcpy(protocol_max_dets, params->extra_max_dets, sizeof params->extra_max_dets);
    protocol_max_dets[params->extra_max_dets_count] = params->match.max_dets;
    return options->max_dets_count
               ? be_make_coco_arrays(&evaluation->core, options->max_dets, options->max_dets_count, error)
               : be_make_coco_arrays(&evaluation->core, protocol_max_dets, params->extra_max_dets_count + 1,
                                     error);
}

void boxeval_coco_arrays_free(boxeval_coco_arrays *arrays) {
    free(arrays);
}
