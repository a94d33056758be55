#include "analysis/compare/alignment.h"

#include "base/error.h"
#include "join/fingerprint.h"

static bool have_same_params(const be_evaluation *a, const be_evaluation *b) {
    const be_match_params *first = &a->params.match, *second = &b->params.match;
    bool is_equal = strcmp(a->params.rule_set, b->params.rule_set) == 0 &&
                    a->params.iou_type == b->params.iou_type && first->max_dets == second->max_dets &&
                    first->threshold_count == second->threshold_count && a->metric_count == b->metric_count;
    for (size_t t = 0; is_equal && t < first->threshold_count; t++)
        is_equal = first->thresholds[t] == second->thresholds[t];
    for (size_t m = 0; is_equal && m < a->metric_count; m++)
        is_equal = strcmp(a->metrics[m].name, b->metrics[m].name) == 0;
    /* Image sizes may come from the predictions, so one evaluation may lack area ranges. */
    const size_t range_count = BE_MIN(first->area_range_count, second->area_range_count);
    for (size_t r = 0; is_equal && range_count > 1 && r < range_count; r++)
        is_equal = first->area_ranges[r].low == second->area_ranges[r].low &&
                   first->area_ranges[r].high == second->area_ranges[r].high;
    return is_equal;
}

static size_t count_declared_images(const be_eval_set *eval_set) {
    size_t count = 0;
    while (count < eval_set->image_count && eval_set->images[count].is_declared)
        count++;
    return count;
}

/* The ground truth's images come first, in the same order. Background images that predictions add are
 * identified by name. */
static bool map_images(uint32_t *common_image, const be_eval_set *eval_set, be_intern *backgrounds) {
    const size_t declared_count = count_declared_images(eval_set);
    for (uint32_t i = 0; i < declared_count; i++)
        common_image[i] = i;
    be_string_buffer key = {};
    bool ok = true;
    for (size_t i = declared_count; ok && i < eval_set->image_count; i++) {
        const be_image *image = &eval_set->images[i];
        key.length = 0;
        be_string_appendf(&key, "%s\n%s", be_get_image_label(image), image->id ? image->id : "");
        const uint32_t index = key.failed ? BE_NONE : be_intern_add(backgrounds, key.bytes, key.length);
        common_image[i] = (uint32_t)declared_count + index;
        ok = index != BE_NONE;
    }
    be_string_free(&key);
    return ok;
}

/* Every evaluation set lists the ground truth's classes in the same order, so those with objects correspond
 * by position. */
static void map_classes(uint32_t *class_indices, const be_evaluation *first,
                        const be_evaluation *evaluation) {
    uint32_t next_class = 0;
    for (size_t c = 0; c < first->eval_set->class_count; c++) {
        while (next_class < evaluation->eval_set->class_count && !be_get_object_count(evaluation, next_class))
            next_class++;
        class_indices[c] = be_get_object_count(first, c) && next_class < evaluation->eval_set->class_count
                               ? next_class++
                               : BE_NONE;
    }
}

static bool have_same_objects(const be_evaluation *first, const be_evaluation *evaluation,
                              const be_estimates *estimates) {
    const be_eval_set *eval_set = evaluation->eval_set;
    const size_t declared_count = count_declared_images(eval_set);
    bool is_equal = eval_set->fingerprint == first->eval_set->fingerprint &&
                    declared_count == count_declared_images(first->eval_set);
    for (size_t i = 0; is_equal && i < declared_count; i++)
        is_equal = be_get_object_rows(eval_set, i).count == be_get_object_rows(first->eval_set, i).count &&
                   strcmp(be_get_image_label(&eval_set->images[i]),
                          be_get_image_label(&first->eval_set->images[i])) == 0;
    for (size_t c = 0; is_equal && c < first->eval_set->class_count; c++)
        is_equal = be_get_object_count(first, c) ==
                   (estimates->class_indices[c] == BE_NONE
                        ? 0
                        : be_get_object_count(evaluation, estimates->class_indices[c]));
    return is_equal;
}

/* False if memory runs out. */
static bool compare_shapes(const be_evaluation *first, const be_evaluation *evaluation, bool *is_equal) {
    *is_equal = !first->view || first->eval_set->gt_dataset == evaluation->eval_set->gt_dataset;
    if (*is_equal)
        return true;
    const be_iou_types types = {{first->params.iou_type}, 1};
    uint64_t hashes[2];
    const bool ok = be_compute_shape_fingerprint(first->eval_set, &types, &first->runtime, &hashes[0]) &&
                    be_compute_shape_fingerprint(evaluation->eval_set, &types, &first->runtime, &hashes[1]);
    *is_equal = ok && hashes[0] == hashes[1];
    return ok;
}

/* The fingerprint omits sequences, and the bootstrap reads only those of the first model. */
static bool have_same_sequences(const be_eval_set *first, const be_eval_set *eval_set) {
    for (size_t i = 0, count = count_declared_images(first); i < count; i++) {
        const char *a = first->images[i].sequence, *b = eval_set->images[i].sequence;
        if (a && b ? strcmp(a, b) != 0 : a != b)
            return false;
    }
    return true;
}

bool be_check_resampling_limits(const be_evaluation *evaluation, boxeval_error *error) {
    const be_eval_set *eval_set = evaluation->eval_set;
    if (eval_set->objects.count + eval_set->predictions.count > BE_MAX_RESAMPLED_BOXES)
        return be_fail(error,
                       "intervals support at most %d boxes; use --min-score or --images to exclude some",
                       BE_MAX_RESAMPLED_BOXES);
    return !evaluation->params.recalls ||
           be_fail_usage(error, "intervals need the protocol's default recall points");
}

static bool align_model(be_bootstrap *bootstrap, be_estimates *estimates, const be_evaluation *first,
                        const be_evaluation *evaluation, be_intern *backgrounds, boxeval_error *error) {
    const be_eval_set *eval_set = evaluation->eval_set;
    if (!be_check_resampling_limits(evaluation, error))
        return false;
    if (!have_same_params(first, evaluation))
        return be_fail_usage(
            error, "the models were evaluated with different settings; use the same options for all");
    estimates->common_image = be_arena_alloc(&bootstrap->arena, eval_set->image_count, sizeof(uint32_t));
    estimates->class_indices =
        be_arena_alloc(&bootstrap->arena, first->eval_set->class_count, sizeof(uint32_t));
    bool has_same_shapes;
    if (bootstrap->arena.failed || !map_images(estimates->common_image, eval_set, backgrounds) ||
        !compare_shapes(first, evaluation, &has_same_shapes))
        return be_fail_memory(error);
    map_classes(estimates->class_indices, first, evaluation);
    if (!has_same_shapes || !have_same_objects(first, evaluation, estimates))
        return be_fail_usage(
            error, "the models were evaluated on different objects; load them with one ground truth "
                   "and the same options");
    return have_same_sequences(first->eval_set, eval_set) ||
           be_fail_usage(error, "the models' ground truths group the images differently; load them with one "
                                "ground truth and the same --group-by");
}

bool be_align_models(be_bootstrap *bootstrap, const be_evaluation *const *evaluations, boxeval_error *error) {
    be_intern backgrounds = {};
    bool ok = true;
    for (size_t model = 0; ok && model < bootstrap->model_count; model++)
        ok = align_model(bootstrap, &bootstrap->models[model], evaluations[0], evaluations[model],
                         &backgrounds, error);
    bootstrap->image_count = count_declared_images(evaluations[0]->eval_set) + backgrounds.count;
    be_intern_free(&backgrounds);
    return ok;
}
