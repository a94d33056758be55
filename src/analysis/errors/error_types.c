#include "analysis/errors/error_types.h"

#include "analysis/errors/error_types_kernel.h"
#include "base/error.h"

#define CHUNKS_PER_THREAD 16

const be_error_type_info be_error_type_infos[BE_LABEL_COUNT] = {
    [BE_LABEL_CLASSIFICATION] = {"classification", "correct location, wrong class"},
    [BE_LABEL_LOCALIZATION] = {"localization", "correct class, low overlap"},
    [BE_LABEL_BOTH] = {"both", "wrong class, low overlap"},
    [BE_LABEL_DUPLICATE] = {"duplicate", "its object is already matched"},
    [BE_LABEL_BACKGROUND] = {"background", "no labeled object is there"},
    [BE_LABEL_MISSED] = {"missed", "no prediction overlaps it"},
    [BE_LABEL_CORRECT] = {"correct", "matched"},
    [BE_LABEL_LOW_SCORE] = {"low_score", "matched only below the operating confidence"},
    [BE_LABEL_IGNORED] = {"ignored", "neither a true nor a false positive"},
    [BE_LABEL_EXCLUDED] = {"left_out", "excluded from the evaluation"},
};

static bool allocate_column(be_error_label_column *column, size_t count) {
    *column = (be_error_label_column){be_alloc(count, sizeof(uint8_t)), be_alloc(count, sizeof(uint32_t))};
    return column->type && column->paired_row;
}

static void set_iou_bound(be_iou_bounds *bounds, size_t index, double iou) {
    bounds->inclusive[index] = iou;
    bounds->exclusive[index] = nextafter(iou, INFINITY);
}

/* `output` has its masks allocated, if `params` needs them. */
static bool classify_match_errors(be_threshold_errors *output, const be_error_params *params,
                                  const be_runtime *runtime, boxeval_error *error) {
    const be_eval_set *eval_set = params->eval_set;
    const be_match_params *match_params = params->match_params;
    if (!be_check_all_overlaps(eval_set, error))
        return false;
    if (!allocate_column(&output->labels.predictions, eval_set->predictions.count) ||
        !allocate_column(&output->labels.objects, eval_set->objects.count))
        return be_fail_memory(error);
    be_error_context context = {.params = *params,
                                .output = *output,
                                .chunk_count = (size_t)runtime->threads * CHUNKS_PER_THREAD,
                                .workers = be_alloc_zero(runtime->threads, sizeof *context.workers)};
    for (size_t t = 0; t < BE_ERROR_MASK_BITS; t++) {
        const bool is_used = t < params->thresholds.count;
        const double iou = is_used ? match_params->thresholds[params->thresholds.first + t] : NAN;
        set_iou_bound(&context.foreground, t, iou);
        set_iou_bound(&context.background, t, is_used ? be_get_background_iou(iou) : NAN);
    }
    for (unsigned i = 0; context.workers && i < runtime->threads; i++)
        be_pair_finder_init(&context.workers[i].finder, eval_set, match_params->overlap_rule);
    const bool ok =
        context.workers && be_parallel_for(runtime->threads, context.chunk_count,
                                           BE_CHOOSE_KERNEL(be_classify_error_chunk, runtime->isa), &context);
    for (unsigned i = 0; context.workers && i < runtime->threads; i++) {
        be_pair_finder_free(&context.workers[i].finder);
        free(context.workers[i].pair_ids);
        be_pair_batch_free(&context.workers[i].batch);
    }
    free(context.workers);
    return ok || be_fail_memory(error);
}

bool be_classify_errors(be_error_labels *labels, const be_evaluation *evaluation, double min_score,
                        boxeval_error *error) {
    const be_error_params params = {.eval_set = evaluation->eval_set,
                                    .match_params = &evaluation->params.match,
                                    .thresholds = {(uint32_t)evaluation->params.operating_threshold, 1},
                                    .matches = &evaluation->passes[0].matches,
                                    .min_score = min_score,
                                    .confidence = be_get_operating_confidence(evaluation)};
    be_threshold_errors output = {};
    const bool ok = classify_match_errors(&output, &params, &evaluation->runtime, error);
    *labels = output.labels;
    return ok;
}

bool be_classify_errors_at_thresholds(be_threshold_errors *errors, const be_eval_set *eval_set,
                                      const be_match_params *match_params, be_span thresholds,
                                      const be_match_store *matches, const be_runtime *runtime,
                                      boxeval_error *error) {
    /* The padding of a ranking refers to row 0. */
    *errors =
        (be_threshold_errors){.masks = be_alloc(eval_set->predictions.count + 1, sizeof(be_error_masks)),
                              .missed_masks = be_alloc(eval_set->objects.count, sizeof(uint16_t))};
    if (!errors->masks || !errors->missed_masks)
        return be_fail_memory(error);
    errors->masks[0] = (be_error_masks){};
    return classify_match_errors(
        errors, &(be_error_params){eval_set, match_params, thresholds, matches, -INFINITY, -INFINITY},
        runtime, error);
}

void be_threshold_errors_free(be_threshold_errors *errors) {
    be_error_labels_free(&errors->labels);
    free(errors->masks);
    free(errors->missed_masks);
    *errors = (be_threshold_errors){};
}

void be_error_labels_free(be_error_labels *labels) {
    free(labels->predictions.type);
    free(labels->predictions.paired_row);
    free(labels->objects.type);
    free(labels->objects.paired_row);
    *labels = (be_error_labels){};
}

double be_get_matched_overlap(const be_evaluation *evaluation, uint32_t prediction, uint32_t object) {
    const be_eval_set *eval_set = evaluation->eval_set;
    const be_match_params *match_params = &evaluation->params.match;
    return prediction == BE_NONE || object == BE_NONE
               ? NAN
               : be_look_up_overlap(eval_set, match_params->overlap_rule, prediction, object,
                                    eval_set->objects.flags[object] & match_params->crowd_flags);
}
